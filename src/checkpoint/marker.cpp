#include "checkpoint/marker.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/error.h"

namespace hearsay::checkpoint {

constexpr const char* kMarker = "complete.json";

base::Path shard_path(const base::Path& folder, int64_t shard) { return folder / base::format("shard-{}.h5", shard); }

std::vector<std::string> read_checksums(const base::Path& folder) {
  const auto marker = nlohmann::json::parse(base::read_file(folder / kMarker), nullptr, false);
  try {
    auto checksums = marker.at("shards").get<std::vector<std::string>>();
    if (!checksums.empty()) return checksums;
  } catch (const nlohmann::json::exception& error) {
    throw InputError("{}: is damaged: {}", (folder / kMarker).string(), error.what());
  }
  throw InputError("{}: is damaged: it lists no shards", (folder / kMarker).string());
}

void mark_complete(const base::Path& folder, const dist::Group& group) {
  const auto checksums = group.all_gather(base::checksum(shard_path(folder, group.rank())));
  const nlohmann::json marker{{"format_version", kFormatVersion}, {"shards", checksums}};
  if (group.rank() == 0) base::write_file(folder / kMarker, marker.dump(2) + "\n");
  group.barrier();
}

bool is_complete(const base::Path& folder) { return base::is_listed(folder / kMarker); }

std::string find_damage(const base::Path& folder, const dist::Group& group) {
  std::string own;
  try {
    const auto checksums = read_checksums(folder);
    for (auto [shard, end] = group.share(std::ssize(checksums)); shard < end; ++shard) {
      const base::Path path = shard_path(folder, shard);
      if (base::checksum(path) != checksums[shard]) own = path.string() + ": is damaged: its checksum is wrong";
    }
  } catch (const InputError& error) {
    own = error.what();
  }
  return std::ranges::max(group.all_gather(own));
}

void discard(const base::Path& folder) {
  std::filesystem::remove(folder / kMarker);
  std::filesystem::remove_all(folder);
}

}  // namespace hearsay::checkpoint
