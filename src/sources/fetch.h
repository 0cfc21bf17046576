#pragma once

#include <cstdint>
#include <string>

namespace hearsay::sources {

struct FetchOptions {
  std::string name;
  std::string output;
  /// A file's address is MIRROR/OWNER/REPOSITORY/COMMIT/PATH.
  std::string mirror = "https://raw.githubusercontent.com";
  double timeout_seconds = 120;
  int64_t retries = 3;
  bool force = false;
};

/// Downloads a public data set with its events, verifies it and imports it. Returns a summary and whom to cite.
std::string fetch(const FetchOptions& options);

}  // namespace hearsay::sources
