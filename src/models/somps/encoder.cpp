#include "models/somps/encoder.h"

#include "base/tensors.h"
#include "models/layers/bags.h"
#include "models/layers/row_sum.h"
#include "models/somps/connectivity.h"
#include "text/tokeniser.h"

namespace hearsay::models::somps {

Encoder::Encoder(const Config& config, const Preparation& prepared, const corpus::People& people)
    : config_(config), prepared_(prepared), people_(people) {
  const auto next = [&](int64_t rows, int64_t columns) {
    return Field{std::exchange(size_, size_ + rows * columns), rows, columns};
  };
  fields_.statistics =
      next(1, prepared.numbers.width() + std::ssize(prepared.tags.words()) + std::ssize(prepared.publishers.words()));
  if (!config.has_graphs()) return;
  if (prepared.frozen) vectors_ = prepared.words->vectors.held().cpu();
  for (const Branch branch : kBranches) {
    fields_.links[branch] = next(config.slots[branch], config.slots[branch]);
    fields_.activity[branch] = next(config.slots[branch], prepared.activity[branch].width());
    if (prepared.frozen) fields_.text[branch] = next(config.max_tokens, vectors_.size(1));
  }
}

Record Encoder::encode(const corpus::Thread& thread, bool is_training) const {
  Record record{.integers = {0, 0}, .reals = std::vector<float>(size_)};
  if (config_.has_statistics()) add_statistics(thread, is_training, record);
  if (!config_.has_graphs()) return record;
  for (const Branch branch : kBranches) {
    add_crowd(thread, branch, record);
    add_texts(thread, branch, record);
  }
  return record;
}

void Encoder::add_statistics(const corpus::Thread& thread, bool is_training, Record& record) const {
  float* numbers = &record.reals[fields_.statistics.first];
  float* tags = numbers + prepared_.numbers.width();
  float* publishers = tags + prepared_.tags.words().size();
  prepared_.numbers.apply(prepared_.numbers_of(thread, is_training, config_), numbers);
  for (const int32_t tag : prepared_.tags.encode(thread.story.tags)) tags[tag] = 1;
  if (const auto publisher = prepared_.publishers.find(thread.story.publisher)) publishers[*publisher] = 1;
}

void Encoder::add_crowd(const corpus::Thread& thread, Branch branch, Record& record) const {
  const auto [users, activity] = crowd_of(thread, branch, config_, people_);
  std::vector<Circle> circles;
  circles.reserve(users.size());
  for (const corpus::Row user : users) circles.push_back({people_.followers(user), people_.followees(user)});
  const Field& links = fields_.links[branch];
  normalise(connectivity(circles), std::ssize(users), &record.reals[links.first], links.columns);
  prepared_.activity[branch].apply(activity, &record.reals[fields_.activity[branch].first]);
  record.integers[branch] = static_cast<int32_t>(users.size());
}

// An unknown word keeps its position, and counts as the zero vector, like the padding after a short post.
void Encoder::add_texts(const corpus::Thread& thread, Branch branch, Record& record) const {
  const auto texts = texts_of(thread, branch, config_);
  std::vector<std::vector<int32_t>> positions(config_.max_tokens);
  for (const std::string_view text : texts) {
    const auto tokens = text::tokenise(text, config_.max_tokens);
    for (size_t i = 0; i < tokens.size(); ++i) {
      if (const auto word = prepared_.words->vocabulary.find(tokens[i])) positions[i].push_back(*word);
    }
  }
  std::vector<int32_t> counts(prepared_.words->vocabulary.words().size());
  for (int64_t position = 0; position < config_.max_tokens; ++position) {
    std::vector<int32_t>& words = positions[position];
    std::erase_if(words, [&](int32_t word) { return counts[word]++ > 0; });
    std::vector<float> weights(words.size());
    for (size_t i = 0; i < words.size(); ++i)
      weights[i] = static_cast<float>(std::exchange(counts[words[i]], 0)) / static_cast<float>(texts.size());
    add_position(branch, position, words, weights, record);
  }
}

void Encoder::add_position(Branch branch, int64_t position, std::span<const int32_t> words,
                           std::span<const float> weights, Record& record) const {
  if (prepared_.frozen) {
    const Field& field = fields_.text[branch];
    const float* vectors = vectors_.const_data_ptr<float>();
    std::vector<const float*> rows(words.size());
    std::ranges::transform(words, rows.begin(), [&](int32_t word) { return vectors + word * field.columns; });
    add_weighted_rows(&record.reals[field.first + position * field.columns], rows.data(), weights.data(), rows.size(),
                      field.columns);
  } else {
    const auto slot = static_cast<int32_t>(branch * config_.max_tokens + position);
    for (const int32_t word : words) record.integers.insert(record.integers.end(), {slot, word});
    record.reals.insert(record.reals.end(), weights.begin(), weights.end());
  }
}

Batch Encoder::batch(std::span<const Example> examples) const {
  const at::Tensor fields = at::empty({std::ssize(examples), size_}, at::kFloat);
  float* next = fields.data_ptr<float>();
  std::vector<int64_t> keys;
  std::vector<int64_t> taken;
  for (const auto& [record, noise] : examples) {
    keys.push_back(static_cast<int64_t>(noise.value_or(base::Random()).next()));
    taken.insert(taken.end(), {record->integers[kShares], record->integers[kReposts]});
    next = std::copy_n(record->reals.begin(), size_, next);
  }
  Batch batch{.inputs = {base::to_tensor(keys), fields, base::to_tensor(taken).view({std::ssize(examples), 2})},
              .training = !examples.empty() && examples[0].noise};
  if (!prepared_.frozen) add_bags(examples, batch);
  return batch;
}

void Encoder::add_bags(std::span<const Example> examples, Batch& batch) const {
  const auto length = static_cast<int32_t>(config_.max_tokens);
  const auto stories = static_cast<int32_t>(examples.size());
  std::vector<int32_t> places(prepared_.words->vocabulary.words().size());
  std::vector<Bags::Entry> entries;
  for (int32_t story = 0; story < stories; ++story) {
    const Record& record = *examples[story].record;
    for (size_t i = 2; i < record.integers.size(); i += 2) {
      const int32_t slot = record.integers[i];
      const int32_t skipped = slot < length ? story : story + stories - 1;
      entries.push_back({skipped * length + slot, record.integers[i + 1], record.reals[size_ + i / 2 - 1]});
      places[entries.back().row] = 1;
    }
  }
  // In order, which spares the loop from sorting their gradients.
  std::vector<int64_t> words;
  for (int64_t word = 0; word < std::ssize(places); ++word) {
    if (std::exchange(places[word], static_cast<int32_t>(words.size())) != 0) words.push_back(word);
  }
  for (Bags::Entry& entry : entries) entry.row = places[entry.row];
  batch.lookups.push_back({0, base::to_tensor(words)});
  std::ranges::copy(Bags::pack(entries, 2 * stories * length, std::ssize(words)), std::back_inserter(batch.inputs));
}

}  // namespace hearsay::models::somps
