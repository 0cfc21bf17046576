#pragma once

#include <string>

#include "cli/command.h"
#include "sources/import.h"

namespace hearsay::cli {

/// The options that say how to read a data set. `import` and `predict` share them.
class ReadingArguments {
 public:
  void declare(Arguments& arguments) {
    arguments.optional("--events", events_, "A file of `label TAB event TAB id` lines");
    arguments.optional("--labels", options.labels, "tables: a table of ids and labels. pheme: rumour or veracity");
    arguments.optional("--map", options.map, "tables: which of your columns is which, as text=body,posts.user=uid");
    arguments.optional("--dates", options.dates,
                       "tables: dmy, mdy, seconds, milliseconds or spreadsheet, for ambiguous times");
    arguments.optional("--set", options.set,
                       "Read only the set in the folder of this name, such as twitter15 or HealthStory");
    arguments.flag("--skip-unknown", options.skip_unknown, "tables: leave out rows on unknown stories or posts");
    arguments.flag("--skip-damaged", options.skip_damaged, "Leave out a story's files that cannot be parsed");
    arguments.optional("--threads", options.threads, "Threads that read files (default: every core)");
  }

  sources::ImportOptions parsed() const {
    sources::ImportOptions all = options;
    if (!events_.empty()) all.events.emplace(events_);
    return all;
  }

  sources::ImportOptions options{.format = "tables"};

 private:
  std::string events_;
};

}  // namespace hearsay::cli
