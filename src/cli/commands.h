#pragma once

#include <any>
#include <deque>
#include <functional>
#include <string>

#include "dist/group.h"

namespace CLI {
class App;
}

namespace hearsay::sources {
struct ImportOptions;
}

namespace hearsay::cli {

/// Declares a subcommand's arguments. It keeps CLI11, which is slow to compile, in one file.
/// A name without dashes is positional. T is std::string, int64_t, double or std::vector<std::string>.
class Arguments {
 public:
  explicit Arguments(CLI::App& app) : app_(app) {}

  /// A variable for the parser to fill, which lives until the command has run.
  template <class T>
  T& variable() {
    return variables_.emplace_back().emplace<T>();
  }
  template <class T>
  void required(const std::string& name, T& value, const std::string& help);
  template <class T>
  void optional(const std::string& name, T& value, const std::string& help);
  void flag(const std::string& name, bool& value, const std::string& help);
  void force(bool& value) { flag("--force", value, kForceHelp); }

  // These make a variable of their own, and return it.
  const std::string& required(const std::string& name, const std::string& help);
  const bool& flag(const std::string& name, const std::string& help);
  const bool& force() { return flag("--force", kForceHelp); }

 private:
  static constexpr const char* kForceHelp = "Replace files that this command did not write; never its inputs";

  CLI::App& app_;
  std::deque<std::any> variables_;
};

/// What a subcommand does once its arguments have been parsed.
using Action = std::function<void(const dist::Group&)>;

// Each subcommand declares its arguments and returns its action. main.cpp has the table of their names.
Action fetch_command(Arguments& arguments);
Action import_command(Arguments& arguments);
Action inspect_command(Arguments& arguments);
Action synth_command(Arguments& arguments);
Action train_command(Arguments& arguments);
Action embed_command(Arguments& arguments);
Action evaluate_command(Arguments& arguments);
Action predict_command(Arguments& arguments);
Action sweep_command(Arguments& arguments);
Action settings_command(Arguments& arguments);
Action report_command(Arguments& arguments);
Action doctor_command(Arguments& arguments);

/// Declares the options that say how to read a data set, which `import` and `predict` share. Call the function that
/// it returns after parsing, to complete `options`.
std::function<void()> declare_reading(Arguments& arguments, sources::ImportOptions& options);

/// Writes to stdout. Control codes in the users' text are escaped, so that no terminal obeys them.
void print(std::string_view text);

/// Lets the library use the whole process: its signals, its allocator, its floating-point mode and its exit.
/// Every main() calls this first.
void configure_process();

}  // namespace hearsay::cli
