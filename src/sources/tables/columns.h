#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hearsay::sources {

/// The columns that one kind of table has.
struct Layout {
  std::string_view name;
  std::vector<std::string_view> required;
  std::vector<std::string_view> optional;
};

/// Finds our columns among the user's, in any letter case and order, and by --map.
class ColumnMap {
 public:
  /// Our column, and where the user's header has it.
  struct Binding {
    std::string_view column;
    size_t position;
  };

  ColumnMap() = default;
  /// Each is `[table.]ours=theirs`, or several of those with commas between. The sides may be swapped.
  explicit ColumnMap(const std::vector<std::string>& arguments);

  /// For prediction, which needs no labels: a renaming of a column that only training reads need not apply. Nor need
  /// those that a model `remembered`, which give way to the arguments.
  ColumnMap(const std::vector<std::string>& arguments, const std::vector<std::string>& remembered);

  /// A column that the header has twice is bound twice.
  std::vector<Binding> bind(const Layout& layout, const std::vector<std::string>& header) const;
  /// Records that a table was read with this header.
  void mark_used(const Layout& layout, const std::vector<std::string>& header);
  /// Refuses a renaming that applied to no table.
  void require_all_used() const;
  /// Both sides of every renaming.
  std::vector<std::string> names() const;

 private:
  struct Renaming {
    std::string left;
    std::string right;
    bool used = false;
    bool is_remembered = false;
  };

  static std::vector<Binding> apply(const Renaming& renaming, const Layout& layout,
                                    const std::vector<std::string>& header);

  std::vector<Renaming> renamings_;
};

}  // namespace hearsay::sources
