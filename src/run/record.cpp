#include "run/record.h"

#include <nlohmann/json.hpp>

#include "base/built_in.h"
#include "base/error.h"
#include "base/system.h"
#include "base/tensors.h"

namespace hearsay::run {
namespace {

using Json = nlohmann::ordered_json;
using corpus::Part;

// NaN, an undefined score, is written as null.
Json describe(const Predictions& predictions, Part part) {
  const metrics::Scores scores = predictions.score(part);
  Json described{{"accuracy", scores.accuracy},
                 {"macro_f1", scores.macro_f1},
                 {"auc", scores.auc},
                 {"loss", scores.loss},
                 {"count", scores.count}};
  for (size_t c = 0; c < scores.classes.size(); ++c) {
    const metrics::ClassScores& own = scores.classes[c];
    described["classes"][predictions.classes[c]] = {
        {"precision", own.precision}, {"recall", own.recall}, {"f1", own.f1}, {"auc", own.auc}, {"count", own.count}};
  }
  described["confusion"] = scores.confusion;
  return described;
}

Json describe(const Predictions& predictions) {
  return {{"validation", describe(predictions, Part::kValidation)}, {"test", describe(predictions, Part::kTest)}};
}

Json timing_of(const Record& record) {
  const dist::Group& group = record.resources.group;
  const auto mean = [&](double value) {
    const at::Tensor sum = base::to_tensor(std::vector{value});
    group.all_reduce(sum);
    return sum.item<double>() / group.size();
  };
  Json timing{{"device", record.resources.device.str()},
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

std::string figure(const Json& value) { return value.is_number() ? fmt::format("{:.3f}", value.get<double>()) : "n/a"; }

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

std::string Record::json() const {
  Json all = predictions != nullptr ? describe(*predictions) : Json::object();
  for (const Predictions& fold : folds) all["folds"].push_back(describe(fold));
  for (const auto& [name, answers] : baselines) all["baselines"][name] = describe(answers);
  if (history != nullptr) all["best_epoch"] = history->best() + 1;
  all["timing"] = timing_of(*this);
  all["version"] = base::version();
  all["commit"] = base::commit();
  all["corpus_checksum"] = inputs.at("corpus");
  return all.dump(2) + "\n";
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
  try {
    const Json all = Json::parse(base::read_file(folder / "metrics.json"));
    std::string text;
    for (const char* part : {"validation", "test"}) {
      if (!all.contains(part) || all[part].at("count") == 0) continue;
      text += fmt::format("{:<10}  accuracy {}  macro-F1 {}  AUC {}  ({} stories)\n", part,
                          figure(all[part].at("accuracy")), figure(all[part].at("macro_f1")),
                          figure(all[part].at("auc")), all[part]["count"].dump());
    }
    if (!all.contains("test")) {
      const Json& timing = all.at("timing");
      text +=
          fmt::format("{} walk steps in {} s\n", timing.at("walk_steps").dump(), figure(timing.at("embed_seconds")));
    }
    return text + fmt::format("results: {}\n", folder.string());
  } catch (const Json::exception& error) {
    throw InputError("{}: is damaged: {}", (folder / "metrics.json").string(), error.what());
  }
}

}  // namespace hearsay::run
