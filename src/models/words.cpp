#include "models/words.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/tensors.h"
#include "text/tokeniser.h"
#include "text/word_vectors.h"

namespace hearsay::models {
namespace {

using checkpoint::StateDict;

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

/// The vocabulary, and the vectors that `text.vectors` has for it.
struct Lexicon {
  std::vector<std::string> words;
  std::vector<int64_t> known;
  /// A row for each known word.
  at::Tensor vectors;

  void read_vectors(const std::string& file, const dist::Group& group) {
    text::WordVectors read;
    if (!file.empty() && group.rank() == 0) {
      read = text::read_word_vectors(file, text::Vocabulary(words));
      if (read.words.empty()) throw InputError("{}: holds none of the corpus's {} words", file, words.size());
      base::note("text: {} of {} words have vectors in {}", read.words.size(), words.size(), file);
    }
    known = base::to_vector<int64_t>(group.all_gather(base::to_tensor(read.words)));
    vectors = group.all_gather(base::to_tensor(read.values)).view({std::ssize(known), group.max(read.width)});
  }

  StateDict state_dict() const {
    return {{"words", words}, {"known", known}, {"width", vectors.size(1)}, {"vectors", vectors}};
  }

  void load_state_dict(const StateDict& state) {
    words = state.get<StateDict::Texts>("words");
    known = state.get<StateDict::Integers>("known");
    vectors = at::empty({std::ssize(known), state.get<int64_t>("width")}, at::kFloat);
    state.copy_to("vectors", vectors);
  }
};

}  // namespace

Words Words::fit(const Task& task, const TextSettings& settings, const Texts& texts, int64_t max_tokens,
                 int64_t width) {
  const dist::Group& group = task.resources.group;
  Lexicon lexicon;
  const auto make = [&] {
    lexicon.words =
        text::Vocabulary::agree(count_own_words(task, texts, max_tokens), settings.min_count, group).words();
    lexicon.read_vectors(settings.vectors, group);
  };
  task.shared.obtain(checkpoint::Stage::kVocabulary, make, checkpoint::Stateful::of(lexicon));

  const bool has_vectors = !lexicon.known.empty();
  auto vectors = embed::Table::replicated(std::ssize(lexicon.words), has_vectors ? lexicon.vectors.size(1) : width,
                                          task.resources.device, group);
  vectors.randomise(base::Random(task.seed, base::Purpose::kWeights), embed::Table::Noise::kUniform, 0.25);
  if (has_vectors) vectors.assign(base::to_tensor(lexicon.known), lexicon.vectors);
  return {text::Vocabulary(std::move(lexicon.words)), std::move(vectors)};
}

Words Words::from_state_dict(const StateDict& state, const dist::Resources& resources) {
  auto words = state.get<StateDict::Texts>("vocabulary");
  auto vectors = embed::Table::replicated(std::ssize(words), state.width("words"), resources.device, resources.group);
  state.copy_to("words", vectors.shard());
  return {text::Vocabulary(std::move(words)), std::move(vectors)};
}

}  // namespace hearsay::models
