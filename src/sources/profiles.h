#pragma once

#include <memory>
#include <vector>

#include "sources/builder.h"

namespace hearsay::sources {

/// Numbers the users of an export, and gathers the profiles that come with their posts.
class Profiles {
 public:
  /// Returns kNoRow for an empty id.
  Row number(std::string_view id);
  /// Each field takes the latest value that is not missing.
  void add(corpus::User user);

  int64_t size() const { return ids_.size(); }
  std::string_view id(Row number) const { return ids_[number]; }
  /// Null for a user with no profile.
  const corpus::User* profile(Row number) const { return users_[number].profile.get(); }
  /// The user's row in the corpus. The first call adds the user, so those whose posts were left out stay out.
  Row row(Row number, Builder& builder);

 private:
  struct Entry {
    std::unique_ptr<corpus::User> profile;
    Row row = kNoRow;
  };

  base::Interner ids_;
  std::vector<Entry> users_;
};

}  // namespace hearsay::sources
