#include "eval/explain.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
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
constexpr size_t kGroupSize = 8;

/// Says which things of one kind an altered copy keeps.
using Keeps = std::function<bool(size_t)>;

/// The things of one kind in a thread, and how to make a copy with only some of them.
struct Things {
  std::vector<std::string> names;
  std::function<Thread(const Keeps&)> copy;
  /// So many, from the first, are always tried one by one.
  size_t leading = kGroupSize;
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
  things.leading = std::max(things.leading, in_source);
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

/// Things [begin, end) of one kind, which are taken out together.
struct Group {
  size_t kind;
  size_t begin;
  size_t end;
};

using Kinds = std::array<Things, std::tuple_size_v<Explanation>>;

/// For each kind: an empty group, whose copies have all its things and none; each leading thing; and the rest in
/// groups.
std::vector<Group> first_groups(const Kinds& kinds) {
  std::vector<Group> groups;
  for (size_t kind = 0; kind < kinds.size(); ++kind) {
    const size_t count = kinds[kind].names.size();
    if (count > 0) groups.push_back({kind, 0, 0});
    for (size_t begin = 0; begin < count; begin = groups.back().end)
      groups.push_back({kind, begin, std::min(count, begin + (begin < kinds[kind].leading ? 1 : kGroupSize))});
  }
  return groups;
}

/// The answers for two copies a group, one that lacks it and one that has it alone, and then for the `last` threads.
metrics::Probabilities predict_copies(const Kinds& kinds, std::span<const Group> groups, std::span<const Thread> last,
                                      const DistributedPredictor::Ask& ask) {
  constexpr size_t kPostsAtOnce = 1 << 16;
  const size_t count = 2 * groups.size() + last.size();
  const auto copy = [&](size_t number) {
    if (number / 2 >= groups.size()) return last[number - 2 * groups.size()];
    const auto [kind, begin, end] = groups[number / 2];
    return kinds[kind].copy([&](size_t thing) { return (thing >= begin && thing < end) == (number % 2 == 1); });
  };
  metrics::Probabilities all;
  for (size_t next = 0; next < count;) {
    std::vector<Thread> copies;
    for (size_t posts = 0; next < count && posts < kPostsAtOnce; ++next)
      posts += copies.emplace_back(copy(next)).posts.size();
    const metrics::Probabilities answers = ask(copies);
    all.classes = answers.classes;
    all.values.append_range(answers.values);
  }
  return all;
}

}  // namespace

// The leading things of each kind are tried one by one, and the rest in groups. Only a group that moves the answer by
// half as much as the last reason to be shown is then taken apart. A model predicts many copies at once far faster than
// a few at a time, so all kinds go together.
Explanation explain(const Thread& thread, std::optional<int32_t> target, const corpus::Corpus& corpus,
                    const DistributedPredictor::Ask& ask) {
  const Kinds kinds{words_of(thread), replies_of(thread), spreaders_of(thread, corpus)};
  const std::vector<Group> groups = first_groups(kinds);
  const metrics::Probabilities first = predict_copies(kinds, groups, {&thread, 1}, ask);
  const int32_t chosen = target.value_or(first.predicted(first.size() - 1));

  Explanation explanation;
  std::array<double, std::tuple_size_v<Explanation>> of_nothing{};
  // Adds the single things among `tried` to the reasons, and returns every group's effect.
  const auto weigh = [&](std::span<const Group> tried, const metrics::Probabilities& answers) {
    std::vector<double> effects(tried.size());
    for (int64_t i = 0; const auto [kind, begin, end] : tried) {
      const double contrast = (log_odds(answers.of(2 * i + 1), chosen) - log_odds(answers.of(2 * i), chosen)) / 2;
      if (begin == end) of_nothing[kind] = contrast;
      const double effect = effects[i++] = contrast - of_nothing[kind];
      if (end == begin + 1 && effect >= kLeastEffect) explanation[kind].push_back({kinds[kind].names[begin], effect});
    }
    for (std::vector<Reason>& reasons : explanation) {
      std::ranges::stable_sort(reasons, std::greater(), &Reason::effect);
      reasons.resize(std::min(reasons.size(), kShown));
    }
    return effects;
  };

  std::vector<Group> singles;
  for (const auto [group, effect] : std::views::zip(groups, weigh(groups, first))) {
    const std::vector<Reason>& reasons = explanation[group.kind];
    const double to_beat = reasons.size() == kShown ? reasons.back().effect : kLeastEffect;
    if (group.end <= group.begin + 1 || std::abs(effect) < to_beat / 2) continue;
    for (size_t thing = group.begin; thing < group.end; ++thing) singles.push_back({group.kind, thing, thing + 1});
  }
  weigh(singles, predict_copies(kinds, singles, {}, ask));
  return explanation;
}

}  // namespace hearsay::eval
