#include "checkpoint/claim.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/format.h"
#include "base/system.h"
#include "base/text.h"
#include "base/time.h"

namespace hearsay::checkpoint {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using nlohmann::json;

constexpr std::string_view kPrefix = "claim.";
constexpr auto kHeartbeat = 10s;
constexpr auto kExpiry = 120s;
// The ranks of a job that was just killed, and a claim that was just created, need a moment.
constexpr double kPatienceSeconds = 4;

/// Empty if the file has just gone.
std::string first_line(const base::Path& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

/// Tells a process from a later one with the same number. Empty if it is dead.
std::string start_time(int64_t process) {
  const std::string status = first_line(base::format("/proc/{}/stat", process));
  const auto fields = base::words(std::string_view(status).substr(status.rfind(')') + 1));
  return fields.size() > 19 && fields[0] != "Z" ? std::string(fields[19]) : "";
}

json this_job() {
  std::error_code ignored;
  return {{"host", base::host_name()},
          {"process", ::getpid()},
          {"start_time", start_time(::getpid())},
          // Containers on one host may share its name, but not its process numbers.
          {"namespace", fs::read_symlink("/proc/self/ns/pid", ignored).string()},
          {"slurm_job", base::environment_number("SLURM_JOB_ID")},
          {"attempt", base::environment_number("SLURM_RESTART_COUNT")}};
}

/// The time since the file was last touched. Both times are the file server's, since a node's clock may be minutes out.
fs::file_time_type::duration silence_of(const base::Path& path) {
  ::utimensat(AT_FDCWD, path.parent_path().c_str(), nullptr, 0);
  std::error_code gone;
  const auto touched = fs::last_write_time(path, gone);
  return gone ? fs::file_time_type::duration() : fs::last_write_time(path.parent_path()) - touched;
}

bool is_abandoned(const base::Path& path, json holder, const json& self) {
  const auto silence = silence_of(path);
  if (!holder.is_object()) return silence > 2s;
  if (holder["host"] == self["host"] && holder["namespace"] == self["namespace"] && holder["process"].is_number()) {
    if (json(start_time(holder["process"])) != holder["start_time"]) return true;
  }
  const bool same_job = self["slurm_job"] != 0 && holder["slurm_job"] == self["slurm_job"];
  return (same_job && holder["attempt"] < self["attempt"]) || silence > kExpiry;
}

/// Also true of a file that is absent, or empty, as a claim is for a moment after it is created.
bool is_claim(const base::Path& path) {
  std::error_code gone;
  return !fs::is_directory(path, gone) &&
         (first_line(path).contains("\"host\":") || fs::file_size(path, gone) == 0 || gone);
}

std::map<int64_t, base::Path> numbered_files(const base::Path& folder) {
  std::map<int64_t, base::Path> claims;
  for (const auto& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(kPrefix)) continue;
    if (const auto number = base::parse_number<int64_t>(name.substr(kPrefix.size()))) claims[*number] = entry.path();
  }
  return claims;
}

std::map<int64_t, base::Path> claims_in(const base::Path& folder) {
  auto claims = numbered_files(folder);
  std::erase_if(claims, [](const auto& file) { return !is_claim(file.second); });
  return claims;
}

bool create_exclusively(const base::Path& path, const std::string& contents) {
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666);
  if (descriptor < 0 && errno == EEXIST) return false;
  if (descriptor < 0) throw InputError("{}: cannot write there: {}", path.parent_path().string(), std::strerror(errno));
  const bool written = ::write(descriptor, contents.data(), contents.size()) == std::ssize(contents);
  if (::close(descriptor) == 0 && written) return true;
  throw Error("{}: cannot write: {}", path.string(), std::strerror(errno));
}

}  // namespace

Claim::Claim(const base::Path& folder) {
  for (const base::Stopwatch clock; !take(folder); std::this_thread::sleep_for(50ms)) {
    if (clock.seconds() > kPatienceSeconds) {
      throw InputError("{}: another job is writing this folder: {}. If it has died, its claim expires within {}",
                       folder.string(), predecessor_, base::format_duration(kExpiry));
    }
  }
}

std::unique_ptr<Claim> Claim::attempt(const base::Path& folder) {
  fs::create_directories(folder);
  std::unique_ptr<Claim> claim(new Claim);
  return claim->take(folder) ? std::move(claim) : nullptr;
}

bool Claim::take(const base::Path& folder) {
  const json self = this_job();
  const auto are_abandoned = [&](const std::map<int64_t, base::Path>& claims) {
    predecessor_.clear();
    return std::ranges::all_of(claims, [&](const auto& claim) {
      predecessor_ = first_line(claim.second);
      return is_abandoned(claim.second, json::parse(predecessor_, nullptr, false), self);
    });
  };
  auto others = claims_in(folder);
  if (!are_abandoned(others)) return false;
  int64_t number = others.empty() ? 1 : others.rbegin()->first + 1;
  while (!is_claim(folder / base::format("{}{}", kPrefix, number))) ++number;
  const base::Path path = folder / base::format("{}{}", kPrefix, number);
  if (!create_exclusively(path, self.dump())) return false;
  // Numbers begin again once a claim is released, so a quicker job may have come to hold another since the listing.
  others = claims_in(folder);
  others.erase(number);
  if (!are_abandoned(others)) {
    fs::remove(path);
    return false;
  }
  for (const auto& other : others) fs::remove(other.second);
  path_ = path;
  holder_ = self.dump();
  heartbeat_ = std::jthread([this](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    while (!std::condition_variable_any().wait_for(lock, stop, kHeartbeat, [&] { return stop.stop_requested(); })) {
      if (is_held()) ::utimensat(AT_FDCWD, path_.c_str(), nullptr, 0);
    }
  });
  return true;
}

Claim::~Claim() {
  std::error_code ignored;
  if (is_held()) fs::remove(path_, ignored);
}

bool Claim::is_held() const { return !holder_.empty() && first_line(path_) == holder_; }

void Claim::verify() const {
  if (!is_held()) throw Error("{}: another job has taken this folder over", path_.parent_path().string());
}

std::vector<base::Path> files_named_like_claims(const base::Path& folder) {
  std::vector<base::Path> files;
  for (const auto& [number, path] : numbered_files(folder)) {
    if (!is_claim(path)) files.push_back(path);
  }
  return files;
}

void rest(const base::Stopwatch& waiting) {
  std::this_thread::sleep_for(std::chrono::duration<double>(std::clamp(waiting.seconds() / 32, 0.002, 1.0)));
}

}  // namespace hearsay::checkpoint
