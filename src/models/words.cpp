#include "models/words.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/tensors.h"
#include "text/tokeniser.h"
#include "text/word_vectors.h"

namespace hearsay::models {
namespace {

text::WordCounts count_own_words(const Task& task, const Words::Texts& texts, int64_t max_tokens) {
  std::vector<text::WordCounts> counts(task.resources.threads);
  const auto [begin, end] = task.resources.group.share(task.corpus.counts().stories);
  task.corpus.scan(begin, end, corpus::Detail::kAll, [&](corpus::Row first, const auto& threads) {
    base::parallel_for(std::ssize(threads), task.resources.threads, [&](int64_t i, int worker) {
      if (task.split.parts[first + i] != corpus::Part::kTrain) return;
      for (const std::string_view text : texts(threads[i])) {
        for (std::string& token : text::tokenise(text, max_tokens)) ++counts[worker][std::move(token)];
      }
    });
  });
  for (const text::WordCounts& other : std::span(counts).subspan(1)) {
    for (const auto& [word, count] : other) counts[0][word] += count;
  }
  return std::move(counts[0]);
}

}  // namespace

Words Words::fit(const Task& task, const TextSettings& settings, const Texts& texts, int64_t max_tokens,
                 int64_t width) {
  const dist::Group& group = task.resources.group;
  auto vocabulary = text::Vocabulary::agree(count_own_words(task, texts, max_tokens), settings.min_count, group);
  const int64_t size = std::ssize(vocabulary.words());

  text::WordVectors known{.width = width};
  if (!settings.vectors.empty() && group.rank() == 0) {
    known = text::read_word_vectors(settings.vectors, vocabulary);
    if (known.words.empty()) throw InputError("{}: holds none of the corpus's {} words", settings.vectors, size);
    base::note("text: {} of {} words have vectors in {}", known.words.size(), size, settings.vectors);
  }
  width = group.max(group.rank() == 0 ? known.width : 0);
  auto vectors = embed::Table::replicated(size, width, task.resources.device, group);
  vectors.randomise(base::Random(task.seed, base::Purpose::kWeights), embed::Table::Noise::kUniform, 0.25);
  vectors.assign(group.all_gather(base::to_tensor(known.words)),
                 group.all_gather(base::to_tensor(known.values).view({std::ssize(known.words), width})));
  return {std::move(vocabulary), std::move(vectors)};
}

Words Words::load(const Task& task, checkpoint::Archive& archive) {
  std::vector<std::string> words;
  archive.texts("vocabulary", words);
  auto vectors =
      embed::Table::replicated(std::ssize(words), archive.width("words"), task.resources.device, task.resources.group);
  return {text::Vocabulary(std::move(words)), std::move(vectors)};
}

void Words::save_vocabulary(checkpoint::Archive& archive) const {
  auto words = vocabulary.words();
  archive.texts("vocabulary", words);
}

}  // namespace hearsay::models
