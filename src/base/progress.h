#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "base/files.h"
#include "base/format.h"
#include "base/time.h"

namespace hearsay::base {

/// Silences this process's notes and progress bars. Every rank except rank 0 calls it.
void mute();

/// Prints one line on stderr.
void print_note(const std::string& line);

template <class... Args>
void note(std::format_string<Args...> format, Args&&... args) {
  print_note(base::format(format, std::forward<Args>(args)...));
}

/// Shows a bar with the rate and the time left on a terminal, and an occasional plain line in a batch log.
class Progress {
 public:
  Progress(std::string task, std::string unit, int64_t total, int64_t done = 0);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void reach(int64_t done);

 private:
  std::string task_;
  std::string unit_;
  int64_t total_;
  int64_t first_;
  Stopwatch clock_;
  double shown_at_ = 0;
};

/// A log file that receives notes and progress instead of stderr, even on a muted rank.
class Journal {
 public:
  /// Opens the file for appending, and creates its folder.
  explicit Journal(const Path& path);

  /// Runs `work`, and sends this process's notes and progress to the file meanwhile.
  void record(const std::function<void()>& work) const;

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

}  // namespace hearsay::base
