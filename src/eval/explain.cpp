#include "eval/explain.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/text.h"
#include "corpus/evidence.h"
#include "text/tokeniser.h"

namespace hearsay::eval {
namespace {

using corpus::Row;
using corpus::Thread;

/// Only the first so many words, replies and spreaders are tried.
constexpr size_t kMostWords = 128;
constexpr size_t kMostReplies = 32;
constexpr size_t kMostSpreaders = 64;
constexpr size_t kShown = 5;
constexpr double kLeastEffect = 0.005;

/// Says which things of one kind an altered copy keeps.
using Keeps = std::function<bool(size_t)>;

/// The things of one kind in a thread, and how to make a copy with only some of them.
struct Things {
  std::vector<std::string> names;
  std::function<Thread(const Keeps&)> copy;
};

/// The posts that say something of their own.
std::vector<size_t> replies_in(const Thread& thread) {
  std::vector<size_t> places;
  for (size_t i = 0; i < thread.posts.size() && places.size() < kMostReplies; ++i) {
    const std::string& text = thread.posts[i].text;
    if (!base::trim(text).empty() && corpus::is_reply_to(thread.story, thread.posts[i])) places.push_back(i);
  }
  return places;
}

/// A folded text, and where its words lie.
struct Marked {
  struct Span {
    size_t begin;
    size_t size;
    size_t word;
  };
  std::string text;
  std::vector<Span> spans;

  std::string keeping(const Keeps& keeps) const {
    std::string kept;
    size_t cursor = 0;
    for (const Span& span : spans) {
      if (keeps(span.word)) continue;
      kept.append(text, cursor, span.begin - cursor);
      cursor = span.begin + span.size;
    }
    return kept.append(text, cursor);
  }
};

Marked mark(const std::string& text, std::vector<std::string>& words) {
  Marked marked{text::fold(text)};
  size_t cursor = 0;
  for (const std::string& token : text::tokenise(marked.text)) {
    const size_t begin = marked.text.find(token == text::kUrlToken ? "http" : token, cursor);
    if (begin == std::string::npos) continue;
    cursor = token == text::kUrlToken ? marked.text.find_first_of(" \t\n", begin) : begin + token.size();
    const size_t word = std::ranges::find(words, token) - words.begin();
    if (!text::is_word(token) || text::is_function_word(token) || word == kMostWords) continue;
    if (word == words.size()) words.push_back(token);
    marked.spans.push_back({begin, token.size(), word});
  }
  return marked;
}

Things words_of(const Thread& thread) {
  Things things;
  const Marked source = mark(thread.story.text, things.names);
  const size_t in_source = things.names.size();
  std::vector<std::pair<size_t, Marked>> replies;
  for (const size_t place : replies_in(thread))
    replies.emplace_back(place, mark(thread.posts[place].text, things.names));
  for (std::string& word : std::span(things.names).subspan(in_source)) word += " [in replies]";
  things.copy = [&thread, source, replies](const Keeps& keeps) {
    Thread copy = thread;
    copy.story.text = source.keeping(keeps);
    for (corpus::Post& post : copy.posts) {
      if (post.text == thread.story.text) post.text = copy.story.text;
    }
    for (const auto& [place, marked] : replies) copy.posts[place].text = marked.keeping(keeps);
    return copy;
  };
  return things;
}

/// Replies that have the same words are one thing.
Things replies_of(const Thread& thread) {
  Things things;
  const std::vector<size_t> places = replies_in(thread);
  std::unordered_map<uint64_t, size_t> by_words;
  std::vector<size_t> thing_of;
  for (const size_t place : places) {
    const std::string& reply = thread.posts[place].text;
    const uint64_t words = text::fingerprint(text::words_of(reply));
    const auto [entry, is_new] = by_words.emplace(words != 0 ? words : base::hash(reply), things.names.size());
    if (is_new) things.names.push_back(reply);
    thing_of.push_back(entry->second);
  }
  things.copy = [&thread, places, thing_of](const Keeps& keeps) {
    Thread copy = thread;
    for (size_t i = 0; i < places.size(); ++i) {
      if (!keeps(thing_of[i])) copy.posts[places[i]].text.clear();
    }
    // Later replies would otherwise move up into the places that a model reads.
    for (size_t place = places.back() + 1; place < copy.posts.size(); ++place) copy.posts[place].text.clear();
    return copy;
  };
  return things;
}

/// Taking a user out leaves their posts in place, with no author.
Things spreaders_of(const Thread& thread, const corpus::Corpus& corpus) {
  std::vector<Row> users;
  std::unordered_map<Row, size_t> places;
  const auto add = [&](Row user) {
    if (user != corpus::kNoRow && users.size() < kMostSpreaders && places.emplace(user, users.size()).second)
      users.push_back(user);
  };
  add(thread.story.author);
  for (const corpus::Post& post : thread.posts) add(post.user);
  return {corpus.user_ids(users), [&thread, places](const Keeps& keeps) {
            Thread copy = thread;
            const auto sift = [&](Row& user) {
              const auto place = places.find(user);
              if (place != places.end() && !keeps(place->second)) user = corpus::kNoRow;
            };
            sift(copy.story.author);
            for (corpus::Post& post : copy.posts) sift(post.user);
            return copy;
          }};
}

double log_odds(std::span<const double> probabilities, int32_t target) {
  constexpr double kFloor = 1e-30;
  double others = kFloor;
  for (int32_t c = 0; c < std::ssize(probabilities); ++c) others += c == target ? 0 : probabilities[c];
  return std::log((probabilities[target] + kFloor) / others);
}

std::vector<Reason> weigh(const Things& things, int32_t target, const DistributedPredictor::Ask& ask) {
  constexpr size_t kPostsAtOnce = 1 << 16;
  const size_t count = things.names.size();
  if (count == 0) return {};
  // Copy 2i lacks thing i, and copy 2i + 1 has it alone. No thing has the number `count`, so the last two have all and
  // none.
  std::vector<double> odds;
  for (size_t next = 0; next < 2 * count + 2;) {
    std::vector<Thread> copies;
    for (size_t posts = 0; next < 2 * count + 2 && posts < kPostsAtOnce; ++next) {
      copies.push_back(things.copy([&](size_t thing) { return (thing == next / 2) == (next % 2 == 1); }));
      posts += copies.back().posts.size();
    }
    const metrics::Probabilities answers = ask(copies);
    for (int64_t i = 0; i < answers.size(); ++i) odds.push_back(log_odds(answers.of(i), target));
  }
  std::vector<Reason> reasons;
  for (size_t i = 0; i < count; ++i) {
    const double effect = (odds[2 * count] - odds[2 * i] + odds[2 * i + 1] - odds[2 * count + 1]) / 2;
    if (effect >= kLeastEffect) reasons.push_back({things.names[i], effect});
  }
  std::ranges::stable_sort(reasons, std::greater(), &Reason::effect);
  reasons.resize(std::min(reasons.size(), kShown));
  return reasons;
}

}  // namespace

Explanation explain(const Thread& thread, std::optional<int32_t> target, const corpus::Corpus& corpus,
                    const DistributedPredictor::Ask& ask) {
  const int32_t chosen = target ? *target : ask({&thread, 1}).predicted(0);
  return {weigh(words_of(thread), chosen, ask), weigh(replies_of(thread), chosen, ask),
          weigh(spreaders_of(thread, corpus), chosen, ask)};
}

}  // namespace hearsay::eval
