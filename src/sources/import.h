#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/files.h"
#include "io/file.h"

namespace hearsay::sources {

/// The columns of a stories table other than the id and the text, as the user wrote them.
struct OtherColumns {
  std::vector<std::string> names;
  /// By the story's id.
  std::unordered_map<std::string, std::vector<std::string>> rows;
};

/// Extra options for stories that are imported so that a model can predict them.
struct ForPrediction {
  /// The `--map` with which the model's training corpus was imported. Renamings that do not fit are ignored.
  std::vector<std::string> remembered_map;
  /// If it is not null, the import fills it.
  OtherColumns* other_columns = nullptr;
};

struct ImportOptions {
  std::string format;
  /// `PATH`, or `PATH:KEY=VALUE`: see io::PathOptions.
  base::Path input;
  std::vector<std::string> more_inputs;
  base::Path output;
  /// A file of `label TAB event TAB id` lines.
  std::optional<io::File> events;
  /// A table of ids and labels. For `pheme`, it may be `rumour` or `veracity` instead.
  std::string labels;
  /// `[table.]column=theirs`.
  std::vector<std::string> map;
  /// For `tables`: how to read dates that are ambiguous, by one of io::kDateStyleNames.
  std::string dates;
  /// For `tables` with no header: the names of the first columns, with commas between them.
  std::string columns;
  /// The encoding of text files, by a name that ICU knows. Empty for UTF-8.
  std::string encoding;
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
/// The files and folders that an import reads, without any `:KEY=VALUE`.
std::vector<base::Path> input_paths(const ImportOptions& options);

/// Writes the corpus atomically. Returns a summary of what was read and what was skipped.
std::string import_corpus(const ImportOptions& options);
/// The same for files that are already listed. `options.input` is then used only in messages.
std::string import_corpus(const ImportOptions& options, const std::vector<io::File>& files);

struct FetchOptions {
  std::string name;
  std::string output;
  /// For PHEME: `rumour` or `veracity`.
  std::string labels;
  /// A server to use in place of the data's own. The files have the same paths there.
  std::string mirror;
  double timeout_seconds = 120;
  int64_t retries = 3;
  bool force = false;
};

/// Downloads a public data set with its events, verifies it and imports it. Returns a summary and whom to cite.
std::string fetch(const FetchOptions& options);

}  // namespace hearsay::sources
