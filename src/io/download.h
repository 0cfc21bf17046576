#pragma once

#include <cstdint>
#include <string>

namespace hearsay::io {

struct Download {
  std::string url;
  /// The most that is accepted. A shorter file with the wrong checksum counts as cut short.
  int64_t size = 0;
  std::string sha256;
  /// Applies to each attempt separately.
  double timeout_seconds = 0;
  int64_t retries = 0;
};

/// Downloads over HTTP or HTTPS, and retries after transient failures. Throws unless the checksum matches.
std::string download(const Download& request);

}  // namespace hearsay::io
