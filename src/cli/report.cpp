#include <fmt/format.h>

#include "base/text.h"
#include "cli/command.h"
#include "run/compare.h"
#include "run/page.h"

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
    const std::string extension = base::lower(base::Path(output_).extension().string());
    if (!output_.empty()) require_usable_output(sources, extension);
    if (!corpus_.empty()) base::require_file(corpus_);

    if (extension == ".html" && sources.size() == 1 && fs::is_directory(sources[0].path)) {
      const auto finished = run::Finished::read(sources[0].path);
      base::write_file(output_, run::page_of(finished, finished.find_corpus(corpus_)));
      return fmt::print("{}report: {}\n", report::summary(finished.metrics), output_);
    }
    const report::Comparison comparison = run::compare(sources, !unpaired_, corpus_);
    fmt::print("{}", comparison.markdown());
    if (output_.empty()) return;
    base::write_file(output_, extension == ".html"  ? comparison.html()
                              : extension == ".md"  ? comparison.markdown()
                              : extension == ".csv" ? comparison.csv()
                                                    : comparison.latex());
    fmt::print("\nreport: {}\n", output_);
  }

 private:
  void require_usable_output(const std::vector<run::Source>& sources, const std::string& extension) const {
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
