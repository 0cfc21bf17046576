#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/files.h"
#include "io/file.h"

namespace hearsay::sources {

/// The columns of a table of stories besides the id and the text, as the user wrote them.
struct OtherColumns {
  std::vector<std::string> names;
  /// By the story's id.
  std::unordered_map<std::string, std::vector<std::string>> rows;
};

/// What differs when stories are read for a model to predict.
struct ForPrediction {
  /// The `--map` of the model's own corpus. Each renaming applies where it can.
  std::vector<std::string> remembered_map;
  /// Filled, unless it is null.
  OtherColumns* other_columns = nullptr;
};

struct ImportOptions {
  std::string format;
  base::Path input;
  base::Path output;
  /// A file of `label TAB event TAB id` lines.
  std::optional<io::File> events;
  /// For `tables`, a file of ids and labels; for `pheme`, `rumour` or `veracity`.
  std::string labels;
  /// For `tables`: `[table.]column=theirs`.
  std::vector<std::string> map;
  /// For `tables`: how to read dates that are ambiguous, by one of io::kDateStyleNames.
  std::string dates;
  /// The one folder to read, where the input holds several sets.
  std::string set;
  bool skip_unknown = false;
  bool skip_damaged = false;
  /// 0 uses every core.
  int64_t threads = 0;
  /// Replaces an output that is not an imported corpus.
  bool force = false;
  std::optional<ForPrediction> prediction;
};

std::vector<std::string> format_names();

/// Writes the corpus, whole or not at all. Returns lines that say what was read and what was skipped.
std::string import_corpus(const ImportOptions& options);
/// The same for files that are already at hand; `options.input` only names them in messages.
std::string import_corpus(const ImportOptions& options, const std::vector<io::File>& files);

}  // namespace hearsay::sources
