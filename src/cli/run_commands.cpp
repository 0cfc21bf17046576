#include "base/progress.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/diagnosis.h"
#include "report/summary.h"
#include "run/run.h"
#include "sweep/sweep.h"

namespace hearsay::cli {
namespace {

/// `train` and `embed` take the same arguments, and both leave a run's folder.
Action run_command(Arguments& arguments, decltype(&run::train) pipeline) {
  const auto& config = arguments.required("CONFIG", "A YAML file, or a preset's name");
  auto& overrides = arguments.variable<std::vector<std::string>>();
  arguments.optional("SETTINGS", overrides, "Overrides, as key=value");
  const bool& force = arguments.force();
  return [&, pipeline](const dist::Group& group) {
    run::Settings settings = run::Settings::load(config, overrides);
    settings.force = force;
    const eval::RunResult result = pipeline(settings, group);
    if (group.rank() != 0) return;
    print(base::format("{}results: {}\n", report::summary(result), settings.out));
    const base::Path page = base::Path(settings.out) / "report.html";
    if (std::filesystem::exists(page)) print(base::format("report: {}\n", page.string()));
  };
}

void print_predictions(const run::PredictResult& result, const run::PredictOptions& options) {
  const report::Listing& listing = result.listing;
  const std::string summary = listing.tally() + report::summary(result.track_record);
  if (options.output.empty()) {
    base::note("{}", base::trim(summary));
    print(options.rank_by.empty() ? listing.csv() : listing.reading_list());
  } else {
    print(base::format("{}{}results: {}\n", options.top > 0 ? listing.reading_list() : "", summary, options.output));
  }
}

}  // namespace

Action train_command(Arguments& arguments) { return run_command(arguments, run::train); }

Action embed_command(Arguments& arguments) { return run_command(arguments, run::embed); }

Action evaluate_command(Arguments& arguments) {
  auto& options = arguments.variable<run::EvaluateOptions>();
  arguments.required("RUN", options.run, "A finished run's folder");
  arguments.optional("SETTINGS", options.overrides,
                     "corpus, split.merge (which of its classes is which), device, threads or timeout, as key=value");
  arguments.optional("--cutoffs", options.cutoffs, "Deadlines, with commas between them");
  arguments.flag("--retrain", options.retrain, "Train a model for each deadline");
  const bool& json = arguments.flag("--json", "Print every score, as JSON");
  arguments.force(options.force);
  return [&](const dist::Group& group) {
    const eval::DetectionCurve curve = run::evaluate(options, group);
    if (group.rank() == 0) print(json ? curve.json() : report::summary(curve));
  };
}

Action predict_command(Arguments& arguments) {
  auto& options = arguments.variable<run::PredictOptions>();
  options.reading.format = "tables";
  arguments.required("RUN", options.run, "A finished run's folder, or its model/");
  arguments.required("STORIES", options.input, "A corpus (.h5), or anything that `import` reads");
  arguments.optional("SETTINGS", options.overrides, "cutoff, device, threads or timeout, as key=value");
  arguments.optional("-o,--output", options.output, "The CSV file to write; without it, results are printed");
  arguments.flag("--explain", options.explain, "Name the words, replies and spreaders that decided each story");
  // mpirun has an option --rank-by too, and rewrites it as --rankby even after the program's name.
  arguments.optional("--rank-by,--rankby", options.rank_by,
                     "List the likeliest stories of this class first, with their text");
  arguments.optional("--top", options.top, "List only so many of them, counting near-duplicates as one");
  arguments.optional("--format", options.reading.format,
                     base::format("As for import: {} (default tables)", base::join(sources::format_names(), ", ")));
  const auto complete_options = declare_reading(arguments, options.reading);
  arguments.force(options.force);
  return [&, complete_options](const dist::Group& group) {
    complete_options();
    const run::PredictResult result = run::predict(options, group);
    if (group.rank() == 0) print_predictions(result, options);
  };
}

Action sweep_command(Arguments& arguments) {
  const auto& name = arguments.required("GRID", "A YAML file, or a built-in grid's name");
  auto& overrides = arguments.variable<std::vector<std::string>>();
  arguments.optional("SETTINGS", overrides, "Overrides, as key=value, sweep.key=value or grid.key=[a,b]");
  const bool& dry_run = arguments.flag("--dry-run", "Lists the trials and what they will share, and runs none");
  const bool& retry = arguments.flag("--retry", "Runs failed trials again");
  const bool& force = arguments.force();
  return [&](const dist::Group& group) {
    const sweep::Grid grid = sweep::Grid::load(name, overrides);
    print(dry_run ? sweep::list_trials(grid, group) : sweep::run_grid(grid, retry, force, group));
  };
}

Action settings_command(Arguments& arguments) {
  auto& config = arguments.variable<std::string>();
  arguments.optional("CONFIG", config, "A YAML file, or a preset's name; without it, the defaults");
  return [&](const dist::Group&) {
    run::Settings settings = run::Settings::from(config.empty() ? base::Document() : base::load_document(config));
    base::Document values = settings.resolved();
    print("| Key | Value | Meaning |\n|---|---|---|\n");
    for (const auto& [key, help] : settings.schema({}).help())
      print(base::format("| `{}` | {} | {} |\n", key, base::join(values[key].items, ", "), help));
  };
}

Action doctor_command(Arguments& arguments) {
  const bool& json = arguments.flag("--json", "Print JSON");
  return [&](const dist::Group& group) {
    const Diagnosis diagnosis = diagnose(group);
    if (group.rank() == 0) print(json ? diagnosis.json() : diagnosis.text());
    if (!diagnosis.all_reduce.correct) throw Error("the all-reduce gave a wrong sum");
    if (!diagnosis.kernels_agree()) throw Error("the GPU and CPU kernels disagree");
  };
}

}  // namespace hearsay::cli
