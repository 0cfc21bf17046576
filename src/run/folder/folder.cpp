#include "run/folder/folder.h"

#include <array>
#include <ranges>

#include "base/error.h"
#include "base/format.h"
#include "base/text.h"
#include "io/json_file.h"
#include "io/output.h"

namespace hearsay::run {
namespace {

namespace fs = std::filesystem;

constexpr std::array kResults{"metrics.json", "predictions.csv", "embeddings.h5", "model",      "checkpoints",
                              "folds",        "probabilities",   "baselines",     "report.html"};
constexpr std::array kBeginnings{"config.yaml", "split.csv", "log.jsonl", "prepared", "tensorboard"};
constexpr std::array kOthers{"inputs.json", "deadlines.json", "deadlines"};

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
  for (const char* name : {"inputs.json", "config.yaml"}) require_intact(path, name);
  const auto stored = io::read_json_as<Inputs>(path / "inputs.json");
  std::vector<std::string> differences;
  const auto show_input = [](const std::string& key, const std::string& value) {
    return value.empty() ? "absent" : key == "command" ? value : "a file of checksum " + value;
  };
  list_differences(stored, inputs, show_input, differences);
  const auto show_setting = [](const std::string&, const base::Setting& setting) {
    return setting.is_incidental ? "" : base::format("\"{}\"", base::join(setting.entry.items, ","));
  };
  if (fs::exists(path / "config.yaml")) {
    list_differences(Settings::load(path / "config.yaml", {}).described(), settings.described(), show_setting,
                     differences);
  }
  if (differences.empty()) return;
  throw InputError("{}: holds a different run: {}. Choose another out=, or pass --force to replace it", path.string(),
                   base::join(differences, "; "));
}

/// The files and folders that a run would write or remove.
std::vector<base::Path> entries_of_run(const base::Path& folder) {
  std::vector<base::Path> entries = checkpoint::files_named_like_claims(folder);
  for (const auto names : {std::span<const char* const>(kResults), {kBeginnings}, {kOthers}}) {
    for (const char* name : names) entries.push_back(folder / name);
  }
  return entries;
}

/// Only a run writes an inputs.json that names its command.
bool is_begun(const base::Path& folder) {
  return fs::is_regular_file(folder / "inputs.json") &&
         base::read_file(folder / "inputs.json").contains("\"command\":");
}

bool is_own_predictions(const base::Path& file) {
  const std::string header = io::first_line_of(file);
  const std::string_view last = std::string_view(header).substr(header.rfind(',') + 1);
  return header.starts_with("id,split,label,predicted,") && (last.starts_with("p_") || last.ends_with('"'));
}

void require_usable(const base::Path& path, const Settings& settings, const Inputs& inputs) {
  auto files = input_files(settings) | std::views::values | std::ranges::to<std::vector<base::Path>>();
  if (is_begun(path)) {
    try {
      require_same_run(path, settings, inputs);
      if (fs::exists(path / "metrics.json")) return;
      const io::OutputGuard guard(inputs.at("command"), files, settings.force);
      guard.require_replaceable(path / "predictions.csv", is_own_predictions);
      guard.require_replaceable(path / "report.html", is_own_page);
      return;
    } catch (const InputError&) {
      if (!settings.force) throw;
    }
  }
  // The folder is about to be cleared, so the config file now needs protection like any other input.
  files.emplace_back(settings.config);
  const io::OutputGuard guard(inputs.at("command"), files, settings.force);
  const std::vector<base::Path> entries = entries_of_run(path);
  for (const base::Path& entry : entries) guard.require_unused(entry);
  for (const base::Path& entry : entries) fs::remove_all(entry);
}

bool holds_results(const base::Path& path) {
  return std::ranges::any_of(kResults,
                             [&](const char* name) { return fs::exists(path / name) && !fs::is_empty(path / name); });
}

}  // namespace

std::map<std::string, std::string> input_files(const Settings& settings) {
  std::map<std::string, std::string> files;
  for (const auto& [key, setting] : settings.described()) {
    if (setting.is_file && !setting.entry.items[0].empty()) files[key] = setting.entry.items[0];
  }
  return files;
}

Inputs identify_inputs(const std::string& command, const Settings& settings, const dist::Group& group) {
  Inputs inputs = input_files(settings);
  for (auto& input : inputs) input.second = group.from_first([&] { return base::checksum(input.second); });
  inputs["command"] = command;
  return inputs;
}

void require_intact(const base::Path& folder, const std::string& name) {
  if (!fs::exists(folder / "metrics.json") || !fs::exists(folder / name)) return;
  for (const auto& [file, checksum] : eval::RunResult::read(folder / "metrics.json").files) {
    if (file == name && checksum != base::checksum(folder / name))
      throw InputError("{}: is damaged: it is not as the run wrote it", (folder / name).string());
  }
}

bool is_own_page(const base::Path& file) {
  // 0.2.0 did not sign its pages.
  return io::has_signature(file) ? io::is_signed(file)
                                 : base::read_file(file).contains("<footer>Made by Hearsay 0.2.0 ");
}

Folder::Folder(const Settings& settings, const Inputs& inputs, dist::Group group)
    : path_(settings.out), group_(std::move(group)) {
  if (group_.rank() == 0) {
    std::error_code problem;
    fs::create_directories(path_, problem);
    if (problem) throw InputError("{}: cannot make the run's folder: {}", path_.string(), problem.message());
    // A finished run is only read, so it needs no claim.
    if (settings.force || !fs::exists(path_ / "metrics.json")) claim_ = &own_claim_.emplace(path_);
    require_usable(path_, settings, inputs);
  }
  begin(settings, inputs);
}

Folder::Folder(const Settings& settings, const Inputs& inputs, dist::Group group, const checkpoint::Claim* claim)
    : path_(settings.out), group_(std::move(group)), claim_(claim) {
  begin(settings, inputs);
}

void Folder::begin(const Settings& settings, const Inputs& inputs) {
  finished_ = group_.any(group_.rank() == 0 && fs::exists(path_ / "metrics.json"));
  if (group_.rank() == 0 && !finished_) {
    // `evaluate` needs inputs.json to recognise the corpus, so a trial has one only if it keeps its model.
    if ((own_claim_ || settings.outputs.model) && !fs::exists(path_ / "inputs.json"))
      base::write_file(path_ / "inputs.json", io::dump(io::to_json(inputs)));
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

void Folder::finish(eval::RunResult result) const {
  write("metrics.json", [&] {
    for (const char* name : {"config.yaml", "inputs.json", "split.csv", "predictions.csv", "log.jsonl"}) {
      if (fs::exists(path_ / name)) result.files.emplace_back(name, base::checksum(path_ / name));
    }
    return result.json();
  });
  // On a network file system this can fail while other ranks still have a file open, which does no harm.
  std::error_code ignored;
  if (group_.rank() == 0) fs::remove_all(path_ / "prepared", ignored);
}

}  // namespace hearsay::run
