#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "base/error.h"
#include "base/files.h"

namespace hearsay {

/// A folder that lasts for one test.
class Scratch {
 public:
  Scratch() {
    std::string pattern = std::filesystem::temp_directory_path() / "hearsay-XXXXXX";
    folder_ = ::mkdtemp(pattern.data());
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { std::filesystem::remove_all(folder_); }

  const base::Path& folder() const { return folder_; }
  base::Path operator/(const std::string& name) const { return folder_ / name; }
  base::Path write(const std::string& name, std::string_view contents) const {
    base::write_file(folder_ / name, contents);
    return folder_ / name;
  }

 private:
  base::Path folder_;
};

/// Matches a callable that throws an InputError whose message holds `text`.
inline auto Refuses(const std::string& text) { return testing::ThrowsMessage<InputError>(testing::HasSubstr(text)); }

}  // namespace hearsay
