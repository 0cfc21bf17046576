#pragma once

#include <cstdint>

/// What an import refuses to read. docs/data.md states these.
namespace hearsay::io::limits {

constexpr int64_t kMiB = 1 << 20;

/// A file that is parsed whole. The largest in the public sets is under 100 MiB.
constexpr int64_t kDocumentBytes = 512 * kMiB;
/// One line of a text file, or one row of a table.
constexpr int64_t kRowBytes = 4 * kMiB;
constexpr int kColumns = 4096;
constexpr int kJsonDepth = 64;
constexpr int kFolderDepth = 32;
constexpr int64_t kFiles = 20'000'000;
/// An archive may unpack to kArchiveSlack plus kArchiveRatio times its own size.
constexpr int64_t kArchiveSlack = 256 * kMiB;
constexpr int64_t kArchiveRatio = 200;

}  // namespace hearsay::io::limits
