#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/interner.h"
#include "sources/tables/table_reader.h"

/// Tells a post that was fetched again from another post that has the same id.
namespace hearsay::sources {

class RepeatedRows {
 public:
  enum class Verdict { kNew, kCopy, kNewer };
  struct Match {
    /// Distinct keys are numbered in order.
    int64_t number;
    Verdict verdict;
  };

  /// `noun` is "story" or "post".
  RepeatedRows(std::string_view noun, ReadReport& report) : noun_(noun), report_(report) {}

  /// Records the row, and reports it if its key is not new. Throws an InputError if an earlier row of the same file
  /// has the key and is another post, or has another label.
  Match add(const TableRow& row, std::string_view key);

  /// Whether the files number their rows apart: of the keys that one shares with the earlier ones, most are other
  /// posts. If `constants_differ`, a key in two files that were given different constants shows the same.
  static bool ids_restart(std::span<TableReader* const> tables, bool constants_differ,
                          const std::function<std::string(const TableRow&)>& key_of);

 private:
  struct Digest {
    explicit Digest(const TableRow& row);
    bool is_same_post(const Digest& other) const;

    const File* file;
    /// Of all its cells.
    uint64_t cells;
    /// 0 for an empty cell.
    uint32_t text;
    uint32_t user;
    uint32_t label;
    /// Of its time, kind and parent.
    uint32_t origin;
    /// Whether its user and time alone identify it, so that its text may have been edited.
    bool has_exact_origin;
  };

  std::string_view noun_;
  ReadReport& report_;
  base::Interner keys_;
  std::vector<Digest> digests_;
};

}  // namespace hearsay::sources
