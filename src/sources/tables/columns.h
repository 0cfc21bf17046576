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

/// Matches the columns of a layout to the user's header, in any letter case and order, and applies --map.
class ColumnMap {
 public:
  /// A column of the layout, and its position in the user's header.
  struct Binding {
    std::string_view column;
    size_t position;
  };

  ColumnMap() = default;
  /// Each argument is `[table.]ours=theirs`, or a comma-separated list of those. The two sides may be swapped.
  explicit ColumnMap(const std::vector<std::string>& arguments);

  /// For prediction. A renaming of a column that only training reads, such as the label, may go unused. So may the
  /// renamings that the model `remembered`, and `arguments` take precedence over those.
  ColumnMap(const std::vector<std::string>& arguments, const std::vector<std::string>& remembered);

  /// A column that the header has twice is bound twice.
  std::vector<Binding> bind(const Layout& layout, const std::vector<std::string>& header) const;
  /// Records that a table was read with this header.
  void mark_used(const Layout& layout, const std::vector<std::string>& header);
  /// Throws an InputError if some renaming applied to no table.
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
