#include "run/trained.h"

#include <algorithm>

#include "base/error.h"
#include "base/format.h"
#include "base/progress.h"
#include "base/text.h"
#include "eval/classes.h"

namespace hearsay::run {
namespace {

namespace fs = std::filesystem;
using checkpoint::StateDict;

bool is_model(const base::Path& folder) {
  return checkpoint::is_complete(folder) && fs::exists(folder / "config.yaml");
}

[[noreturn]] void refuse_without_model(const base::Path& folder, const base::Path& run) {
  throw InputError("{}: holds no model/; {}", folder.string(),
                   !fs::exists(run / "config.yaml")    ? "`hearsay train` makes a run that has one"
                   : !fs::exists(run / "metrics.json") ? "its run is not finished"
                                                       : base::format("`hearsay train {} out=NEW` trains it again",
                                                                      base::shell_word(run / "config.yaml")));
}

std::vector<base::Path> find_models(const base::Path& run) {
  if (!fs::is_directory(run)) throw InputError("{}: is not a folder; expected a run's, or its model/", run.string());
  if (is_model(run)) return {run};
  if (!fs::exists(run / "metrics.json") && fs::exists(run / "folds")) refuse_without_model(run, run);
  if (is_model(run / "model")) return {run / "model"};
  std::vector<base::Path> folds = tested_models(run);
  base::note("{}: has no model/ of its own, so the mean of its {} folds' models is used", run.string(), folds.size());
  return folds;
}

/// Collective.
void require_undamaged(const base::Path& model, const dist::Group& group) {
  if (const std::string damage = checkpoint::find_damage(model, group); !damage.empty()) throw InputError("{}", damage);
  const auto state = StateDict::open(model);
  if (state.contains(kConfigHash) &&
      static_cast<uint64_t>(state.get<int64_t>(kConfigHash)) != base::hash(base::read_file(model / "config.yaml")))
    throw InputError("{}: is damaged: it is not as the run wrote it", (model / "config.yaml").string());
}

}  // namespace

std::vector<std::string> saved_column_map(const base::Path& model) {
  const auto state = StateDict::open(model);
  return state.contains("column_map") ? state.get<StateDict::Texts>("column_map") : StateDict::Texts();
}

std::vector<base::Path> tested_models(const base::Path& run) {
  std::vector<base::Path> models;
  for (base::Path fold; fs::exists(fold = run / "folds" / std::to_string(models.size()));)
    models.push_back(fold / "model");
  if (models.empty()) models.push_back(run / "model");
  for (const base::Path& model : models) {
    if (!is_model(model)) refuse_without_model(model.parent_path(), run);
  }
  return models;
}

Trained Trained::open(const base::Path& run, const std::vector<std::string>& overrides,
                      std::vector<std::string> allowed, const dist::Group& group) {
  allowed.insert(allowed.end(), {"device", "threads", "timeout"});
  std::vector<std::string> all{"device=auto", "threads=none"};
  for (const std::string& setting : overrides) {
    const auto covers = [&](const std::string& key) {
      return setting.starts_with(key + "=") || setting.starts_with(key + ".");
    };
    if (std::ranges::none_of(allowed, covers))
      throw InputError("\"{}\": a trained model takes only {}", setting, base::join(allowed, ", "));
    all.push_back(setting);
  }
  Trained trained{find_models(run)};
  require_undamaged(trained.folders[0], group);
  trained.settings = Settings::load(trained.folders[0] / "config.yaml", all);
  trained.settings.dist.apply_timeout(group);
  if (trained.folders.size() > 1) trained.settings.split.fold.reset();
  trained.settings.splits_from = run;
  return trained;
}

std::vector<std::string> saved_classes(std::span<const base::Path> models) {
  std::vector<std::string> all;
  for (const base::Path& model : models)
    eval::merge_classes(all, StateDict::open(model).get<StateDict::Texts>("classes"));
  return all;
}

Ensemble::Ensemble(std::span<const base::Path> folders, const corpus::Corpus& corpus,
                   const dist::Resources& resources) {
  for (const base::Path& folder : folders) {
    require_undamaged(folder, resources.group);
    const Settings settings = Settings::load(folder / "config.yaml", {});
    Member& member = *members_.emplace_back(std::make_unique<Member>(Member{
        settings, {.corpus = corpus, .seed = settings.seed, .epochs = settings.train.epochs, .resources = resources}}));
    split::Split& split = member.task.split;
    const auto state = StateDict::open(folder);
    split.classes = state.get<StateDict::Texts>("classes");
    split.learnable = std::ssize(split.classes);
    member.columns = eval::merge_classes(classes_, split.classes);
    member.predictor = member.settings.model.recipe->load(member.task, member.settings.model, state);
    member.familiarity.load_state_dict(state.under("familiarity/"));
  }
}

void Ensemble::expect_copies(corpus::EvidenceSet of_story) {
  shrinks_ = false;
  for (const auto& member : members_) member->predictor->expect_copies(of_story);
}

metrics::Probabilities Ensemble::predict(std::span<const corpus::Thread> threads) {
  metrics::Probabilities mean{std::ssize(classes_), std::vector<double>(threads.size() * classes_.size())};
  for (const auto& member : members_) {
    metrics::Probabilities own = member->predictor->predict(threads);
    for (int64_t i = 0; shrinks_ && i < std::ssize(threads); ++i)
      member->familiarity.shrink(threads[i].story.text, std::span(own.values).subspan(i * own.classes, own.classes));
    for (const auto [c, column] : std::views::enumerate(member->columns)) {
      for (int64_t i = 0; i < std::ssize(threads); ++i)
        mean.values[i * mean.classes + column] += own.of(i)[c] / static_cast<double>(members_.size());
    }
  }
  return mean;
}

}  // namespace hearsay::run
