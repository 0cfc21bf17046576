#include "report/tensorboard.h"

#include <cmath>
#include <fstream>

#include "base/error.h"

// The few fields of TensorFlow's event.proto that scalars need, in its record format.

namespace hearsay::report {
namespace {

static_assert(std::endian::native == std::endian::little);

template <class T>
std::string bytes_of(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

std::string varint(uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

std::string field(int number, int64_t value) { return varint(number << 3) + varint(value); }
std::string field(int number, double value) { return varint(number << 3 | 1) + bytes_of(value); }
std::string field(int number, float value) { return varint(number << 3 | 5) + bytes_of(value); }
std::string field(int number, const std::string& value) {
  return varint(number << 3 | 2) + varint(value.size()) + value;
}

/// The bytes, followed by their masked CRC-32C.
std::string checked(const std::string& bytes) {
  uint32_t crc = ~0U;
  for (const unsigned char byte : bytes) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ (0x82F63B78 * (crc & 1));
  }
  return bytes + bytes_of(std::rotr(~crc, 15) + 0xA282EAD8);
}

std::string record(const std::string& event) { return checked(bytes_of<uint64_t>(event.size())) + checked(event); }

}  // namespace

void write_events(const base::Path& path, const std::vector<Event>& events) {
  std::string all = record(field(1, events.at(0).time) + field(3, "brain.Event:2"));
  for (const Event& event : events) {
    std::string summary;
    for (const auto& [tag, value] : event.scalars) {
      if (!std::isnan(value)) summary += field(1, field(1, tag) + field(2, static_cast<float>(value)));
    }
    all += record(field(1, event.time) + field(2, event.step) + field(5, summary));
  }
  const std::string held = std::filesystem::exists(path) ? base::read_file(path) : "";
  if (held.empty() || !all.starts_with(held)) return base::write_file(path, all);
  std::ofstream file(path, std::ios::binary | std::ios::app);
  if (!(file << all.substr(held.size()) << std::flush)) throw Error("{}: cannot write", path.string());
}

}  // namespace hearsay::report
