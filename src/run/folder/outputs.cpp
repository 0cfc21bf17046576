#include "run/folder/outputs.h"

#include <cmath>

#include "base/format.h"
#include "base/progress.h"
#include "io/output.h"
#include "report/tensorboard.h"
#include "run/folder/finished.h"

namespace hearsay::run {
namespace {

namespace fs = std::filesystem;

double seconds_since_1970(std::chrono::system_clock::time_point time) {
  return std::chrono::duration<double>(time.time_since_epoch()).count();
}

/// Times are counted from when the job wrote config.yaml. Earlier events are then the same in every call, so the file
/// only grows.
void write_epochs(const train::History& history, const Folder& folder) {
  double time = seconds_since_1970(std::chrono::file_clock::to_sys(fs::last_write_time(folder / "config.yaml")));
  std::vector<report::Event> events;
  for (const train::Epoch& epoch : history.epochs()) {
    events.push_back({time += epoch.seconds,
                      std::ssize(events) + 1,
                      {{"train/loss", epoch.loss},
                       {"train/lr", epoch.rate},
                       {"train/seconds", epoch.seconds},
                       {"validation/loss", epoch.validation_loss},
                       {"validation/accuracy", epoch.validation_accuracy},
                       {"validation/macro_f1", epoch.validation_macro_f1}}});
  }
  report::write_events(folder / "tensorboard/events.out.tfevents.1.epochs", events);
}

void write_final_scores(const eval::RunResult& result, const Folder& folder) {
  report::Event event{seconds_since_1970(std::chrono::system_clock::now()), std::ssize(result.timing.epoch_seconds)};
  for (const auto& [part, scores] : {std::pair("validation", &result.validation), {"test", &result.test}}) {
    for (const auto& metric : metrics::kHeadlines)
      event.scalars.emplace_back(base::format("final/{}_{}", part, metric.key), metric(*scores));
  }
  report::write_events(folder / "tensorboard/events.out.tfevents.2.scores", {event});
}

std::string signed_page(FinishedRun run, const corpus::Corpus& corpus) {
  return io::sign("report.html", page_of(std::move(run), corpus));
}

}  // namespace

void log_epoch(const train::History& history, const Settings& settings, const Folder& folder) {
  const train::Epoch& last = history.epochs().back();
  base::note("epoch {}: loss {:.4f}{} ({:.1f} s)", history.size(), last.loss,
             std::isnan(last.validation_loss) ? ""
                                              : base::format(", validation accuracy {:.3f}, macro-F1 {:.3f}",
                                                             last.validation_accuracy, last.validation_macro_f1),
             last.seconds);
  folder.write("log.jsonl", [&] {
    // This runs on the one rank that may write.
    if (settings.outputs.tensorboard) write_epochs(history, folder);
    std::string lines;
    for (int64_t number = 0; const train::Epoch& epoch : history.epochs())
      lines += eval::EpochResult{epoch, ++number}.json();
    return lines;
  });
}

void finish_run(eval::RunResult result, const eval::RunPredictions& predictions, const Settings& settings,
                const corpus::Corpus& corpus, const Folder& folder) {
  if (folder.is_writer()) eval::assess(predictions, result);
  if (settings.outputs.report)
    folder.write("report.html",
                 [&] { return signed_page({settings.out, settings, result, predictions.model}, corpus); });
  if (folder.is_writer() && settings.outputs.tensorboard) write_final_scores(result, folder);
  if (folder.is_writer() && fs::exists(folder / "model"))
    base::write_file(folder / "model/scores.json", eval::TrackRecord::of(result).json());
  folder.finish(std::move(result));
}

void rewrite_report(const base::Path& folder, const corpus::Corpus& corpus) {
  base::write_file(folder / "report.html", signed_page(FinishedRun::read(folder), corpus));
}

}  // namespace hearsay::run
