#include "base/progress.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "base/error.h"
#include "base/format.h"
#include "base/text.h"

namespace hearsay::base {
namespace {

std::atomic<bool> muted = false;
std::atomic<std::FILE*> journal = nullptr;

// Under mpirun stderr is a pipe, so the launcher sets HEARSAY_TERMINAL if its own stderr is a terminal.
bool on_terminal() {
  static const bool watched = ::isatty(STDERR_FILENO) != 0 || std::getenv("HEARSAY_TERMINAL") != nullptr;
  return watched && journal == nullptr;
}

void show(const std::string& text) {
  std::FILE* const out = journal != nullptr ? journal.load() : muted ? nullptr : stderr;
  if (out != nullptr) std::fputs(((on_terminal() ? "\r\033[K" : "") + text).c_str(), out);
}

std::string abbreviated(double rate) {
  if (rate >= 1e6) return base::format("{:.1f}M", rate / 1e6);
  if (rate >= 1e4) return base::format("{:.0f}k", rate / 1e3);
  return rate >= 10 ? base::format("{:.0f}", rate) : base::format("{:.2g}", rate);
}

}  // namespace

void mute() { muted = true; }

void print_note(const std::string& line) { show(printable(line) + "\n"); }

Journal::Journal(const Path& path) {
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  file_.reset(std::fopen(path.c_str(), "a"));
  if (!file_) throw InputError("{}: cannot write there: {}", path.string(), std::strerror(errno));
  std::setvbuf(file_.get(), nullptr, _IONBF, 0);
}

void Journal::record(const std::function<void()>& work) const {
  struct Restore {
    ~Restore() { journal = before; }
    std::FILE* before;
  } const restore{journal.exchange(file_.get())};
  work();
}

Progress::Progress(std::string task, std::string unit, int64_t total, int64_t done)
    : task_(std::move(task)), unit_(std::move(unit)), total_(std::max<int64_t>(total, 1)), first_(done) {}

Progress::~Progress() {
  if (shown_at_ > 0) show("");
}

void Progress::reach(int64_t done) {
  const bool terminal = on_terminal();
  const double now = clock_.seconds();
  if (now - shown_at_ < (terminal ? 0.1 : 30) || done <= first_) return;
  shown_at_ = now;
  done = std::min(done, total_);
  const double rate = static_cast<double>(done - first_) / now;
  const auto left = static_cast<int64_t>(static_cast<double>(total_ - done) / rate);
  const std::string figures =
      base::format("{}%, {} {}/s, {}:{:02} left", 100 * done / total_, abbreviated(rate), unit_, left / 60, left % 60);
  constexpr int64_t kWidth = 24;
  show(terminal ? base::format("{} [{:<{}}] {}", task_, std::string(kWidth * done / total_, '#'), kWidth, figures)
                : base::format("{}: {}\n", task_, figures));
}

}  // namespace hearsay::base
