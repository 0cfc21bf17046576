#include "run/folder.h"

#include <array>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/format.h"

namespace hearsay::run {
namespace {

namespace fs = std::filesystem;

constexpr std::array kResults{"metrics.json", "predictions.csv", "embeddings.h5", "model",      "checkpoints",
                              "folds",        "probabilities",   "baselines",     "report.html"};
constexpr std::array kBeginnings{"config.yaml", "split.csv", "log.jsonl", "prepared", "tensorboard"};

template <class Map, class Show>
void list_differences(Map stored, Map wanted, Show show, std::vector<std::string>& found) {
  for (const auto& [key, value] : stored) wanted[key];
  for (const auto& [key, value] : wanted) {
    const std::string there = show(key, stored[key]);
    const std::string here = show(key, value);
    if (there != here) found.push_back(base::format("{} is {} there and {} here", key, there, here));
  }
}

void require_same_run(const base::Path& path, const Settings& settings, const Inputs& inputs) {
  Inputs stored;
  try {
    stored = nlohmann::json::parse(base::read_file(path / "inputs.json"));
  } catch (const nlohmann::json::exception& error) {
    throw InputError("{}: is damaged: {}", (path / "inputs.json").string(), error.what());
  }
  std::vector<std::string> differences;
  const auto show_input = [](const std::string& key, const std::string& value) {
    return value.empty() ? "absent" : key == "command" ? value : "a file of checksum " + value;
  };
  list_differences(stored, inputs, show_input, differences);
  const auto show_setting = [](const std::string& key, const base::Entry& entry) {
    return is_incidental(key) ? "" : base::format("\"{}\"", base::join(entry.items, ","));
  };
  if (fs::exists(path / "config.yaml")) {
    list_differences(Settings::load(path / "config.yaml", {}).resolved(), settings.resolved(), show_setting,
                     differences);
  }
  if (differences.empty()) return;
  throw InputError("{}: holds a different run: {}. Choose another out=", path.string(), base::join(differences, "; "));
}

/// A folder without inputs.json was not begun by a run, so whatever it holds is someone's own.
void require_usable(const base::Path& path, const Settings& settings, const Inputs& inputs) {
  if (fs::exists(path / "inputs.json")) return require_same_run(path, settings, inputs);
  const auto require_absent = [&](const char* name) {
    if (!fs::exists(path / name)) return;
    throw InputError("{}: is not a run's folder, and its {} would be overwritten. Choose another out=", path.string(),
                     name);
  };
  std::ranges::for_each(kResults, require_absent);
  std::ranges::for_each(kBeginnings, require_absent);
}

bool holds_results(const base::Path& path) {
  return std::ranges::any_of(kResults,
                             [&](const char* name) { return fs::exists(path / name) && !fs::is_empty(path / name); });
}

}  // namespace

bool is_incidental(const std::string& key) {
  constexpr std::array kKeys{"out",          "threads",    "device",       "timeout",        "corpus",
                             "text.vectors", "split.file", "train.graphs", "train.bucket_kb"};
  return key.starts_with("checkpoint.") || std::ranges::count(kKeys, key) > 0;
}

std::map<std::string, std::string> input_files(const Settings& settings) {
  std::map<std::string, std::string> files{
      {"corpus", settings.corpus}, {"text.vectors", settings.model.text.vectors}, {"split.file", settings.split.file}};
  std::erase_if(files, [](const auto& file) { return file.second.empty(); });
  return files;
}

Inputs identify_inputs(const std::string& command, const Settings& settings, const dist::Group& group) {
  Inputs inputs = input_files(settings);
  for (auto& input : inputs) input.second = group.from_first([&] { return base::checksum(input.second); });
  inputs["command"] = command;
  return inputs;
}

Folder::Folder(const Settings& settings, const Inputs& inputs, dist::Group group)
    : path_(settings.out), group_(std::move(group)) {
  if (group_.rank() == 0) {
    std::error_code problem;
    fs::create_directories(path_, problem);
    if (problem) throw InputError("{}: cannot make the run's folder: {}", path_.string(), problem.message());
    // A finished run is only read, so it needs no claim.
    if (!fs::exists(path_ / "metrics.json")) claim_ = &own_claim_.emplace(path_);
    require_usable(path_, settings, inputs);
  }
  begin(settings, inputs);
}

Folder::Folder(const Settings& settings, const Inputs& inputs, dist::Group group, const checkpoint::Claim* claim)
    : path_(settings.out), group_(std::move(group)), claim_(claim) {
  begin(settings, inputs);
}

void Folder::begin(const Settings& settings, const Inputs& inputs) {
  finished_ = group_.max(group_.rank() == 0 && fs::exists(path_ / "metrics.json") ? 1 : 0) > 0;
  if (group_.rank() == 0 && !finished_) {
    // What applies a model checks its inputs against these.
    if ((own_claim_ || settings.outputs.model) && !fs::exists(path_ / "inputs.json"))
      base::write_file(path_ / "inputs.json", nlohmann::json(inputs).dump(2) + "\n");
    base::write_file(path_ / "config.yaml", base::to_yaml(settings.resolved()));
  }
}

void Folder::verify_claim() const {
  if (claim_ != nullptr) claim_->verify();
  group_.barrier();
}

void Folder::attempt(const std::function<void()>& work) {
  try {
    group_.together(work);
  } catch (const Error&) {
    if (own_claim_ && own_claim_->is_held() && !holds_results(path_)) {
      std::error_code ignored;
      for (const char* name : kResults) fs::remove(path_ / name, ignored);
      for (const char* name : kBeginnings) fs::remove_all(path_ / name, ignored);
      fs::remove(path_ / "inputs.json", ignored);
      claim_ = nullptr;
      own_claim_.reset();
      fs::remove(path_, ignored);
    }
    throw;
  }
}

void Folder::write(const std::string& name, const std::function<std::string()>& contents) const {
  verify_claim();
  if (group_.rank() == 0) base::write_file(path_ / name, contents());
}

void Folder::finish(const std::string& metrics) const {
  write("metrics.json", [&] { return metrics; });
  // Other ranks on a network file system may keep a removed file in sight for a moment.
  std::error_code ignored;
  if (group_.rank() == 0) fs::remove_all(path_ / "prepared", ignored);
}

}  // namespace hearsay::run
