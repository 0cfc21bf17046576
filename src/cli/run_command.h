#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "run/settings.h"

namespace hearsay::cli {

/// A subcommand that takes a config and overrides.
class RunCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.required("CONFIG", config_, "A YAML file, or a preset's name");
    arguments.optional("SETTINGS", overrides_, "Overrides, as key=value");
    arguments.force(force_);
  }

 protected:
  run::Settings settings() const {
    run::Settings loaded = run::Settings::load(config_, overrides_);
    loaded.force = force_;
    return loaded;
  }

 private:
  std::string config_;
  std::vector<std::string> overrides_;
  bool force_ = false;
};

}  // namespace hearsay::cli
