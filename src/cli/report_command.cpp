#include <ranges>

#include "base/text.h"
#include "cli/commands.h"
#include "io/output.h"
#include "report/pages.h"
#include "report/summary.h"
#include "run/compare.h"
#include "run/folder/finished.h"
#include "run/folder/folder.h"
#include "sweep/results.h"

namespace hearsay::cli {
namespace {

namespace fs = std::filesystem;

struct ReportOptions {
  std::vector<std::string> sources;
  std::string output;
  std::string corpus;
  bool unpaired = false;
  bool force = false;

  std::string extension() const { return base::lower(base::Path(output).extension().string()); }
};

void require_usable_output(const ReportOptions& options, const std::vector<run::Source>& sources) {
  const base::Path output = options.output;
  const std::string extension = options.extension();
  if (extension != ".html" && extension != ".md" && extension != ".csv" && extension != ".tex")
    throw InputError("{}: the name must end in .html, .md, .csv or .tex", options.output);
  std::vector<base::Path> inputs{options.corpus};
  for (const run::Source& source : sources) {
    inputs.emplace_back(source.path);
    if (!fs::exists(base::Path(source.path) / "config.yaml")) continue;
    run::require_intact(source.path, "config.yaml");
    const auto settings = run::Settings::load(base::Path(source.path) / "config.yaml", {});
    inputs.append_range(run::input_files(settings) | std::views::values);
  }
  // The report.html of a run or a sweep may be replaced only by a new report on that same folder.
  const base::Path folder = fs::absolute(output).parent_path();
  const bool is_folders_page =
      output.filename() == "report.html" && (fs::exists(folder / "metrics.json") || sweep::is_sweep_folder(folder));
  const bool remakes_it = is_folders_page && sources.size() == 1 && fs::equivalent(sources[0].path, folder);
  if (remakes_it) std::erase(inputs, sources[0].path);
  io::OutputGuard("report", std::move(inputs), options.force).require_replaceable(output, [&](const base::Path& file) {
    if (is_folders_page) return remakes_it && run::is_own_page(file);
    if (extension != ".csv") return io::is_signed(file);
    const std::string header = io::first_line_of(file);
    return report::is_comparison_header(header) || sweep::is_report_header(header);
  });
}

void save(const ReportOptions& options, const std::string& contents) {
  base::write_file(options.output, options.extension() == ".csv" ? contents : io::sign(options.output, contents));
  print("\nreport: " + options.output + "\n");
}

/// Prints the tables, and saves them in the output's format. A CSV file holds only `csv_table`.
void show(const ReportOptions& options, const std::vector<report::Table>& tables, const report::Table& csv_table,
          const std::function<std::string()>& page) {
  const auto all_as = [&](auto format) { return base::join(tables | std::views::transform(format), "\n"); };
  print(all_as(&report::Table::markdown));
  if (options.output.empty()) return;
  const std::string extension = options.extension();
  save(options, extension == ".html"  ? page()
                : extension == ".csv" ? csv_table.csv()
                                      : all_as(extension == ".md" ? &report::Table::markdown : &report::Table::latex));
}

void make_report(const ReportOptions& options) {
  const auto sources = options.sources | std::views::transform(run::Source::of) | std::ranges::to<std::vector>();
  if (!options.output.empty()) require_usable_output(options, sources);
  if (!options.corpus.empty()) base::require_file(options.corpus);

  const base::Path first = sources[0].path;
  if (sources.size() == 1 && sweep::is_sweep_folder(first)) {
    const auto outline = sweep::Outline::read(first);
    const auto standings = sweep::rank_candidates(first, outline);
    const report::Table table = sweep::leaderboard(outline, standings);
    show(options, {table}, table, [&] { return sweep::page(outline, standings); });
  } else if (sources.size() == 1 && fs::is_directory(first) && options.extension() == ".html") {
    const auto finished = run::FinishedRun::read(first);
    print(report::summary(finished.result));
    save(options, run::page_of(finished, finished.find_corpus(options.corpus)));
  } else {
    for (const run::Source& source : sources) {
      if (sweep::is_sweep_folder(source.path))
        throw InputError("{}: is a sweep; name it alone, or name folders in its trials/", source.path);
    }
    const eval::Comparison comparison = run::compare(sources, !options.unpaired, options.corpus);
    show(options, report::comparison_tables(comparison), report::comparison_csv_table(comparison),
         [&] { return report::comparison_page(comparison); });
  }
}

}  // namespace

Action report_command(Arguments& arguments) {
  auto& options = arguments.variable<ReportOptions>();
  arguments.required("RUN", options.sources,
                     "A run's or a sweep's folder, or another tool's predictions; NAME=PATH names it");
  arguments.optional("-o,--output", options.output, "A .html, .md, .csv or .tex file to write");
  arguments.optional("--corpus", options.corpus, "Where the runs' corpus is, if it has moved");
  arguments.flag("--unpaired", options.unpaired, "List runs whose test stories differ, with no paired test");
  arguments.force(options.force);
  return [&](const dist::Group&) { make_report(options); };
}

}  // namespace hearsay::cli
