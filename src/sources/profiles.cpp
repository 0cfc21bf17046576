#include "sources/profiles.h"

namespace hearsay::sources {

Row Profiles::number(std::string_view id) {
  if (id.empty()) return kNoRow;
  const auto [number, is_new] = ids_.insert(id);
  if (is_new) users_.emplace_back();
  return number;
}

void Profiles::add(corpus::User user) {
  static const corpus::User kMissing;
  if (user.id.empty()) return;
  auto& known = users_[number(user.id)].profile;
  if (!known) known = std::make_unique<corpus::User>();
  corpus::for_each_column<corpus::User>([&](std::string_view, auto member) {
    if (user.*member != kMissing.*member) (*known).*member = std::move(user.*member);
  });
}

Row Profiles::row(Row number, Builder& builder) {
  if (number == kNoRow) return kNoRow;
  auto& [profile, row] = users_[number];
  if (row == kNoRow) row = profile ? builder.profile(*profile) : builder.user(ids_[number]);
  return row;
}

}  // namespace hearsay::sources
