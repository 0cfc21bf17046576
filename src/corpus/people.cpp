#include "corpus/people.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace hearsay::corpus {
namespace {

constexpr Row kBlock = 1024;

float known(int64_t value) { return value < 0 ? NAN : static_cast<float>(value); }

}  // namespace

Profile::Profile(const User& user)
    : created(user.created),
      values{known(user.is_protected),
             known(user.verified),
             known(user.geo_enabled),
             known(user.default_profile),
             known(user.default_image),
             known(user.description.empty() ? -1 : std::ssize(base::words(user.description))),
             known(user.name.empty() ? -1 : std::ssize(base::words(user.name))),
             known(user.followers),
             known(user.friends),
             known(user.listed),
             known(user.favourites),
             known(user.max_posts_a_day),
             known(user.statuses)} {
  // Many people leave their description empty.
  if (user.description.empty() && is_known()) values[kDescriptionWords] = 0;
}

bool Profile::is_known() const {
  return created != kNoTime || std::ranges::any_of(values, [](float value) { return !std::isnan(value); });
}

People::People(Corpus corpus)
    : corpus_(std::move(corpus)),
      profiles_(corpus_.counts().users / kBlock + 1),
      followers_(profiles_.size()),
      followees_(profiles_.size()) {}

template <class T, class Read>
const T& People::contents(std::vector<Block<T>>& blocks, Row user, Read read) const {
  Block<T>& block = blocks.at(user / kBlock);
  const std::scoped_lock lock(block.mutex);
  const Row first = user - user % kBlock;
  if (!block.is_read) block.contents = read(first, std::min(first + kBlock, corpus_.counts().users));
  block.is_read = true;
  return block.contents;
}

const Profile& People::profile(Row user) const {
  return contents(profiles_, user, [&](Row begin, Row end) {
    const auto users = corpus_.users(begin, end);
    return std::vector<Profile>(users.begin(), users.end());
  })[user % kBlock];
}

std::span<const int32_t> People::followers(Row user) const {
  return contents(followers_, user, std::bind_front(&Corpus::followers, &corpus_)).of(user % kBlock);
}

std::span<const int32_t> People::followees(Row user) const {
  return contents(followees_, user, std::bind_front(&Corpus::followees, &corpus_)).of(user % kBlock);
}

bool People::has(const Thread& thread, Ingredient ingredient) const {
  return std::ranges::any_of(thread.posts, [&](const Post& post) {
    if (ingredient < Ingredient::kProfiles) return post.kind == static_cast<Kind>(ingredient);
    if (post.user == kNoRow) return false;
    if (ingredient == Ingredient::kProfiles) return profile(post.user).is_known();
    return !followees(post.user).empty() || !followers(post.user).empty();
  });
}

}  // namespace hearsay::corpus
