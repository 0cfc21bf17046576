#include "run/settings.h"

#include "base/format.h"
#include "cli/command.h"

namespace hearsay::cli {
namespace {

class ListSettings : public Command {
 public:
  Description describe() const override {
    return {"settings", "Lists every setting with its value and meaning", "hearsay settings mglan-weibo"};
  }

  void declare(Arguments& arguments) override {
    arguments.optional("CONFIG", config_, "A YAML file, or a preset's name; without it, the defaults");
  }

  void run(const dist::Group&) override {
    run::Settings settings = run::Settings::from(config_.empty() ? base::Document() : base::load_document(config_));
    base::Document values = settings.resolved();
    cli::print("| Key | Value | Meaning |\n|---|---|---|\n");
    for (const auto& [key, help] : settings.schema({}).help()) {
      cli::print(base::format("| `{}` | {} | {} |\n", key, base::join(values[key].items, ", "), help));
    }
  }

 private:
  std::string config_;
};

const bool kAdded = add_command(std::make_unique<ListSettings>());

}  // namespace
}  // namespace hearsay::cli
