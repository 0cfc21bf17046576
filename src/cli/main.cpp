#include <CLI/CLI.hpp>

#include <cstdio>
#include <map>
#include <print>
#include <ranges>

#include "base/built_in.h"
#include "base/error.h"
#include "base/format.h"
#include "base/text.h"
#include "cli/commands.h"
#include "dist/group.h"

namespace hearsay::cli {
namespace {

constexpr const char* kExamples = R"(Examples:
  hearsay synth demo -o demo.h5                        A generated corpus, to try things on
  hearsay train demo corpus=demo.h5 out=run
  hearsay import tables my-data -o mine.h5             Your own CSV, JSON Lines or Parquet files
  hearsay -n 4 train mglan corpus=mine.h5 out=mine     On four ranks; mpirun and srun work too
  hearsay predict mine new.h5 -o labels.csv

`hearsay COMMAND --help` lists a command's options, and `hearsay settings` every key=value.)";

struct Command {
  const char* summary;
  const char* example;
  Action (*declare)(Arguments&);
  /// Otherwise rank 0 runs it alone.
  bool uses_ranks = false;
};

const std::map<std::string, Command> kCommands{
    {"doctor", {"Checks ranks, devices, collectives and kernels", "mpirun -n 4 hearsay doctor", doctor_command, true}},
    {"embed",
     {"Runs MetaPath2Vec alone", "hearsay embed mglan corpus=twitter15.h5 out=runs/vectors", embed_command, true}},
    {"evaluate",
     {"Scores a trained model, by deadline or on another corpus", "hearsay evaluate runs/t15 --cutoffs 0,1h,8h",
      evaluate_command, true}},
    {"fetch",
     {"Downloads a public data set, checks it and imports it", "hearsay fetch twitter15 -o twitter15.h5",
      fetch_command}},
    {"import",
     {"Reads a data set into a corpus", "hearsay import glan data/twitter15 -o twitter15.h5", import_command}},
    {"inspect", {"Counts what a corpus holds, and warns of leaks", "hearsay inspect twitter15.h5", inspect_command}},
    {"predict",
     {"Labels new stories with a trained model", "hearsay predict runs/t15 today/ --rank-by false --top 20 --explain",
      predict_command, true}},
    {"report",
     {"Compares runs, or shows a run or a sweep",
      "hearsay report runs/glan-* runs/mglan-* mine=predictions.csv -o comparison.html", report_command}},
    {"settings", {"Lists every setting with its value and meaning", "hearsay settings mglan-weibo", settings_command}},
    {"sweep",
     {"Runs a grid of settings, and ranks them on validation stories",
      "hearsay sweep mglan-table corpus=twitter16.h5 out=runs/table", sweep_command, true}},
    {"synth", {"Generates a corpus", "hearsay synth demo -o demo.h5", synth_command}},
    {"train",
     {"Trains a model and scores it", "hearsay train mglan corpus=twitter15.h5 out=runs/t15", train_command, true}}};

void require_known(const std::string& word) {
  if (word.starts_with('-') || kCommands.contains(word)) return;
  const auto names = kCommands | std::views::keys | std::ranges::to<std::vector>();
  throw InputError("unknown command \"{}\"{}; see `hearsay --help`", word, base::suggestion(word, names));
}

void dispatch(int argc, char** argv, const dist::Group& world) {
  configure_process();
  CLI::App app("Trains, compares and applies graph models that detect rumours and fake news.", "hearsay");
  app.set_version_flag("--version", base::format("hearsay {} ({})", base::version(), base::commit()));
  app.require_subcommand(1);
  app.footer(kExamples);
  // CLI11 would wrap the examples, which could then not be pasted into a shell.
  app.get_formatter()->enable_footer_formatting(false);
  std::deque<Arguments> arguments;
  std::map<std::string, Action> actions;
  for (const auto& [name, command] : kCommands) {
    CLI::App* subcommand =
        app.add_subcommand(name, command.summary)->footer(std::string("Example: ") + command.example);
    actions[name] = command.declare(arguments.emplace_back(*subcommand));
  }
  if (argc > 1) require_known(argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    if (world.rank() == 0) app.exit(request);
    return;
  } catch (const CLI::ParseError& error) {
    const bool in_command = argc > 1 && kCommands.contains(argv[1]);
    throw InputError("{}; see `hearsay {}--help`", error.what(), in_command ? base::format("{} ", argv[1]) : "");
  }

  const std::string name = app.get_subcommands()[0]->get_name();
  if (kCommands.at(name).uses_ranks) {
    actions[name](world);
  } else {
    world.set_time_limit(base::Duration::max());
    if (world.rank() == 0) actions[name](dist::Group());
  }
  if (std::fflush(stdout) != 0) throw Error("cannot write the results to stdout");
}

}  // namespace

template <class T>
void Arguments::required(const std::string& name, T& value, const std::string& help) {
  app_.add_option(name, value, help)->required();
}

template <class T>
void Arguments::optional(const std::string& name, T& value, const std::string& help) {
  app_.add_option(name, value, help);
}

template void Arguments::required(const std::string&, std::string&, const std::string&);
template void Arguments::required(const std::string&, std::vector<std::string>&, const std::string&);
template void Arguments::optional(const std::string&, std::string&, const std::string&);
template void Arguments::optional(const std::string&, int64_t&, const std::string&);
template void Arguments::optional(const std::string&, double&, const std::string&);
template void Arguments::optional(const std::string&, std::vector<std::string>&, const std::string&);

void Arguments::flag(const std::string& name, bool& value, const std::string& help) {
  app_.add_flag(name, value, help);
}

const std::string& Arguments::required(const std::string& name, const std::string& help) {
  auto& value = variable<std::string>();
  required(name, value, help);
  return value;
}

const bool& Arguments::flag(const std::string& name, const std::string& help) {
  bool& value = variable<bool>();
  flag(name, value, help);
  return value;
}

void print(std::string_view text) { std::print("{}", base::printable(text)); }

}  // namespace hearsay::cli

int main(int argc, char** argv) {
  using namespace hearsay;
  return dist::run_world([&](const dist::Group& world) { cli::dispatch(argc, argv, world); });
}
