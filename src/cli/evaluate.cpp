#include "run/evaluate.h"

#include "cli/command.h"

namespace hearsay::cli {
namespace {

class Evaluate : public Command {
 public:
  Description describe() const override {
    return {"evaluate", "Scores a trained model, by deadline or on another corpus",
            "hearsay evaluate runs/t15 --cutoffs 0,1h,8h", true};
  }

  void declare(Arguments& arguments) override {
    arguments.required("RUN", options_.run, "A finished run's folder");
    arguments.optional("SETTINGS", options_.overrides,
                       "corpus, split.merge (which of its classes is which), device, threads or timeout, as key=value");
    arguments.optional("--cutoffs", options_.cutoffs, "Deadlines, with commas between them");
    arguments.flag("--retrain", options_.retrain, "Train a model for each deadline");
    arguments.flag("--json", options_.json, "Print every score, as JSON");
    arguments.force(options_.force);
  }

  void run(const dist::Group& group) override { cli::print(run::evaluate(options_, group)); }

 private:
  run::EvaluateOptions options_;
};

const bool kAdded = add_command(std::make_unique<Evaluate>());

}  // namespace
}  // namespace hearsay::cli
