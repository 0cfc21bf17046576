#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <map>
#include <ranges>

#include "base/text.h"
#include "io/file.h"
#include "io/stream.h"

namespace hearsay::io {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 11> kArchives{".tar", ".tgz", ".txz", ".tbz2", ".zip", ".rar",
                                                     ".7z",  ".gz",  ".xz",  ".bz2",  ".zst"};
constexpr std::string_view kHidden = "hidden and system files";

bool is_hidden(std::string_view name) {
  // Excel keeps a lock file whose name starts with ~$ beside an open workbook.
  return name.starts_with('.') || name.starts_with("~$") || name == "__MACOSX" || name == "desktop.ini" ||
         name == "Thumbs.db";
}

void check_limits(const std::string& path, size_t depth, size_t files) {
  if (depth > limits::kFolderDepth) {
    throw InputError("{}: folders nest deeper than the limit of {}", path, limits::kFolderDepth);
  }
  if (files >= limits::kFiles) throw InputError("{}: is past the limit of {} files", path, limits::kFiles);
}

void walk(const fs::path& folder, int depth, std::vector<File>& files, ReadReport& report) {
  check_limits(folder, depth, files.size());
  std::error_code problem;
  const fs::directory_iterator entries(folder, problem);
  if (problem) throw InputError("{}: cannot open: {}", folder.string(), problem.message());
  for (const auto& entry : entries) {
    File file(entry.path());
    if (is_hidden(file.name())) {
      report.skip(kHidden, file.path());
    } else if (entry.is_directory(problem)) {
      walk(entry.path(), depth + 1, files, report);
    } else {
      files.push_back(std::move(file));
    }
  }
}

/// Switches this thread to UTF-8 until the result is destroyed. libarchive converts names to the thread's character
/// set, and returns no name if the conversion fails.
auto use_utf8_names() {
  static const locale_t kUtf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  return std::unique_ptr<std::remove_pointer_t<locale_t>, decltype(&::uselocale)>(::uselocale(kUtf8), ::uselocale);
}

File decompressed(const File& file) {
  const auto store = Descriptor::temporary();
  decompress(file, [&](std::string_view block) { store->append(block); });
  return {base::format("{}/{}", file.path(), file.stem()), store, 0, store->size()};
}

class Unpacker {
 public:
  /// libarchive cannot read zstd with a long window, so that is decompressed first.
  explicit Unpacker(const File& file)
      : file_(file), packed_((file.extension() == ".zst" ? decompressed(file) : file).map_bytes()) {
    for (const auto support :
         {archive_read_support_filter_gzip, archive_read_support_filter_xz, archive_read_support_filter_bzip2,
          archive_read_support_filter_zstd, archive_read_support_format_tar, archive_read_support_format_zip,
          archive_read_support_format_rar, archive_read_support_format_rar5, archive_read_support_format_7zip}) {
      support(reader_.get());
    }
    if (is_compressed(file)) archive_read_support_format_raw(reader_.get());
    check(archive_read_open_memory(reader_.get(), packed_.bytes.data(), packed_.bytes.size()));
  }

  std::vector<File> members(ReadReport& report) {
    // A later member replaces an earlier one of its name, as it would on disk.
    std::map<std::string, File> by_path;
    archive_entry* entry = nullptr;
    for (size_t count = 0; check(archive_read_next_header(reader_.get(), &entry)) != ARCHIVE_EOF; ++count) {
      const bool lone = archive_format(reader_.get()) == ARCHIVE_FORMAT_RAW;
      const char* name = archive_entry_pathname(entry);
      if (name == nullptr) throw InputError("{}: a member's name is not UTF-8; unpack it yourself", file_.path());
      const auto parts = parts_of(lone ? file_.stem() : name);
      const std::string path = path_of(parts);
      check_limits(path, parts.size(), count);
      require_room(archive_entry_size(entry));
      if (archive_entry_filetype(entry) == AE_IFDIR) continue;

      const char* link = archive_entry_hardlink(entry);
      const auto original = link == nullptr ? by_path.end() : by_path.find(path_of(parts_of(link)));
      if (std::ranges::any_of(parts, is_hidden)) {
        report.skip(kHidden, path);
      } else if (original != by_path.end()) {
        by_path.insert_or_assign(path, original->second.renamed(path));
      } else if (link != nullptr || archive_entry_filetype(entry) != AE_IFREG) {
        report.skip("links and devices in an archive", path);
      } else {
        by_path.insert_or_assign(path, store(path));
      }
    }
    return by_path | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
  }

 private:
  std::vector<std::string_view> parts_of(std::string_view name) const {
    auto parts = base::split(name, '/');
    if (name.starts_with('/') || std::ranges::contains(parts, "..")) {
      throw InputError("{}: the member {} points outside the archive", file_.path(), in_quotes(name));
    }
    std::erase_if(parts, [](std::string_view part) { return part.empty() || part == "."; });
    return parts;
  }

  std::string path_of(const std::vector<std::string_view>& parts) const {
    std::string path = file_.path();
    for (const std::string_view part : parts) path.append("/").append(part);
    return path;
  }

  File store(const std::string& path) {
    const int64_t start = store_->size();
    while (true) {
      const int64_t got = archive_read_data(reader_.get(), block_.data(), block_.size());
      if (got < 0) fail_to_read();
      if (got == 0) return {path, store_, start, store_->size() - start};
      require_room(got);
      store_->append(std::span(block_).first(got));
    }
  }

  void require_room(int64_t bytes) const {
    check_unpacked_size(file_, std::ssize(packed_.bytes), store_->size() + std::min(bytes, INT64_MAX / 2));
  }

  int check(int status) const {
    if (status < ARCHIVE_WARN) fail_to_read();
    return status;
  }

  [[noreturn]] void fail_to_read() const { refuse_to_unpack(file_, archive_error_string(reader_.get())); }

  const File& file_;
  Mapping packed_;
  std::unique_ptr<archive, decltype(&archive_read_free)> reader_{archive_read_new(), archive_read_free};
  std::shared_ptr<Descriptor> store_ = Descriptor::temporary();
  std::vector<char> block_ = std::vector<char>(1 << 18);
};

}  // namespace

bool is_archive(const File& file) { return std::ranges::contains(kArchives, file.extension()); }

std::vector<File> unpack(const File& archive, ReadReport& report) {
  const auto restore_locale = use_utf8_names();
  const bool is_lone_zstd = is_compressed(archive) && archive.extension() == ".zst";
  std::vector<File> members = is_lone_zstd ? std::vector{decompressed(archive)} : Unpacker(archive).members(report);
  for (File& member : members) archive.pass_options(member);
  return members;
}

std::vector<File> list_files(const base::Path& path, ReadReport& report, bool streams) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) {
    base::require_file(path);
    const File file(path);
    return is_archive(file) && !(streams && is_compressed(file)) ? unpack(file, report) : std::vector{file};
  }
  std::vector<File> files;
  walk(path, 0, files, report);
  std::ranges::sort(files, {}, &File::path);
  return files;
}

}  // namespace hearsay::io
