#include "models/somps/preparation.h"

#include <set>

#include "base/format.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/tensors.h"

namespace hearsay::models::somps {
namespace {

using corpus::Part;

void fit_words(Preparation& prepared, Task task, const Config& config, const TextSettings& text) {
  prepared.frozen = !text.vectors.empty();
  // Words that the file lacks keep their random vectors, which frozen records then hold.
  if (prepared.frozen) task.seed = 0;
  const auto texts = [&](const corpus::Thread& thread) {
    auto both = texts_of(thread, kShares, config);
    std::ranges::copy(texts_of(thread, kReposts, config), std::back_inserter(both));
    return both;
  };
  prepared.words = Words::fit(task, text, texts, config.max_tokens, config.word_dimensions);
}

void fit_publishers(Preparation& prepared, const Task& task, const Config& config) {
  auto stories = task.corpus.stories(0, task.corpus.counts().stories, corpus::Detail::kStructure);
  std::vector<corpus::Story> training;
  std::vector<int32_t> labels;
  text::WordCounts tags;
  text::WordCounts publishers;
  for (const corpus::Row row : task.split.rows(Part::kTrain)) {
    const corpus::Story& story = training.emplace_back(std::move(stories[row]));
    labels.push_back(task.split.labels[row]);
    ++publishers[story.publisher];
    for (const std::string& tag : std::set(story.tags.begin(), story.tags.end())) ++tags[tag];
  }
  prepared.standings = Publishers(training, labels, task.split.learnable);
  prepared.numbers = Scaler(int64_t{kCounts} + prepared.standings.width(), 0);
  prepared.tags = commonest(tags, config.min_stories, config.max_tags);
  prepared.publishers = commonest(publishers, config.min_stories, config.max_publishers);
}

void note_lacks(const std::vector<int64_t>& own, const Task& task) {
  const at::Tensor lacks = base::to_tensor(own);
  task.resources.group.all_reduce(lacks);
  std::vector<std::string> parts;
  for (const int64_t count : base::elements<const int64_t>(lacks)) {
    parts.push_back(base::format("{} lack {}", count, corpus::kIngredientNames[parts.size()]));
  }
  base::note("somps: of {} stories, {}", task.corpus.counts().stories, base::join(parts, ", "));
}

/// Observes in the order of the stories, so that the number of threads changes no bit.
void fit_scalers(Preparation& prepared, const Task& task, const Config& config, const corpus::People& people) {
  struct Seen {
    std::array<std::vector<float>, 2> activity;
    std::vector<float> numbers;
    std::array<bool, corpus::kIngredientNames.size()> has;
  };
  std::vector<int64_t> lacks(corpus::kIngredientNames.size());
  const auto [begin, end] = task.resources.group.share(task.corpus.counts().stories);
  task.corpus.scan(begin, end, corpus::Detail::kAll, [&](corpus::Row first, const auto& threads) {
    std::vector<Seen> block(threads.size());
    base::parallel_for(std::ssize(threads), task.resources.threads, [&](int64_t i, int) {
      Seen& seen = block[i];
      for (size_t k = 0; k < lacks.size(); ++k)
        seen.has[k] = people.has(threads[i], static_cast<corpus::Ingredient>(k));
      if (task.split.parts[first + i] != Part::kTrain) return;
      if (config.has_statistics()) seen.numbers = prepared.numbers_of(threads[i], true, config);
      if (!config.has_graphs()) return;
      for (const Branch branch : kBranches)
        seen.activity[branch] = crowd_of(threads[i], branch, config, people).activity;
    });
    for (const Seen& seen : block) {
      for (const Branch branch : kBranches) prepared.activity[branch].observe(seen.activity[branch]);
      prepared.numbers.observe(seen.numbers);
      for (size_t k = 0; k < lacks.size(); ++k) lacks[k] += seen.has[k] ? 0 : 1;
    }
  });
  for (Scaler& scaler : prepared.activity) scaler.agree(task.resources.group);
  if (config.has_statistics()) prepared.numbers.agree(task.resources.group);
  note_lacks(lacks, task);
}

}  // namespace

Preparation Preparation::fit(const Task& task, const Config& config, const TextSettings& text,
                             const corpus::People& people) {
  Preparation prepared;
  if (config.has_graphs()) fit_words(prepared, task, config, text);
  if (config.has_statistics()) fit_publishers(prepared, task, config);
  fit_scalers(prepared, task, config, people);
  return prepared;
}

std::vector<float> Preparation::numbers_of(const corpus::Thread& thread, bool is_training, const Config& config) const {
  const auto counts = counts_of(thread);
  std::vector<float> row = standings.standing(thread.story, is_training, config.shrinkage);
  row.insert(row.begin(), counts.begin(), counts.end());
  return row;
}

Preparation Preparation::load(const Task& task, const Config& config, checkpoint::Archive& archive) {
  Preparation prepared;
  if (config.has_graphs()) prepared.words = Words::load(task, archive);
  prepared.persist(archive, config);
  return prepared;
}

void Preparation::persist(checkpoint::Archive& archive, const Config& config) {
  if (config.has_statistics()) {
    standings.persist(archive);
    numbers.persist(archive, "scalers/numbers");
    somps::persist(tags, archive, "tags");
    somps::persist(publishers, archive, "publishers");
  }
  if (!config.has_graphs()) return;
  activity[kShares].persist(archive, "scalers/shares");
  activity[kReposts].persist(archive, "scalers/reposts");
  words->save_vocabulary(archive);
  int64_t is_frozen = frozen ? 1 : 0;
  archive.number("words_frozen", is_frozen);
  frozen = is_frozen != 0;
  if (frozen) words->vectors.persist(archive, "words");
}

}  // namespace hearsay::models::somps
