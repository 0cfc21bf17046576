#include "models/linear/terms.h"

#include <c10/util/flat_hash_map.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/files.h"
#include "base/text.h"
#include "corpus/evidence.h"
#include "text/tokeniser.h"

namespace hearsay::models::linear {
namespace {

constexpr size_t kSourceBytes = 10'000;
constexpr size_t kReplyBytes = 1'000;
constexpr size_t kReplies = 200;
constexpr size_t kSpreaders = 1'000;

bool is_term(std::string_view token) { return text::is_word(token) || token == text::kUrlToken || token[0] == '@'; }

Bag character_grams(std::string_view text) {
  Bag bag;
  text::is_unspaced(text) ? add_grams(bag, text::plain(text), 1, 3)
                          : add_grams_within_words(bag, text::plain(text), 2, 5);
  return bag;
}

Bag word_grams(std::string_view text) {
  Bag bag;
  if (text::is_unspaced(text)) return bag;
  std::string previous;
  for (const std::string& token : text::tokenise(text)) {
    if (!is_term(token)) continue;
    bag.push_back({key_of(token), 1});
    if (!previous.empty()) bag.push_back({key_of(previous.append(" ").append(token)), 1});
    previous = token;
  }
  return bag;
}

Bag reply_words(const corpus::Thread& thread) {
  Bag bag;
  for (const std::string_view text : replies_of(thread)) {
    if (text::is_unspaced(text)) {
      add_grams(bag, text::plain(text), 1, 2);
      continue;
    }
    for (const std::string& token : text::tokenise(text)) {
      if (is_term(token) || token == "?" || token == "!") bag.push_back({key_of(token), 1});
    }
  }
  return bag;
}

}  // namespace

uint32_t key_of(std::string_view text) { return static_cast<uint32_t>(base::hash(text)); }

void add_grams(Bag& bag, std::string_view text, int shortest, int longest) {
  const auto next = [&](size_t at) {
    do {
      ++at;
    } while (at < text.size() && (text[at] & 0xc0) == 0x80);
    return at;
  };
  for (size_t begin = 0; begin < text.size(); begin = next(begin)) {
    size_t end = begin;
    for (int length = 1; length <= longest && end < text.size(); ++length) {
      end = next(end);
      if (length >= shortest) bag.push_back({key_of(text.substr(begin, end - begin)), 1});
    }
  }
}

void add_grams_within_words(Bag& bag, std::string_view text, int shortest, int longest) {
  for (const std::string_view word : base::words(text))
    add_grams(bag, " " + std::string(word) + " ", shortest, longest);
}

void merge(Bag& bag) {
  // Keys are hashes, so their low bits serve as they are. Each key keeps the place of its first term.
  std::vector<uint32_t> places(std::bit_ceil(2 * bag.size()));
  uint32_t size = 0;
  for (const Term term : bag) {
    size_t slot = term.key & (places.size() - 1);
    while (places[slot] != 0 && bag[places[slot] - 1].key != term.key) slot = (slot + 1) & (places.size() - 1);
    if (places[slot] == 0) {
      bag[size] = term;
      places[slot] = ++size;
    } else {
      bag[places[slot] - 1].value += term.value;
    }
  }
  bag = Bag(bag.begin(), bag.begin() + size);
}

std::string_view source_of(const corpus::Thread& thread) {
  return std::string_view(thread.story.text).substr(0, kSourceBytes);
}

std::vector<std::string_view> replies_of(const corpus::Thread& thread) {
  std::vector<std::string_view> texts;
  for (const corpus::Post& post : thread.posts) {
    if (!corpus::is_reply_to(thread.story, post)) continue;
    texts.push_back(std::string_view(post.text).substr(0, kReplyBytes));
    if (texts.size() == kReplies) break;
  }
  return texts;
}

Spreaders::Spreaders(const corpus::Corpus& corpus) {
  constexpr int64_t kBlock = 1 << 16;
  const int64_t users = corpus.counts().users;
  keys_.reserve(users);
  while (std::ssize(keys_) < users) {
    std::vector<corpus::Row> rows(std::min(kBlock, users - std::ssize(keys_)));
    std::iota(rows.begin(), rows.end(), std::ssize(keys_));
    for (const std::string& id : corpus.user_ids(rows)) keys_.push_back(key_of(id));
  }
}

Bag Spreaders::of(const corpus::Thread& thread) const {
  Bag bag;
  ska::flat_hash_set<corpus::Row> seen(2 * std::min(kSpreaders, thread.posts.size()));
  const auto add = [&](corpus::Row user, float weight) {
    if (user != corpus::kNoRow && seen.insert(user).second) bag.push_back({keys_[user], weight});
  };
  add(thread.story.author, 1);
  // Untimed posts come last, and weigh as the last timed one.
  float weight = 1;
  for (const corpus::Post& post : thread.posts) {
    if (bag.size() == kSpreaders) break;
    if (post.time != corpus::kNoTime) weight = 1 / (1 + std::max(0.0F, (post.time - thread.origin()) / 60'000.0F));
    add(post.user, weight);
  }
  return bag;
}

StoryFeatures features_of(const corpus::Thread& thread, const Spreaders& spreaders) {
  StoryFeatures features{character_grams(source_of(thread)), word_grams(source_of(thread)), reply_words(thread),
                         spreaders.of(thread)};
  for (Bag& bag : features) merge(bag);
  features.push_back(Bag(features.back()));
  for (Term& term : features.back()) term.value = 1;
  return features;
}

}  // namespace hearsay::models::linear
