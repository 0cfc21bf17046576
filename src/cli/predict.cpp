#include "run/predict.h"

#include <print>

#include "cli/command.h"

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
    arguments.required("STORIES", options_.input, "A corpus (.h5), a folder of tables, or one table of stories");
    arguments.optional("SETTINGS", options_.overrides, "cutoff, device, threads or timeout, as key=value");
    arguments.optional("-o,--output", options_.output, "The CSV file to write; without it, results are printed");
    arguments.flag("--explain", options_.explain, "Name the words, replies and spreaders that decided each story");
    // mpirun has an option of this name, and respells it even after the program's name.
    arguments.optional("--rank-by,--rankby", options_.rank_by,
                       "List the likeliest stories of this class first, with their text");
    arguments.optional("--top", options_.top, "List only so many of them");
    arguments.optional("--map", options_.map, "Tables: which of your columns is which, as for import");
    arguments.optional("--dates", options_.dates, "Tables: how to read ambiguous times, as for import");
  }

  void run(const dist::Group& group) override { std::print("{}", run::predict(options_, group)); }

 private:
  run::PredictOptions options_;
};

const bool kAdded = add_command(std::make_unique<Predict>());

}  // namespace
}  // namespace hearsay::cli
