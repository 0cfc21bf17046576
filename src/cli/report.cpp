#include <ranges>

#include "io/output.h"
#include "base/text.h"
#include "cli/command.h"
#include "run/compare.h"
#include "run/folder.h"
#include "run/integrity.h"
#include "run/page.h"
#include "sweep/page.h"
#include "sweep/results.h"

namespace hearsay::cli {
namespace {

namespace fs = std::filesystem;

class Report : public Command {
 public:
  Description describe() const override {
    return {"report", "Compares runs, or shows a run or a sweep",
            "hearsay report runs/glan-* runs/mglan-* mine=predictions.csv -o comparison.html"};
  }

  void declare(Arguments& arguments) override {
    arguments.required("RUN", arguments_,
                       "A run's or a sweep's folder, or another tool's predictions; NAME=PATH names it");
    arguments.optional("-o,--output", output_, "A .html, .md, .csv or .tex file to write");
    arguments.optional("--corpus", corpus_, "Where the runs' corpus is, if it has moved");
    arguments.flag("--unpaired", unpaired_, "List runs whose test stories differ, with no paired test");
    arguments.force(force_);
  }

  void run(const dist::Group&) override {
    std::vector<run::Source> sources;
    std::ranges::transform(arguments_, std::back_inserter(sources), run::Source::of);
    if (!output_.empty()) require_usable_output(sources);
    if (!corpus_.empty()) base::require_file(corpus_);

    const base::Path first = sources[0].path;
    if (sources.size() == 1 && sweep::is_sweep_folder(first)) {
      show(sweep::leaderboard(first), [&] { return sweep::page(first); });
    } else if (sources.size() == 1 && fs::is_directory(first) && format() == ".html") {
      const auto finished = run::Finished::read(first);
      cli::print(report::summary(finished.metrics));
      save(run::page_of(finished, finished.find_corpus(corpus_)));
    } else {
      for (const run::Source& source : sources) {
        if (!sweep::is_sweep_folder(source.path)) continue;
        throw InputError("{}: is a sweep; name it alone, or name folders in its trials/", source.path);
      }
      const report::Comparison comparison = run::compare(sources, !unpaired_, corpus_);
      show(comparison, [&] { return comparison.html(); });
    }
  }

 private:
  std::string format() const { return base::lower(base::Path(output_).extension().string()); }

  template <class Tables>
  void show(const Tables& tables, const std::function<std::string()>& page) const {
    cli::print(tables.markdown());
    if (output_.empty()) return;
    save(format() == ".html"  ? page()
         : format() == ".md"  ? tables.markdown()
         : format() == ".csv" ? tables.csv()
                              : tables.latex());
  }

  void save(const std::string& contents) const {
    base::write_file(output_, format() == ".csv" ? contents : io::sign(output_, contents));
    cli::print("\nreport: " + output_ + "\n");
  }

  void require_usable_output(const std::vector<run::Source>& sources) const {
    const std::string extension = format();
    if (extension != ".html" && extension != ".md" && extension != ".csv" && extension != ".tex") {
      throw InputError("{}: the name must end in .html, .md, .csv or .tex", output_);
    }
    std::vector<base::Path> inputs{corpus_};
    for (const run::Source& source : sources) {
      inputs.emplace_back(source.path);
      if (!fs::exists(base::Path(source.path) / "config.yaml")) continue;
      run::require_intact(source.path, "config.yaml");
      const auto settings = run::Settings::load(base::Path(source.path) / "config.yaml", {});
      inputs.append_range(run::input_files(settings) | std::views::values);
    }
    // The page in a run's or a sweep's folder is that folder's, and may be made again only of it alone.
    const base::Path folder = fs::absolute(output_).parent_path();
    const bool is_folders_page = base::Path(output_).filename() == "report.html" &&
                                 (fs::exists(folder / "metrics.json") || sweep::is_sweep_folder(folder));
    const bool remakes_it = is_folders_page && sources.size() == 1 && fs::equivalent(sources[0].path, folder);
    if (remakes_it) std::erase(inputs, sources[0].path);
    io::OutputGuard("report", std::move(inputs), force_).require_replaceable(output_, [&](const base::Path& file) {
      if (is_folders_page) return remakes_it && run::is_own_page(file);
      if (extension != ".csv") return io::is_signed(file);
      const std::string header = io::first_line_of(file);
      return report::Comparison::is_csv_header(header) || sweep::is_report_header(header);
    });
  }

  std::vector<std::string> arguments_;
  std::string output_;
  std::string corpus_;
  bool unpaired_ = false;
  bool force_ = false;
};

const bool kAdded = add_command(std::make_unique<Report>());

}  // namespace
}  // namespace hearsay::cli
