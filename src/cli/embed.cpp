#include "cli/run_command.h"
#include "run/run.h"

namespace hearsay::cli {
namespace {

struct Embed : RunCommand {
  Description describe() const override {
    return {"embed", "Runs MetaPath2Vec alone", "hearsay embed mglan corpus=twitter15.h5 out=runs/vectors", true};
  }
  void run(const dist::Group& group) override { cli::print(run::embed(settings(), group)); }
};

const bool kAdded = add_command(std::make_unique<Embed>());

}  // namespace
}  // namespace hearsay::cli
