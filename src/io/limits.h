#pragma once

#include <cstdint>

/// The limits on what the readers accept. docs/data.md lists them too.
namespace hearsay::io::limits {

constexpr int64_t kMiB = 1 << 20;

/// For a file that is parsed whole. The largest in the public data sets is under 100 MiB.
constexpr int64_t kDocumentBytes = 512 * kMiB;
/// For one line of a text file, or one row of a table.
constexpr int64_t kRowBytes = 4 * kMiB;
constexpr int kColumns = 4096;
/// Bluesky nests a thread two levels for each reply, and gives up to 1,000 replies in a chain.
constexpr int kJsonDepth = 2048;
/// For the cells of a workbook, which are all held in memory. Excel's sheets have no more rows than this.
constexpr int64_t kWorkbookBytes = 1024 * kMiB;
constexpr int64_t kSheetRows = 1 << 20;
constexpr int kFolderDepth = 32;
constexpr int64_t kFiles = 20'000'000;
/// An archive may unpack to kArchiveSlack plus kArchiveRatio times its own size.
constexpr int64_t kArchiveSlack = 256 * kMiB;
constexpr int64_t kArchiveRatio = 200;

}  // namespace hearsay::io::limits
