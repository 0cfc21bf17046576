#include "sources/import.h"

#include <print>

#include "base/format.h"
#include "cli/command.h"

namespace hearsay::cli {
namespace {

class Import : public Command {
 public:
  Description describe() const override {
    return {"import", "Reads a data set into a corpus", "hearsay import glan data/twitter15 -o twitter15.h5"};
  }

  void declare(Arguments& arguments) override {
    arguments.required("format", options_.format, base::format("One of {}", base::join(sources::format_names(), ", ")));
    arguments.required("path", input_, "The data's folder or archive; for tables, also a single table");
    arguments.required("-o,--output", output_, "The corpus to write");
    arguments.optional("--events", events_, "A file of `label TAB event TAB id` lines");
    arguments.optional("--labels", options_.labels, "tables: a table of ids and labels. pheme: rumour or veracity");
    arguments.optional("--map", options_.map, "tables: which of your columns is which, as text=body,posts.user=uid");
    arguments.optional("--dates", options_.dates,
                       "tables: dmy, mdy, seconds, milliseconds or spreadsheet, for ambiguous times");
    arguments.optional("--set", options_.set,
                       "Read only the set in the folder of this name, such as twitter15 or HealthStory");
    arguments.flag("--skip-unknown", options_.skip_unknown, "tables: leave out rows on unknown stories or posts");
    arguments.flag("--skip-damaged", options_.skip_damaged, "Leave out a story's files that cannot be parsed");
    arguments.optional("--threads", options_.threads, "Threads that read files (default: every core)");
  }

  void run(const dist::Group&) override {
    options_.input = input_;
    options_.output = output_;
    if (!events_.empty()) options_.events.emplace(events_);
    std::print("{}", sources::import_corpus(options_));
  }

 private:
  sources::ImportOptions options_;
  std::string input_;
  std::string output_;
  std::string events_;
};

const bool added = add_command(std::make_unique<Import>());

}  // namespace
}  // namespace hearsay::cli
