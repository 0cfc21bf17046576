#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "base/format.h"

namespace hearsay {

/// A failure with a message for the user, and the exit status that it deserves.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(std::format_string<Args...> format, Args&&... args)
      : Error(1, base::format(format, std::forward<Args>(args)...)) {}
  Error(int status, const std::string& message) : std::runtime_error(message), status_(status) {}

  int status() const { return status_; }

 private:
  int status_;
};

/// Something that the user can mend. The message names the file, the place and the cause.
class InputError : public Error {
 public:
  static constexpr int kStatus = 2;

  template <class... Args>
  explicit InputError(std::format_string<Args...> format, Args&&... args)
      : Error(kStatus, base::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace hearsay
