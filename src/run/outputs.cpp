#include "run/outputs.h"

#include <cmath>

#include "base/format.h"
#include "io/json_file.h"
#include "io/output.h"
#include "base/progress.h"
#include "report/results.h"
#include "report/tensorboard.h"
#include "run/page.h"

namespace hearsay::run {
namespace {

namespace fs = std::filesystem;

double seconds_since_1970(std::chrono::system_clock::time_point time) {
  return std::chrono::duration<double>(time.time_since_epoch()).count();
}

/// Times count from when the job began the run, so each call repeats the last one's events and adds to them.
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

void write_final_scores(const report::Json& metrics, int64_t epochs, const Folder& folder) {
  report::Event event{seconds_since_1970(std::chrono::system_clock::now()), epochs};
  for (const char* part : {"validation", "test"}) {
    for (const char* key : {"accuracy", "macro_f1", "auc", "average_precision"}) {
      event.scalars.emplace_back(base::format("final/{}_{}", part, key), report::number_at(metrics, {part, key}));
    }
  }
  report::write_events(folder / "tensorboard/events.out.tfevents.2.scores", {event});
}

std::string signed_page(Finished run, const corpus::Corpus& corpus) {
  return io::sign("report.html", page_of(std::move(run), corpus));
}

/// What report::track_record() reads, so that a model takes it along when it is copied.
report::Json main_scores(const report::Json& metrics) {
  const auto test_of = [](const report::Json& scores) {
    report::Json test;
    for (const char* key : {"count", "accuracy", "macro_f1"}) test[key] = scores.at("test").at(key);
    return report::Json{{"test", test}};
  };
  report::Json kept = test_of(metrics);
  for (const auto& [name, baseline] : metrics.at("baselines").items()) kept["baselines"][name] = test_of(baseline);
  kept["protocol"] = metrics.at("protocol");
  return kept;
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
    return log_lines(history);
  });
}

void conclude(const Record& record, const Settings& settings, const corpus::Corpus& corpus, const Folder& folder) {
  const report::Json metrics = record.json();
  if (settings.outputs.report) {
    folder.write("report.html",
                 [&] { return signed_page({settings.out, settings, metrics, *record.predictions}, corpus); });
  }
  if (record.resources.group.rank() == 0) {
    if (settings.outputs.tensorboard)
      write_final_scores(metrics, record.history != nullptr ? record.history->size() : 0, folder);
    if (fs::exists(folder / "model"))
      base::write_file(folder / "model/scores.json", io::with_checksum(main_scores(metrics)));
  }
  folder.finish(metrics);
}

void rewrite_report(const base::Path& folder, const corpus::Corpus& corpus) {
  base::write_file(folder / "report.html", signed_page(Finished::read(folder), corpus));
}

}  // namespace hearsay::run
