#include "run/trained.h"

#include <algorithm>

#include "base/error.h"
#include "base/format.h"

namespace hearsay::run {
namespace {

namespace fs = std::filesystem;

std::vector<base::Path> find_models(const base::Path& run) {
  if (!fs::is_directory(run)) throw InputError("{}: is not a folder; expected a run's, or its model/", run.string());
  const auto is_model = [](const base::Path& folder) {
    return checkpoint::is_complete(folder) && fs::exists(folder / "config.yaml");
  };
  if (is_model(run)) return {run};
  if (is_model(run / "model")) return {run / "model"};
  const bool is_finished = fs::exists(run / "metrics.json");
  std::vector<base::Path> folders;
  for (base::Path fold; is_finished && fs::exists(fold = run / "folds" / std::to_string(folders.size()));) {
    if (!is_model(fold / "model")) throw InputError("{}: holds no model/", fold.string());
    folders.push_back(fold / "model");
  }
  if (!folders.empty()) return folders;
  throw InputError(
      "{}: holds no model/; {}", run.string(),
      !is_finished && fs::exists(run / "inputs.json") ? "its run is not finished" : "`hearsay train` makes one");
}

}  // namespace

Trained Trained::open(const base::Path& run, const std::vector<std::string>& overrides,
                      std::vector<std::string> allowed) {
  allowed.insert(allowed.end(), {"device", "threads", "timeout"});
  std::vector<std::string> all{"device=auto", "threads=none"};
  for (const std::string& setting : overrides) {
    if (std::ranges::count(allowed, setting.substr(0, setting.find('='))) == 0)
      throw InputError("\"{}\": a trained model takes only {}", setting, base::join(allowed, ", "));
    all.push_back(setting);
  }
  Trained trained{find_models(run)};
  trained.settings = Settings::load(trained.folders[0] / "config.yaml", all);
  if (trained.folders.size() > 1) trained.settings.split.fold.reset();
  return trained;
}

std::vector<std::string> saved_classes(const base::Path& model) {
  std::vector<std::string> classes;
  checkpoint::load(model, [&](checkpoint::Archive& archive) { archive.texts("classes", classes); });
  return classes;
}

Committee::Committee(std::span<const base::Path> folders, const corpus::Corpus& corpus,
                     const dist::Resources& resources) {
  for (const base::Path& folder : folders) {
    if (const std::string damage = checkpoint::find_damage(folder, resources.group); !damage.empty())
      throw InputError("{}", damage);
    const Settings settings = Settings::load(folder / "config.yaml", {});
    Member& member = *members_.emplace_back(std::make_unique<Member>(Member{
        settings, {.corpus = corpus, .seed = settings.seed, .epochs = settings.train.epochs, .resources = resources}}));
    split::Split& split = member.task.split;
    split.classes = saved_classes(folder);
    split.learnable = std::ssize(split.classes);
    checkpoint::load(folder, [&](checkpoint::Archive& archive) {
      member.predictor = member.settings.model.recipe->load(member.task, member.settings.model, archive);
    });
    for (const std::string& name : split.classes) {
      if (std::ranges::count(classes_, name) == 0) classes_.push_back(name);
    }
  }
}

metrics::Probabilities Committee::predict(std::span<const corpus::Thread> threads) {
  metrics::Probabilities mean{std::ssize(classes_), std::vector<double>(threads.size() * classes_.size())};
  for (const auto& member : members_) {
    const metrics::Probabilities own = member->predictor->predict(threads);
    const std::vector<std::string>& names = member->task.split.classes;
    for (size_t c = 0; c < names.size(); ++c) {
      const int64_t column = std::ranges::find(classes_, names[c]) - classes_.begin();
      for (int64_t i = 0; i < std::ssize(threads); ++i)
        mean.values[i * mean.classes + column] += own.of(i)[c] / static_cast<double>(members_.size());
    }
  }
  return mean;
}

}  // namespace hearsay::run
