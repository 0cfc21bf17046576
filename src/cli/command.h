#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "dist/group.h"

namespace CLI {
class App;
}

namespace hearsay::cli {

/// Declares a subcommand's arguments. It keeps CLI11, which is slow to compile, in one file.
/// A name without dashes is positional. T is std::string, int64_t, double or std::vector<std::string>.
class Arguments {
 public:
  explicit Arguments(CLI::App& app) : app_(app) {}

  template <class T>
  void required(const std::string& name, T& value, const std::string& help);
  template <class T>
  void optional(const std::string& name, T& value, const std::string& help);
  void flag(const std::string& name, bool& value, const std::string& help);
  void force(bool& value) { flag("--force", value, "Replace files that this command did not write; never its inputs"); }

 private:
  CLI::App& app_;
};

class Command {
 public:
  struct Description {
    std::string name;
    std::string summary;
    std::string example;
    /// Otherwise rank 0 runs it alone.
    bool uses_ranks = false;
  };

  virtual ~Command() = default;
  virtual Description describe() const = 0;
  virtual void declare(Arguments& arguments) = 0;
  virtual void run(const dist::Group& group) = 0;
};

/// To stdout. Control codes in the users' text are escaped, so that no terminal obeys them.
void print(std::string_view text);

/// Each subcommand's file calls this once, as the program starts.
bool add_command(std::unique_ptr<Command> command);

}  // namespace hearsay::cli
