#pragma once

#include <array>
#include <deque>
#include <string>
#include <vector>

#include "sources/builder.h"
#include "sources/tables/table_reader.h"

namespace hearsay::sources {

enum class Role { kStories, kPosts, kUsers, kFollows, kMentions };
constexpr std::array<std::string_view, 5> kRoleNames{"stories", "posts", "users", "follows", "mentions"};

/// The user's tables. It decides which kind of table each file is, and binds its columns.
class TableSet {
 public:
  explicit TableSet(Builder& builder) : builder_(builder) {}

  /// Reports the files that it leaves out.
  void open(const std::vector<File>& files);

  /// In the order of reading.
  const std::vector<TableReader*>& operator[](Role role) const { return by_role_[static_cast<size_t>(role)]; }
  /// Whether there is no stories table, so that the posts without a parent are the stories.
  bool has_threads() const { return (*this)[Role::kStories].empty(); }
  /// The tables that give the stories.
  const std::vector<TableReader*>& main() const { return (*this)[has_threads() ? Role::kPosts : Role::kStories]; }
  /// The stories table that lies beside this posts table and is named like it, or null.
  const TableReader* stories_of(const TableReader& posts) const;

  /// A sentence that names a better format, if the columns of some table are those of a platform's API.
  const std::string& advice() const { return advice_; }

 private:
  std::vector<TableReader*>& tables(Role role) { return by_role_[static_cast<size_t>(role)]; }
  std::vector<File> unpack_tables(const std::vector<File>& files);
  TableReader* load(const File& file, bool may_be_headerless);
  void assign_by_columns(const std::vector<File>& files);
  void bind(TableReader& table, Role role);

  Builder& builder_;
  std::deque<TableReader> readers_;
  std::array<std::vector<TableReader*>, kRoleNames.size()> by_role_;
  std::string advice_;
};

/// Whether a table of stories or posts has columns that describe their authors.
bool has_profiles(const TableReader& table);

}  // namespace hearsay::sources
