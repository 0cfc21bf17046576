#include "run/predict.h"

#include "base/format.h"
#include "cli/command.h"
#include "cli/reading_arguments.h"

namespace hearsay::cli {
namespace {

class Predict : public Command {
 public:
  Description describe() const override {
    return {"predict", "Labels new stories with a trained model",
            "hearsay predict runs/t15 today/ --rank-by false --top 20 --explain", true};
  }

  void declare(Arguments& arguments) override {
    arguments.required("RUN", options_.run, "A finished run's folder, or its model/");
    arguments.required("STORIES", options_.input, "A corpus (.h5), or anything that `import` reads");
    arguments.optional("SETTINGS", options_.overrides, "cutoff, device, threads or timeout, as key=value");
    arguments.optional("-o,--output", options_.output, "The CSV file to write; without it, results are printed");
    arguments.flag("--explain", options_.explain, "Name the words, replies and spreaders that decided each story");
    // mpirun has an option of this name, and respells it even after the program's name.
    arguments.optional("--rank-by,--rankby", options_.rank_by,
                       "List the likeliest stories of this class first, with their text");
    arguments.optional("--top", options_.top, "List only so many of them, counting near-duplicates as one");
    arguments.optional("--format", reading_.options.format,
                       base::format("As for import: {} (default tables)", base::join(sources::format_names(), ", ")));
    reading_.declare(arguments);
    arguments.force(options_.force);
  }

  void run(const dist::Group& group) override {
    options_.reading = reading_.parsed();
    cli::print(run::predict(options_, group));
  }

 private:
  ReadingArguments reading_;
  run::PredictOptions options_;
};

const bool kAdded = add_command(std::make_unique<Predict>());

}  // namespace
}  // namespace hearsay::cli
