#include "models/somps/features.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <ranges>
#include <unordered_set>

#include "base/text.h"
#include "text/tokeniser.h"

namespace hearsay::models::somps {
namespace {

using corpus::kNoTime;
using corpus::Post;
using corpus::Time;

constexpr double kHour = 3'600'000;
constexpr double kDay = 24 * kHour;

float elapsed(Time from, Time to, double unit) {
  if (from == kNoTime || to == kNoTime) return NAN;
  return static_cast<float>(std::max(static_cast<double>(to) - static_cast<double>(from), 0.0) / unit);
}

auto posts_of(const corpus::Thread& thread, Branch branch, const Config& config) {
  return thread.posts | std::views::filter([&kinds = config.kinds[branch]](const Post& post) {
           return std::ranges::find(kinds, post.kind) != kinds.end();
         });
}

Time first_share(const corpus::Thread& thread) {
  const auto share = std::ranges::find(thread.posts, corpus::Kind::kShare, &Post::kind);
  return share != thread.posts.end() && share->time != kNoTime ? share->time : thread.origin();
}

/// A `#` within a word, a link or an HTML entity begins none.
void add_hashtags(std::string_view text, std::unordered_set<std::string>& hashtags) {
  for (size_t at = text.find('#'); at != std::string_view::npos; at = text.find('#', at + 1)) {
    const unsigned char before = at > 0 ? text[at - 1] : ' ';
    if (std::isalnum(before) != 0 || before == '/' || before == '&') continue;
    const std::string_view rest = text.substr(at + 1, text.find_first_of(" \n", at) - at - 1);
    auto tokens = text::tokenise(rest, 1);
    if (!tokens.empty() && text::is_word(tokens[0])) hashtags.insert(std::move(tokens[0]));
  }
}

}  // namespace

Crowd crowd_of(const corpus::Thread& thread, Branch branch, const Config& config, const corpus::People& people) {
  const Time start = first_share(thread);
  Crowd crowd;
  for (const Post& post : posts_of(thread, branch, config)) {
    if (post.user == corpus::kNoRow) continue;
    const int64_t slot = std::ranges::find(crowd.users, post.user) - crowd.users.begin();
    if (slot == config.slots[branch]) continue;
    if (slot == std::ssize(crowd.users)) {
      const corpus::Profile& profile = people.profile(post.user);
      const float days = elapsed(profile.created, post.time, kDay);
      crowd.users.push_back(post.user);
      crowd.activity.insert(crowd.activity.end(), profile.values.begin(), profile.values.end());
      crowd.activity.back() /= days < 1 ? 1 : days;
      crowd.activity.insert(crowd.activity.end(), {days, branch == kShares ? 0 : elapsed(start, post.time, kHour)});
    }
    if (branch == kShares) ++crowd.activity[slot * kActivities + kEngagement];
  }
  for (size_t i = 0; i < crowd.activity.size(); ++i) {
    if (i % kActivities >= kActivityFlags) crowd.activity[i] = std::log1p(crowd.activity[i]);
  }
  return crowd;
}

std::vector<std::string_view> texts_of(const corpus::Thread& thread, Branch branch, const Config& config) {
  std::vector<std::string_view> texts;
  for (const Post& post : posts_of(thread, branch, config)) {
    if (!base::trim(post.text).empty()) texts.emplace_back(post.text);
  }
  return texts;
}

std::array<float, kCounts> counts_of(const corpus::Thread& thread) {
  std::array<double, kCounts> counts{};
  counts[kLikes] = counts[kLifetimeDays] = NAN;
  std::unordered_set<std::string> hashtags;
  std::unordered_set<corpus::Row> mentioned;
  for (const Post& post : thread.posts) {
    ++counts[static_cast<size_t>(post.kind)];
    add_hashtags(post.text, hashtags);
    mentioned.insert(post.mentions.begin(), post.mentions.end());
    if (post.likes >= 0) counts[kLikes] = std::fmax(counts[kLikes], 0) + static_cast<double>(post.likes);
    if (post.time != kNoTime) counts[kLifetimeDays] = elapsed(thread.posts[0].time, post.time, kDay);
  }
  counts[kHashtags] = static_cast<double>(hashtags.size());
  counts[kMentioned] = static_cast<double>(mentioned.size());
  std::array<float, kCounts> logs{};
  std::ranges::transform(counts, logs.begin(), [](double count) { return static_cast<float>(std::log1p(count)); });
  return logs;
}

}  // namespace hearsay::models::somps
