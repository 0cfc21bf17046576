#pragma once

#include <array>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "corpus/corpus.h"

namespace hearsay::corpus {

/// A user without its texts. What the corpus does not give is NaN.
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

/// What a thread may lack. The first three are the kinds of post; the others are those of anyone who posted.
enum class Ingredient { kShares, kReposts, kReplies, kProfiles, kFollows };
constexpr std::array<std::string_view, 5> kIngredientNames{"shares", "reposts", "replies", "profiles", "follows"};

/// A corpus's users by row, for any thread. It reads a block of them when one is first asked for, and keeps it.
class People {
 public:
  explicit People(Corpus corpus);

  const Profile& profile(Row user) const;
  /// These two are sorted.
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
