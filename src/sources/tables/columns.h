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

  std::vector<std::string_view> columns() const;
};

/// The first names of a header, in quotes, for a message.
std::string listed_columns(const std::vector<std::string>& header);

/// Matches the columns of a layout to the user's header, in any letter case and order, and applies --map.
class ColumnMap {
 public:
  /// A column of the layout, and its position in the user's header.
  struct Binding {
    std::string_view column;
    size_t position;
    bool is_renamed = false;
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
  void mark_used(const Layout& layout, const std::vector<std::string>& header, const std::string& path);
  /// Why the renaming that should have given this column did not, or nothing if there is no such renaming.
  std::string failure_for(std::string_view column, const Layout& layout, const std::vector<std::string>& header) const;
  /// Throws an InputError if some renaming applied to no table. It lists the columns on both sides.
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

  struct SeenTable {
    std::string path;
    Layout layout;
    std::vector<std::string> header;
  };

  std::vector<Renaming> renamings_;
  /// The first table with each layout and header.
  std::vector<SeenTable> seen_;
};

}  // namespace hearsay::sources
