#include "run/outputs.h"

#include <cmath>

#include "base/progress.h"

namespace hearsay::run {

void log_epoch(const train::History& history, const Settings& /*settings*/, const Folder& folder) {
  const train::Epoch& last = history.epochs().back();
  base::note("epoch {}: loss {:.4f}{} ({:.1f} s)", history.size(), last.loss,
             std::isnan(last.validation_loss) ? ""
                                              : fmt::format(", validation accuracy {:.3f}, macro-F1 {:.3f}",
                                                            last.validation_accuracy, last.validation_macro_f1),
             last.seconds);
  folder.write("log.jsonl", [&] { return log_lines(history); });
}

void conclude(const Record& record, const Settings& /*settings*/, const corpus::Corpus& /*corpus*/,
              const Folder& folder) {
  folder.finish(record.json());
}

}  // namespace hearsay::run
