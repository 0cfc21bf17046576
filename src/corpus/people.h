#pragma once

#include <array>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "corpus/corpus.h"

namespace hearsay::corpus {

/// A user's numeric features. Missing values are NaN.
struct Profile {
  enum Field : size_t {
    kProtected,
    kVerified,
    kGeoEnabled,
    kDefaultProfile,
    kDefaultImage,
    kDescriptionWords,
    kNameWords,
    kFollowers,
    kFriends,
    kListed,
    kFavourites,
    kMaxPostsADay,
    kStatuses,
    kFields,
  };

  explicit Profile(const User& user);
  bool is_known() const;

  Time created;
  std::array<float, kFields> values;
};

/// What `split.require` can demand of a thread: posts of some kind, or a poster who has a profile or follows.
enum class Ingredient { kShares, kReposts, kReplies, kProfiles, kFollows };
constexpr std::array<std::string_view, 5> kIngredientNames{"shares", "reposts", "replies", "profiles", "follows"};

/// Thread-safe access to a corpus's users by row. It reads them in blocks on first use, and caches the blocks.
class People {
 public:
  explicit People(Corpus corpus);

  const Profile& profile(Row user) const;
  /// Both lists are sorted.
  std::span<const int32_t> followers(Row user) const;
  std::span<const int32_t> followees(Row user) const;

  bool has(const Thread& thread, Ingredient ingredient) const;

 private:
  template <class T>
  struct Block {
    std::mutex mutex;
    bool is_read = false;
    T contents;
  };

  template <class T, class Read>
  const T& contents(std::vector<Block<T>>& blocks, Row user, Read read) const;

  Corpus corpus_;
  mutable std::vector<Block<std::vector<Profile>>> profiles_;
  mutable std::vector<Block<Neighbours>> followers_;
  mutable std::vector<Block<Neighbours>> followees_;
};

}  // namespace hearsay::corpus
