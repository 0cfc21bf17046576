#include "base/files.h"

#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <memory>
#include <vector>

#include "base/error.h"
#include "base/format.h"
#include "base/system.h"
#include "base/text.h"

namespace hearsay::base {
namespace {

namespace fs = std::filesystem;

template <class Consume>
void read_blocks(const Path& path, Consume consume) {
  require_file(path);
  std::ifstream in(path, std::ios::binary);
  std::vector<char> block(1 << 16);
  while (in.read(block.data(), std::ssize(block)) || in.gcount() > 0) {
    consume(std::string_view(block.data(), in.gcount()));
  }
  if (!in.eof()) throw InputError("{}: cannot read: {}", path.string(), std::strerror(errno));
}

void sync_to_disk(const Path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY);
  // Some file systems cannot sync a folder.
  const int problem = descriptor >= 0 && (::fsync(descriptor) == 0 || errno == EINVAL) ? 0 : errno;
  if (descriptor >= 0) ::close(descriptor);
  if (problem != 0) throw Error("{}: cannot write: {}", path.string(), std::strerror(problem));
}

std::string draft_prefix(const Path& target) {
  return base::format(".{}.draft-{}-", target.filename().string(), host_name());
}

/// A killed process cannot remove its draft, so the next writer of that file does.
void remove_orphans(const Path& folder, const std::string& prefix) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix)) continue;
    const auto process = parse_number<int>(name.substr(prefix.size()));
    if (process && ::kill(*process, 0) != 0 && errno == ESRCH) fs::remove_all(entry.path(), ignored);
  }
}

}  // namespace

void require_file(const Path& path) {
  if (::access(path.c_str(), R_OK) != 0) throw InputError("{}: cannot open: {}", path.string(), std::strerror(errno));
  if (fs::is_directory(path)) throw InputError("{}: is a folder, where a file is needed", path.string());
}

bool is_listed(const Path& path) {
  std::error_code absent;
  return std::ranges::any_of(std::filesystem::directory_iterator(path.parent_path(), absent),
                             [&](const auto& entry) { return entry.path().filename() == path.filename(); });
}

std::string read_file(const Path& path) {
  std::string contents;
  read_blocks(path, [&](std::string_view block) { contents += block; });
  return contents;
}

void write_file(const Path& path, std::string_view contents) {
  Draft draft(path);
  std::ofstream out(draft.path(), std::ios::binary);
  out << contents;
  out.close();
  if (!out) throw Error("{}: cannot write: {}", path.string(), std::strerror(errno));
  draft.commit();
}

uint64_t hash(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::string checksum(const Path& path) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  XXH3_64bits_reset(state.get());
  read_blocks(path, [&](std::string_view block) { XXH3_64bits_update(state.get(), block.data(), block.size()); });
  return base::format("{:016x}", XXH3_64bits_digest(state.get()));
}

Draft::Draft(Path target) : target_(std::move(target)) {
  const Path folder = fs::absolute(target_).parent_path();
  std::error_code problem;
  fs::create_directories(folder, problem);
  if (!problem && ::access(folder.c_str(), W_OK) != 0) problem.assign(errno, std::generic_category());
  if (problem) throw InputError("{}: cannot write there: {}", target_.string(), problem.message());
  const std::string prefix = draft_prefix(target_);
  remove_orphans(folder, prefix);
  draft_ = folder / base::format("{}{}", prefix, ::getpid());
}

Draft::~Draft() {
  std::error_code ignored;
  fs::remove_all(draft_, ignored);
}

void Draft::commit() {
  sync_to_disk(draft_);
  std::error_code problem;
  fs::rename(draft_, target_, problem);
  if (problem) throw InputError("{}: cannot write there: {}", target_.string(), problem.message());
  sync_to_disk(draft_.parent_path());
}

}  // namespace hearsay::base
