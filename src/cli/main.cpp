#include <CLI/CLI.hpp>
#include <cstdio>
#include <map>
#include <print>

#include "base/built_in.h"
#include "base/error.h"
#include "base/format.h"
#include "base/text.h"
#include "base/vectors.h"
#include "cli/command.h"
#include "dist/world.h"

namespace hearsay::cli {
namespace {

constexpr const char* kExamples = R"(Examples:
  hearsay synth demo -o demo.h5                        A generated corpus, to try things on
  hearsay train demo corpus=demo.h5 out=run
  hearsay import tables my-data -o mine.h5             Your own CSV, JSON Lines or Parquet files
  hearsay -n 4 train mglan corpus=mine.h5 out=mine     On four ranks; mpirun and srun work too
  hearsay predict mine new.h5 -o labels.csv

`hearsay COMMAND --help` lists a command's options, and `hearsay settings` every key=value.)";

std::map<std::string, std::unique_ptr<Command>>& commands() {
  static std::map<std::string, std::unique_ptr<Command>> by_name;
  return by_name;
}

void require_known(const std::string& word) {
  if (word.starts_with('-') || commands().contains(word)) return;
  std::vector<std::string> names;
  for (const auto& [name, command] : commands()) names.push_back(name);
  throw InputError("unknown command \"{}\"{}; see `hearsay --help`", word, base::suggestion(word, names));
}

void dispatch(int argc, char** argv, const dist::Group& world) {
  base::limit_vector_target();
  CLI::App app("Trains, compares and applies graph models that detect rumours and fake news.", "hearsay");
  app.set_version_flag("--version", base::format("hearsay {} ({})", base::version(), base::commit()));
  app.require_subcommand(1);
  app.footer(kExamples);
  // A command that is wrapped cannot be pasted.
  app.get_formatter()->enable_footer_formatting(false);
  for (const auto& [name, command] : commands()) {
    const auto description = command->describe();
    Arguments arguments(*app.add_subcommand(name, description.summary)->footer("Example: " + description.example));
    command->declare(arguments);
  }
  if (argc > 1) require_known(argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    if (world.rank() == 0) app.exit(request);
    return;
  } catch (const CLI::ParseError& error) {
    const bool in_command = argc > 1 && commands().contains(argv[1]);
    throw InputError("{}; see `hearsay {}--help`", error.what(), in_command ? base::format("{} ", argv[1]) : "");
  }

  Command& command = *commands().at(app.get_subcommands()[0]->get_name());
  if (command.describe().uses_ranks) {
    command.run(world);
  } else {
    world.set_time_limit(base::Duration::max());
    if (world.rank() == 0) command.run(dist::Group());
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

void print(std::string_view text) { std::print("{}", base::printable(text)); }

bool add_command(std::unique_ptr<Command> command) {
  const std::string name = command->describe().name;
  return commands().emplace(name, std::move(command)).second;
}

}  // namespace hearsay::cli

int main(int argc, char** argv) {
  using namespace hearsay;
  return dist::run_world([&](const dist::Group& world) { cli::dispatch(argc, argv, world); });
}
