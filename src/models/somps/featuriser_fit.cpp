#include <set>

#include "base/parallel.h"
#include "base/progress.h"
#include "base/tensors.h"
#include "models/somps/featuriser.h"

namespace hearsay::models::somps {
namespace {

using checkpoint::StateDict;
using corpus::Part;

void note_lacks(const std::vector<double>& own, const Task& task) {
  std::vector<std::string> parts;
  for (const double count : task.resources.group.sum(own))
    parts.push_back(base::format("{:.0f} lack {}", count, corpus::kIngredientNames[parts.size()]));
  base::note("somps: of {} stories, {}", task.corpus.counts().stories, base::join(parts, ", "));
}

}  // namespace

SocialFeatures::SocialFeatures(Config config, Task task, const Settings& shared)
    : config_(std::move(config)), task_(std::move(task)), text_(shared.text), people_(task_.corpus) {}

void SocialFeatures::fit() {
  if (config_.has_graphs()) fit_words();
  if (config_.has_statistics()) fit_publishers();
  fit_scalers();
}

void SocialFeatures::fit_words() {
  Task task = task_;
  // Words that the file lacks keep random vectors, which end up in the records. Those must not depend on the seed.
  if (!text_.vectors.empty()) task.seed = 0;
  const auto texts = [&](const corpus::Thread& thread) {
    auto both = texts_of(thread, kShares, config_);
    both.append_range(texts_of(thread, kReposts, config_));
    return both;
  };
  words_ = Words::fit(task, text_, texts, config_.max_tokens, config_.word_dimensions);
  if (!text_.vectors.empty()) frozen_ = words_->vectors.held().cpu();
}

void SocialFeatures::fit_publishers() {
  auto stories = task_.corpus.stories(0, task_.corpus.counts().stories, corpus::Detail::kStructure);
  std::vector<corpus::Story> training;
  std::vector<int32_t> labels;
  text::WordCounts tags;
  text::WordCounts publishers;
  for (const corpus::Row row : task_.split.rows(Part::kTrain)) {
    const corpus::Story& story = training.emplace_back(std::move(stories[row]));
    labels.push_back(task_.split.labels[row]);
    ++publishers[story.publisher];
    for (const std::string& tag : std::set(story.tags.begin(), story.tags.end())) ++tags[tag];
  }
  standings_ = Publishers(training, labels, task_.split.learnable);
  numbers_ = Scaler(int64_t{kCounts} + standings_.width(), 0);
  tags_ = commonest(tags, config_.min_stories, config_.max_tags);
  publishers_ = commonest(publishers, config_.min_stories, config_.max_publishers);
}

/// Observes in the order of the stories, so that the sums do not depend on the number of threads.
void SocialFeatures::fit_scalers() {
  struct Seen {
    std::array<std::vector<float>, 2> activity;
    std::vector<float> numbers;
    std::array<bool, corpus::kIngredientNames.size()> has;
  };
  std::vector<double> lacks(corpus::kIngredientNames.size());
  const auto [begin, end] = task_.resources.group.share(task_.corpus.counts().stories);
  task_.corpus.scan(begin, end, corpus::Detail::kAll, [&](corpus::Row first, const auto& threads) {
    std::vector<Seen> block(threads.size());
    base::parallel_for(std::ssize(threads), task_.resources.threads, [&](int64_t i, int) {
      Seen& seen = block[i];
      for (size_t k = 0; k < lacks.size(); ++k)
        seen.has[k] = people_.has(threads[i], static_cast<corpus::Ingredient>(k));
      if (task_.split.parts[first + i] != Part::kTrain) return;
      if (config_.has_statistics()) seen.numbers = numbers_of(threads[i], true);
      if (!config_.has_graphs()) return;
      for (const Branch branch : kBranches)
        seen.activity[branch] = crowd_of(threads[i], branch, config_, people_).activity;
    });
    for (const Seen& seen : block) {
      for (const Branch branch : kBranches) activity_[branch].observe(seen.activity[branch]);
      numbers_.observe(seen.numbers);
      for (size_t k = 0; k < lacks.size(); ++k) lacks[k] += seen.has[k] ? 0 : 1;
    }
  });
  for (Scaler& scaler : activity_) scaler.sums = task_.resources.group.sum(scaler.sums);
  if (config_.has_statistics()) numbers_.sums = task_.resources.group.sum(numbers_.sums);
  note_lacks(lacks, task_);
}

StateDict SocialFeatures::state_dict() const {
  StateDict state;
  if (config_.has_statistics()) {
    state = {{"scalers/numbers", numbers_.sums}, {"tags", tags_.words()}, {"publishers", publishers_.words()}};
    state.add(standings_.state_dict(), "standing/");
  }
  if (!config_.has_graphs()) return state;
  for (const Branch branch : kBranches) state.set("scalers/" + kBranchNames[branch], activity_[branch].sums);
  state.add(words_->state_dict());
  state.set("words_frozen", int64_t{frozen_.defined()});
  return state;
}

void SocialFeatures::load_state_dict(const StateDict& state) {
  if (config_.has_statistics()) {
    numbers_.sums = state.get<StateDict::Reals>("scalers/numbers");
    tags_ = text::Vocabulary(state.get<StateDict::Texts>("tags"));
    publishers_ = text::Vocabulary(state.get<StateDict::Texts>("publishers"));
    standings_.load_state_dict(state.under("standing/"));
  }
  if (!config_.has_graphs()) return;
  for (const Branch branch : kBranches)
    activity_[branch].sums = state.get<StateDict::Reals>("scalers/" + kBranchNames[branch]);
  words_ = Words::from_state_dict(state, task_.resources);
  if (state.get<int64_t>("words_frozen") != 0) frozen_ = words_->vectors.held().cpu();
}

}  // namespace hearsay::models::somps
