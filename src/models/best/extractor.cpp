#include "models/best/extractor.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "text/tokeniser.h"

namespace hearsay::models::best {
namespace {

using corpus::Kind;
using corpus::Row;
using corpus::Thread;
using linear::Bag;
using linear::key_of;
using linear::StoryFeatures;

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

/// Each is known by its place.
Bag measurements(const std::vector<double>& values) {
  Bag bag;
  for (uint32_t i = 0; i < values.size(); ++i) {
    if (std::isfinite(values[i])) bag.push_back({i, static_cast<float>(values[i])});
  }
  return bag;
}

double log_count(int64_t count) { return count < 0 ? kMissing : std::log1p(count); }

/// `BREAKING: Two dead in 3 cars` is `^B: Aa a a 0 a$`.
std::string outline_of(std::string_view text) {
  std::string outline = "^";
  for (const std::string_view word : base::words(text)) {
    for (const char c : word.starts_with("http") || word == "URL" ? "\1" : word) {
      const bool is_small = (c >= 'a' && c <= 'z') || (c & 0x80) != 0;
      const char kind = is_small ? 'a' : c >= 'A' && c <= 'Z' ? 'A' : c >= '0' && c <= '9' ? '0' : c;
      if (kind == 'A' && (outline.back() == 'A' || outline.back() == 'B')) {
        outline.back() = 'B';
      } else if (kind != outline.back() || (kind != 'a' && kind != '0')) {
        outline += kind;
      }
    }
    outline += ' ';
  }
  outline.back() = '$';
  return outline;
}

void read_source(const Thread& thread, StoryFeatures& features) {
  const std::string_view text = linear::source_of(thread);
  Bag& tokens = features[kSourceTokens] = tokens_of(text);
  // The source counts twice among its replies.
  for (const linear::Term& token : tokens) features[kSubject].push_back({token.key, 2});
  linear::add_grams(features[kSourceOutline], outline_of(text), 1, 4);
  std::vector<double> style{log_count(std::ssize(tokens))};
  const Cues cues = cues_in(tokens);
  for (size_t kind = 0; kind < cues.size(); ++kind) style.push_back(cues[kind] ? 1 : 0);
  features[kStyle] = measurements(style);
  linear::merge(tokens);
}

std::string without_mentions(std::string_view text) {
  std::string kept;
  for (const std::string_view word : base::words(text)) {
    if (!word.starts_with('@')) kept.append(word).append(" ");
  }
  return kept;
}

void read_replies(const Thread& thread, StoryFeatures& features) {
  ska::flat_hash_set<uint32_t> in_source;
  for (const linear::Term& token : features[kSourceTokens]) in_source.insert(token.key);
  const auto replies = linear::replies_of(thread);
  if (replies.empty()) return;
  std::vector<double> stance(Cues().size());
  double length = 0;
  double echo = 0;
  for (const std::string_view reply : replies) {
    const bool is_unspaced = text::is_unspaced(reply);
    const std::string text = is_unspaced ? std::string(reply) : without_mentions(reply);
    const Bag tokens = tokens_of(text);
    features[kSubject].insert(features[kSubject].end(), tokens.begin(), tokens.end());
    if (is_unspaced) {
      features[kReplyCharacters].insert(features[kReplyCharacters].end(), tokens.begin(), tokens.end());
    } else {
      linear::add_grams_within_words(features[kReplyCharacters], text::plain(text), 3, 5);
    }
    const Cues cues = cues_in(tokens);
    for (size_t kind = 0; kind < cues.size(); ++kind) stance[kind] += cues[kind] ? 1 : 0;
    length += log_count(std::ssize(tokens));
    const auto echoed = std::ranges::count_if(tokens, [&](auto token) { return in_source.count(token.key) > 0; });
    echo += static_cast<double>(echoed) / std::max<double>(1, tokens.size());
  }
  const auto count = static_cast<double>(replies.size());
  for (double& share : stance) share = std::sqrt(share / (count + 2));
  stance.insert(stance.end(), {std::log1p(count), length / count, echo / count});
  features[kStance] = measurements(stance);
}

/// Only the first day counts. How long a cascade has run since would tell how old the story was when it was collected.
Bag cascade_of(const Thread& thread) {
  constexpr double kDay = 24 * 60;
  std::array<double, corpus::kKindNames.size()> kinds{};
  std::vector<double> delays;
  double latest = 0;
  double posts = 0;
  double nested = 0;
  for (const corpus::Post& post : thread.posts) {
    if (post.time != corpus::kNoTime) {
      latest = std::max(0.0, static_cast<double>(post.time - thread.origin()) / 60'000);
      if (latest > kDay) continue;
      if (post.user != thread.story.author || post.kind != Kind::kShare) delays.push_back(latest);
    }
    ++posts;
    ++kinds[static_cast<size_t>(post.kind)];
    nested += post.parent != corpus::kNoRow ? 1 : 0;
  }
  const auto within = [&](double minutes) {
    return static_cast<double>(std::ranges::upper_bound(delays, minutes) - delays.begin());
  };
  // A thread with no post after its first hour may only have begun, so its totals would mislead.
  const bool is_young = latest <= 60 && (thread.posts.empty() || thread.posts.back().time != corpus::kNoTime);
  std::vector<double> values;
  for (const double minutes : {1, 5, 30, 240})
    values.push_back(is_young && minutes > latest ? kMissing : std::log1p(within(minutes)));
  if (is_young) return measurements(values);

  values.insert(values.end(), {nested / posts, log_count(thread.posts[0].likes)});
  for (const double count : kinds) values.push_back(std::log1p(count));
  values.push_back(std::log((1 + kinds[static_cast<size_t>(Kind::kReply)]) / (1 + posts)));
  const auto timed = static_cast<double>(delays.size());
  for (const double minutes : {2, 10, 60, 360}) values.push_back((within(minutes) + 0.5) / (timed + 1));
  for (const double share : {0.0, 0.1, 0.25, 0.5, 0.75, 0.9})
    values.push_back(delays.empty() ? kMissing : std::log1p(delays[static_cast<size_t>(share * timed)]));
  return measurements(values);
}

}  // namespace

std::vector<linear::Rule> block_rules() {
  using linear::Weighting;
  std::vector<linear::Rule> rules(kBlocks, {.weighting = Weighting::kStandard});
  std::fill_n(rules.begin(), kStyle, linear::Rule{.weighting = Weighting::kTfIdf, .counts_unknown = true});
  for (const Block block : {kEarlySpreaders, kSpreaders, kOrigin}) rules[block].weighting = Weighting::kPlain;
  rules[kSourceTokens].weighting = Weighting::kTf;
  return rules;
}

corpus::EvidenceSet needed_by(size_t block) {
  switch (block) {
    case kReplyWords:
    case kReplyCharacters:
    case kSubject:
    case kStance:
      return corpus::kHasReplies;
    case kEarlySpreaders:
      return corpus::kHasSpreaders | corpus::kHasTimes;
    case kSpreaders:
      return corpus::kHasSpreaders;
    case kOrigin:
      return corpus::kHasOrigin;
    case kCascade:
      return corpus::kHasTimes;
    case kAuthorProfile:
      return corpus::kHasProfiles;
    case kCrowdProfile:
      return corpus::kHasProfiles | corpus::kHasSpreaders;
    case kReplierProfile:
      return corpus::kHasProfiles | corpus::kHasSpreaders | corpus::kHasReplies;
    default:
      return 0;
  }
}

FeatureExtractor::FeatureExtractor(const corpus::Corpus& corpus) : spreaders_(corpus), profiles_(1) {
  constexpr Row kBlock = 1 << 14;
  profiles_[0].fill(kMissing);
  for (Row first = 0; first < corpus.counts().users; first += kBlock) {
    for (const corpus::User& user : corpus.users(first, std::min(first + kBlock, corpus.counts().users))) {
      // An account's age is left out: it grows with the story's date.
      Profile profile{};
      float* next = profile.data();
      for (const int64_t count :
           std::initializer_list<int64_t>{user.followers, user.friends, user.listed, user.favourites, user.statuses,
                                          user.verified, user.geo_enabled, user.default_profile, user.default_image,
                                          user.followers < 0 ? -1 : std::ssize(user.description)}) {
        *next++ = static_cast<float>(log_count(count));
      }
      *next = profile[0] - profile[1];
      const bool is_known = !std::ranges::all_of(profile, [](float value) { return std::isnan(value); });
      profile_of_.push_back(is_known ? profiles_.size() : 0);
      if (is_known) profiles_.push_back(profile);
    }
  }
}

Bag FeatureExtractor::mean_profile(std::span<const Row> users) const {
  std::vector<double> sums(Profile().size());
  std::vector<double> counts(sums.size());
  for (const Row user : users) {
    if (user == corpus::kNoRow || profile_of_[user] == 0) continue;
    const Profile& profile = profiles_[profile_of_[user]];
    for (size_t i = 0; i < profile.size(); ++i) {
      if (std::isnan(profile[i])) continue;
      sums[i] += profile[i];
      ++counts[i];
    }
  }
  std::ranges::transform(sums, counts, sums.begin(), std::divides());
  return measurements(sums);
}

StoryFeatures FeatureExtractor::extract(const Thread& thread) const {
  const corpus::Story& story = thread.story;
  StoryFeatures features = linear::features_of(thread, spreaders_);
  features.resize(kBlocks);
  read_source(thread, features);
  read_replies(thread, features);
  features[kCascade] = cascade_of(thread);

  if (story.author != corpus::kNoRow) features[kOrigin].push_back(features[kSpreaders].front());
  if (!story.publisher.empty()) features[kOrigin].push_back({key_of("by " + story.publisher), 1});
  for (const std::string& tag : story.tags) features[kOrigin].push_back({key_of("on " + tag), 0.5});
  for (const Block block : {kReplyCharacters, kSubject, kSourceOutline, kOrigin}) linear::merge(features[block]);

  std::vector<Row> crowd;
  std::vector<Row> repliers;
  for (const corpus::Post& post : thread.posts) {
    if (post.user == story.author) continue;
    crowd.push_back(post.user);
    if (post.kind == Kind::kReply) repliers.push_back(post.user);
  }
  features[kAuthorProfile] = mean_profile({&story.author, 1});
  features[kCrowdProfile] = mean_profile(crowd);
  features[kReplierProfile] = mean_profile(repliers);
  return features;
}

}  // namespace hearsay::models::best
