#include "cli/run_command.h"
#include "run/run.h"

namespace hearsay::cli {
namespace {

struct Train : RunCommand {
  Description describe() const override {
    return {"train", "Trains a model and scores it", "hearsay train mglan corpus=twitter15.h5 out=runs/t15", true};
  }
  void run(const dist::Group& group) override { cli::print(run::train(settings(), group)); }
};

const bool kAdded = add_command(std::make_unique<Train>());

}  // namespace
}  // namespace hearsay::cli
