#pragma once

#include <cstdint>
#include <string>

namespace hearsay::io {

struct Download {
  std::string url;
  int64_t size = 0;
  std::string sha256;
  /// For each attempt.
  double timeout_seconds = 0;
  int64_t retries = 0;
};

/// The bytes at an HTTP address, only if they have the given size and checksum.
std::string download(const Download& request);

}  // namespace hearsay::io
