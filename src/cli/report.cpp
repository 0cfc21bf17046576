
#include <print>

#include "base/text.h"
#include "cli/command.h"
#include "run/compare.h"
#include "run/page.h"
#include "sweep/page.h"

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
      std::print("{}", report::summary(finished.metrics));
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
    std::print("{}", tables.markdown());
    if (output_.empty()) return;
    save(format() == ".html"  ? page()
         : format() == ".md"  ? tables.markdown()
         : format() == ".csv" ? tables.csv()
                              : tables.latex());
  }

  void save(const std::string& contents) const {
    base::write_file(output_, contents);
    std::print("\nreport: {}\n", output_);
  }

  void require_usable_output(const std::vector<run::Source>& sources) const {
    const std::string extension = format();
    if (extension != ".html" && extension != ".md" && extension != ".csv" && extension != ".tex") {
      throw InputError("{}: the name must end in .html, .md, .csv or .tex", output_);
    }
    for (const run::Source& source : sources) {
      const base::Path path = source.path;
      for (const base::Path& input : {path, path / "predictions.csv", path / "split.csv", path / "leaderboard.csv"}) {
        std::error_code absent;
        if (fs::equivalent(input, output_, absent))
          throw InputError("{}: holds results; choose another name for the report", output_);
      }
    }
  }

  std::vector<std::string> arguments_;
  std::string output_;
  std::string corpus_;
  bool unpaired_ = false;
};

const bool kAdded = add_command(std::make_unique<Report>());

}  // namespace
}  // namespace hearsay::cli
