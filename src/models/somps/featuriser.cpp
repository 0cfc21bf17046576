#include "models/somps/featuriser.h"

#include "base/tensors.h"
#include "models/layers/bags.h"
#include "models/layers/matmul.h"
#include "models/somps/features.h"
#include "text/tokeniser.h"

namespace hearsay::models::somps {
namespace {

at::Tensor zeros(at::IntArrayRef shape) { return at::empty(shape, at::kFloat).zero_(); }

}  // namespace

Record SocialFeatures::encode(const corpus::Thread& thread, corpus::Row story) const {
  Record record;
  const bool is_training = story != corpus::kNoRow && task_.split.parts[story] == corpus::Part::kTrain;
  if (config_.has_statistics()) record["statistics"] = statistics_of(thread, is_training);
  if (!config_.has_graphs()) return record;
  for (const Branch branch : kBranches) {
    add_crowd(thread, branch, record);
    add_texts(thread, branch, record);
  }
  return record;
}

std::vector<float> SocialFeatures::numbers_of(const corpus::Thread& thread, bool is_training) const {
  std::vector<float> numbers(std::from_range, counts_of(thread));
  numbers.append_range(standings_.standing(thread.story, is_training, config_.shrinkage));
  return numbers;
}

at::Tensor SocialFeatures::statistics_of(const corpus::Thread& thread, bool is_training) const {
  at::Tensor statistics = zeros({statistics_width()});
  float* tags = statistics.data_ptr<float>() + numbers_.width();
  float* publishers = tags + tags_.words().size();
  numbers_.apply(numbers_of(thread, is_training), statistics.data_ptr<float>());
  for (const int32_t tag : tags_.encode(thread.story.tags)) tags[tag] = 1;
  if (const auto publisher = publishers_.find(thread.story.publisher)) publishers[*publisher] = 1;
  return statistics;
}

void SocialFeatures::add_crowd(const corpus::Thread& thread, Branch branch, Record& record) const {
  const auto [users, activity] = crowd_of(thread, branch, config_, people_);
  std::vector<Circle> circles;
  circles.reserve(users.size());
  for (const corpus::Row user : users) circles.push_back({people_.followers(user), people_.followees(user)});
  const std::string& name = kBranchNames[branch];
  const int64_t slots = config_.slots[branch];
  record[name + ".users"] = at::empty({}, at::kLong).fill_(std::ssize(users));
  const at::Tensor links = record[name + ".links"] = zeros({slots, slots});
  normalise(connectivity(circles), std::ssize(users), links.data_ptr<float>(), slots);
  const at::Tensor scaled = record[name + ".activity"] = zeros({slots, activity_width(branch)});
  activity_[branch].apply(activity, scaled.data_ptr<float>());
}

// An unknown word keeps its position, and counts as the zero vector, like the padding after a short post.
void SocialFeatures::add_texts(const corpus::Thread& thread, Branch branch, Record& record) const {
  const auto texts = texts_of(thread, branch, config_);
  std::vector<std::vector<int32_t>> by_position(config_.max_tokens);
  for (const std::string_view text : texts) {
    const auto tokens = text::tokenise(text, config_.max_tokens);
    for (size_t i = 0; i < tokens.size(); ++i) {
      if (const auto word = words_->vocabulary.find(tokens[i])) by_position[i].push_back(*word);
    }
  }
  // Each distinct word at each position, with the share of the posts that have it there.
  std::vector<int32_t> counts(words_->vocabulary.words().size());
  std::vector<int32_t> positions;
  std::vector<int32_t> words;
  std::vector<float> weights;
  for (int32_t position = 0; position < config_.max_tokens; ++position) {
    std::erase_if(by_position[position], [&](int32_t word) { return counts[word]++ > 0; });
    for (const int32_t word : by_position[position]) {
      positions.push_back(position);
      words.push_back(word);
      weights.push_back(static_cast<float>(std::exchange(counts[word], 0)) / static_cast<float>(texts.size()));
    }
  }
  const std::string& name = kBranchNames[branch];
  if (!frozen_.defined()) {
    record.insert({{name + ".positions", base::to_tensor(positions)},
                   {name + ".words", base::to_tensor(words)},
                   {name + ".weights", base::to_tensor(weights)}});
    return;
  }
  const int64_t width = word_width();
  const float* vectors = frozen_.const_data_ptr<float>();
  std::vector<const float*> rows(words.size());
  std::ranges::transform(words, rows.begin(), [&](int32_t word) { return vectors + word * width; });
  float* mean = (record[name + ".text"] = zeros({config_.max_tokens, width})).data_ptr<float>();
  for (size_t first = 0; const std::vector<int32_t>& distinct : by_position) {
    add_weighted_rows(std::exchange(mean, mean + width), rows.data() + first, weights.data() + first, distinct.size(),
                      width);
    first += distinct.size();
  }
}

Batch SocialFeatures::collate(std::span<const Example> examples) const {
  if (tables().empty()) return Featuriser::collate(examples);
  Batch batch{{"story_keys", story_keys(examples)}};
  if (config_.has_statistics()) batch["statistics"] = stack(examples, "statistics");
  for (const std::string& branch : kBranchNames) {
    for (const char* field : {".users", ".links", ".activity"}) batch[branch + field] = stack(examples, branch + field);
  }
  add_bags(examples, batch);
  return batch;
}

// There is a bag for each branch, story and position, in that order.
void SocialFeatures::add_bags(std::span<const Example> examples, Batch& batch) const {
  const auto length = static_cast<int32_t>(config_.max_tokens);
  const auto stories = static_cast<int32_t>(examples.size());
  std::vector<int32_t> places(words_->vocabulary.words().size());
  std::vector<Bags::Entry> entries;
  for (int32_t story = 0; story < stories; ++story) {
    for (const Branch branch : kBranches) {
      const auto field = [&](const char* name) { return examples[story].record->at(kBranchNames[branch] + name); };
      const auto positions = base::elements<const int32_t>(field(".positions"));
      const auto words = base::elements<const int32_t>(field(".words"));
      const auto weights = base::elements<const float>(field(".weights"));
      const auto first = static_cast<int32_t>(branch * stories + story) * length;
      for (size_t i = 0; i < words.size(); ++i) {
        entries.push_back({first + positions[i], words[i], weights[i]});
        places[words[i]] = 1;
      }
    }
  }
  // The ids are in rising order, which spares the training step from sorting their gradients.
  std::vector<int64_t> words;
  for (int64_t word = 0; word < std::ssize(places); ++word) {
    if (std::exchange(places[word], static_cast<int32_t>(words.size())) != 0) words.push_back(word);
  }
  for (Bags::Entry& entry : entries) entry.row = places[entry.row];
  batch["words"] = base::to_tensor(words);
  batch.merge(Bags::pack(entries, 2 * stories * length, std::ssize(words)));
}

bool SocialFeatures::pad(Batch& batch, PaddedShape& shape) const {
  if (!tables().empty()) return false;
  shape.stories = std::max(shape.stories, batch["story_keys"].size(0));
  for (auto& [name, input] : batch) extend(input, shape.stories);
  return true;
}

std::vector<LookupTable> SocialFeatures::tables() const {
  if (!words_ || frozen_.defined()) return {};
  return {{"words", words_->vectors, {"words"}, true}};
}

}  // namespace hearsay::models::somps
