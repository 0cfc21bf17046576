#include "run/record.h"

#include <nlohmann/json.hpp>

#include "base/built_in.h"
#include "base/format.h"
#include "base/system.h"
#include "base/tensors.h"
#include "base/vectors.h"
#include "report/results.h"
#include "run/finished.h"
#include "run/software.h"

namespace hearsay::run {
namespace {

using Json = nlohmann::ordered_json;

Json timing_of(const Record& record) {
  const dist::Group& group = record.resources.group;
  const auto mean = [&](double value) {
    const at::Tensor sum = base::to_tensor(std::vector{value});
    group.all_reduce(sum);
    return sum.item<double>() / group.size();
  };
  Json timing{{"device", record.resources.device.str()},
              {"vector_target", base::vector_target()},
              {"ranks", group.size()},
              {"threads", record.resources.threads},
              {"total_seconds", record.clock.seconds()},
              {"prepare_seconds", record.prepare_seconds},
              {"fit_seconds", mean(record.fit_seconds)},
              {"communication_seconds", mean(record.traffic.transfer_seconds)},
              {"waiting_seconds", mean(record.traffic.waiting_seconds)},
              {"messages", mean(record.traffic.messages)},
              {"message_bytes", mean(record.traffic.bytes)},
              {"peak_memory_bytes", group.max(base::peak_memory())}};
  if (record.embedding != nullptr) {
    timing["embed_seconds"] = record.embedding->seconds;
    timing["walk_steps"] = record.embedding->walk_steps;
  }
  if (record.history != nullptr) {
    for (const train::Epoch& epoch : record.history->epochs()) timing["epoch_seconds"].push_back(epoch.seconds);
  }
  return timing;
}

}  // namespace

void Record::measure(const std::function<void()>& fit) {
  prepare_seconds = clock.seconds();
  const dist::Traffic before = resources.group.traffic();
  fit();
  fit_seconds = clock.seconds() - prepare_seconds;
  const dist::Traffic& after = resources.group.traffic();
  traffic = {after.messages - before.messages, after.bytes - before.bytes,
             after.waiting_seconds - before.waiting_seconds, after.transfer_seconds - before.transfer_seconds};
}

Json Record::json() const {
  const Json timing = timing_of(*this);
  if (resources.group.rank() != 0) return {};
  Json all = predictions != nullptr ? assess(*predictions, folds, baselines) : Json::object();
  if (!protocol.is_null()) all["protocol"] = protocol;
  if (!tuned.empty()) all["final_fit"] = tuned;
  if (history != nullptr && folds.empty()) all["best_epoch"] = history->best() + 1;
  all["timing"] = timing;
  all["version"] = base::version();
  all["commit"] = base::commit();
  all["software"] = software_json();
  all["corpus_checksum"] = inputs.at("corpus");
  return all;
}

std::string log_lines(const train::History& history) {
  std::string lines;
  int64_t number = 0;
  for (const train::Epoch& epoch : history.epochs()) {
    const Json validation{{"loss", epoch.validation_loss},
                          {"accuracy", epoch.validation_accuracy},
                          {"macro_f1", epoch.validation_macro_f1}};
    lines += Json{{"epoch", ++number},
                  {"lr", epoch.rate},
                  {"loss", epoch.loss},
                  {"seconds", epoch.seconds},
                  {"validation", validation}}
                 .dump() +
             "\n";
  }
  return lines;
}

std::string summarise(const base::Path& folder) {
  return reading(folder / "metrics.json", [&] {
    const Json all = read_json(folder / "metrics.json");
    const Json& timing = all.at("timing");
    std::string text = all.contains("test")
                           ? report::summary(all)
                           : base::format("{} walk steps in {:.3f} s\n", timing.at("walk_steps").dump(),
                                          timing.at("embed_seconds").get<double>());
    text += base::format("results: {}\n", folder.string());
    const base::Path page = folder / "report.html";
    return std::filesystem::exists(page) ? text + base::format("report: {}\n", page.string()) : text;
  });
}

}  // namespace hearsay::run
