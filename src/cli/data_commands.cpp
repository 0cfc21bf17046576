#include <array>

#include "base/error.h"
#include "base/schema.h"
#include "cli/commands.h"
#include "eval/audit.h"
#include "io/output.h"
#include "report/summary.h"
#include "sources/import.h"
#include "sources/synth/synth.h"

namespace hearsay::cli {

std::function<void()> declare_reading(Arguments& arguments, sources::ImportOptions& options) {
  auto& events = arguments.variable<std::string>();
  arguments.optional("--events", events, "A file of `label TAB event TAB id` lines");
  arguments.optional("--labels", options.labels, "A table of ids and labels. For pheme, also rumour or veracity");
  arguments.optional("--map", options.map, "Which of a table's columns is which, as text=body,posts.user=uid");
  arguments.optional("--columns", options.columns,
                     "tables: the first columns of a table with no header, as id,label,text");
  arguments.optional("--dates", options.dates,
                     "tables: dmy, mdy, ymd, seconds, milliseconds or spreadsheet, for ambiguous times");
  arguments.optional("--encoding", options.encoding,
                     "Of text files that are not UTF-8, such as windows-1252 or utf-16");
  arguments.optional("--set", options.set,
                     "Read only the set in the folder of this name, such as twitter15 or HealthStory");
  arguments.flag("--skip-unknown", options.skip_unknown, "tables: leave out rows on unknown stories or posts");
  arguments.flag("--skip-damaged", options.skip_damaged, "Leave out rows, records and files that cannot be read");
  arguments.optional("--threads", options.threads, "Threads that read files (default: every core)");
  return [&] {
    if (!events.empty()) options.events.emplace(events);
  };
}

Action fetch_command(Arguments& arguments) {
  auto& options = arguments.variable<sources::FetchOptions>();
  arguments.required("name", options.name, "twitter15, twitter16 or pheme9");
  arguments.required("-o,--output", options.output, "The corpus to write");
  arguments.optional("--labels", options.labels, "pheme9: rumour (default) or veracity");
  arguments.optional("--mirror", options.mirror, "A server to use in place of the data's own");
  arguments.optional("--timeout", options.timeout_seconds,
                     base::format("Seconds allowed for each attempt at a file (default {})", options.timeout_seconds));
  arguments.optional("--retries", options.retries,
                     base::format("Further attempts at a file (default {})", options.retries));
  arguments.force(options.force);
  return [&](const dist::Group&) { print(sources::fetch(options)); };
}

Action import_command(Arguments& arguments) {
  auto& options = arguments.variable<sources::ImportOptions>();
  arguments.required("format", options.format, base::format("One of {}", base::join(sources::format_names(), ", ")));
  auto& paths = arguments.variable<std::vector<std::string>>();
  arguments.required("paths", paths, "Files, folders or archives. Fake.csv:label=fake gives a path's rows a constant");
  const auto& output = arguments.required("-o,--output", "The corpus to write");
  const auto complete_options = declare_reading(arguments, options);
  arguments.force(options.force);
  return [&, complete_options](const dist::Group&) {
    complete_options();
    options.input = paths[0];
    options.more_inputs.assign(paths.begin() + 1, paths.end());
    options.output = output;
    print(sources::import_corpus(options));
  };
}

Action inspect_command(Arguments& arguments) {
  const auto& path = arguments.required("corpus", "The corpus file");
  const bool& json = arguments.flag("--json", "Print JSON");
  return [&](const dist::Group&) {
    const eval::Audit audit = eval::audit(corpus::Corpus(path));
    print(json ? audit.json() : report::summary(audit));
  };
}

Action synth_command(Arguments& arguments) {
  const auto& kind = arguments.required("kind", "demo, or weibo or health at the sizes of those data sets");
  const auto& output = arguments.required("-o,--output", "The corpus to write");
  auto& options = arguments.variable<sources::SynthOptions>();
  arguments.optional("--scale", options.scale, "Multiplies the numbers of stories and users (default 1)");
  arguments.optional("--seed", options.seed, "The same seed gives the same corpus (default 0)");
  const bool& force = arguments.force();
  return [&](const dist::Group&) {
    constexpr std::array kGenerators{sources::synth_demo, sources::synth_weibo, sources::synth_health};
    const auto generate = kGenerators.at(base::Schema::choose(kind, {"demo", "weibo", "health"}));
    if (!(options.scale > 0 && options.scale <= 1000))
      throw InputError("--scale takes a number above 0 and at most 1000, not {}", options.scale);
    io::OutputGuard("synth", {}, force).require_replaceable(output, std::bind_back(corpus::is_corpus_from, "synth"));
    corpus::Writer writer(output);
    writer.set_command("synth");
    generate(options, writer);
    print(corpus::describe(output, writer.finish()));
  };
}

}  // namespace hearsay::cli
