#include "io/file.h"

#include <fcntl.h>
#include <simdjson.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/text.h"
#include "io/stream.h"

namespace hearsay::io {

std::string_view File::folder(int up) const {
  std::string_view path = path_;
  for (; up > 0; --up) {
    const size_t slash = path.rfind('/');
    path = path.substr(0, slash == std::string_view::npos ? 0 : slash);
  }
  return path;
}

std::string_view File::name(int up) const {
  const std::string_view path = folder(up);
  return path.substr(path.rfind('/') + 1);
}

std::string_view File::stem() const { return name().substr(0, name().rfind('.')); }

std::string File::extension() const { return base::lower(name().substr(stem().size())); }

const PathOptions& File::options() const {
  static const PathOptions kNone;
  return options_ ? *options_ : kNone;
}

File File::opened() const {
  *was_read_ = true;
  if (store_) return *this;
  auto store = std::make_shared<Descriptor>(::open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct stat facts{};
  if (store->number() < 0 || ::fstat(store->number(), &facts) != 0) {
    throw InputError("{}: cannot open: {}", path_, std::strerror(errno));
  }
  if (!S_ISREG(facts.st_mode)) throw InputError("{}: is a folder, a pipe or a device, where a file is needed", path_);
  return {path_, std::move(store), 0, facts.st_size};
}

File File::decoded() const {
  if (options().encoding.empty()) return opened();
  const auto store = Descriptor::temporary();
  for_each_text_block(*this, [&](std::string_view block) { store->append(block); });
  return {path_, store, 0, store->size()};
}

std::string_view File::read(std::string& buffer, size_t padding) const {
  const File file = decoded();
  if (file.size_ > limits::kDocumentBytes) {
    throw InputError("{}: is larger than the limit of {} MiB", path_, limits::kDocumentBytes / limits::kMiB);
  }
  if (buffer.size() < file.size_ + padding) buffer.resize(file.size_ + padding);
  if (!file.store_->read(file.offset_, std::span(buffer).first(file.size_))) {
    throw InputError("{}: cannot read: {}", path_, std::strerror(errno));
  }
  return {buffer.data(), static_cast<size_t>(file.size_)};
}

Mapping File::map_bytes() const {
  const File file = opened();
  if (file.size_ == 0) return {};
  const int64_t lead = file.offset_ % ::sysconf(_SC_PAGESIZE);
  const size_t length = lead + file.size_;
  void* start = ::mmap(nullptr, length, PROT_READ, MAP_PRIVATE, file.store_->number(), file.offset_ - lead);
  if (start == MAP_FAILED) throw InputError("{}: cannot read: {}", path_, std::strerror(errno));
  return {{static_cast<const char*>(start) + lead, static_cast<size_t>(file.size_)},
          {start, [length](void* pages) { ::munmap(pages, length); }}};
}

std::string in_quotes(std::string_view value) {
  size_t shown = 60;
  if (value.size() <= shown) return base::format("{:?}", value);
  while (shown > 0 && (value[shown] & 0xC0) == 0x80) --shown;
  return base::format("{:?}...", value.substr(0, shown));
}

bool is_utf8(std::string_view bytes) { return simdjson::validate_utf8(bytes); }

std::string_view as_text(Place place, std::string_view bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  if (is_utf8(bytes)) return bytes;
  for (size_t end = 0; is_utf8(bytes.substr(0, end = bytes.find('\n'))); ++place.line) {
    bytes.remove_prefix(end + 1);
  }
  place.refuse(
      "is not UTF-8 text; save it as UTF-8, or import it with --encoding NAME, such as windows-1252, gb18030 or "
      "utf-16");
}

void for_each_line(const File& file, const std::function<void(std::string_view, const Place&)>& visit) {
  const Mapping mapping = file.map();
  std::string_view rest = mapping.bytes;
  const char ending = rest.substr(0, limits::kRowBytes).find('\n') == std::string_view::npos ? '\r' : '\n';
  for (Place place{&file, 1}; !rest.empty(); ++place.line) {
    std::string_view line = rest.substr(0, limits::kRowBytes + 1);
    line = line.substr(0, line.find(ending));
    if (std::ssize(line) > limits::kRowBytes) place.refuse_too_long("the line");
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    line = as_text(place, line);
    while (line.ends_with('\r')) line.remove_suffix(1);
    if (!base::trim(line).empty()) visit(line, place);
  }
}

}  // namespace hearsay::io
