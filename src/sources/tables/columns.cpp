#include "sources/tables/columns.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/format.h"
#include "base/text.h"

namespace hearsay::sources {
namespace {

/// Turns a name such as `Geo Enabled` into geo_enabled.
std::string normalised(std::string_view name) {
  std::string plain = base::lower(base::trim(name));
  std::ranges::replace_if(plain, [](char c) { return c == ' ' || c == '-'; }, '_');
  return plain;
}

std::string_view without_table(std::string_view name, const Layout& layout) {
  return name.starts_with(base::format("{}.", layout.name)) ? name.substr(layout.name.size() + 1) : name;
}

std::vector<std::string_view> all_columns(const Layout& layout) {
  auto columns = layout.required;
  columns.append_range(layout.optional);
  return columns;
}

}  // namespace

ColumnMap::ColumnMap(const std::vector<std::string>& arguments) {
  for (const std::string& argument : arguments) {
    for (const std::string_view pair : base::split(argument, ',')) {
      const auto sides = base::split(pair, '=');
      if (sides.size() != 2 || base::trim(sides[0]).empty() || base::trim(sides[1]).empty()) {
        throw InputError("--map takes ours=yours, as in text=body or posts.user=uid, not \"{}\"", pair);
      }
      renamings_.push_back({std::string(base::trim(sides[0])), std::string(base::trim(sides[1]))});
    }
  }
}

ColumnMap::ColumnMap(const std::vector<std::string>& arguments, const std::vector<std::string>& remembered)
    : ColumnMap(arguments) {
  const auto is_for_training = [](const std::string& side) {
    constexpr std::array<std::string_view, 4> kColumns{"label", "event", "split", "rating"};
    return std::ranges::contains(kColumns, normalised(side.substr(side.rfind('.') + 1)));
  };
  for (Renaming& renaming : renamings_)
    renaming.used = is_for_training(renaming.left) || is_for_training(renaming.right);
  for (const Renaming& renaming : ColumnMap(remembered).renamings_)
    renamings_.push_back({renaming.left, renaming.right, true, true});
}

std::vector<ColumnMap::Binding> ColumnMap::apply(const Renaming& renaming, const Layout& layout,
                                                 const std::vector<std::string>& header) {
  const auto columns = all_columns(layout);
  std::vector<Binding> bindings;
  const auto attempt = [&](const std::string& ours, const std::string& theirs) {
    const auto column = std::ranges::find(columns, normalised(without_table(ours, layout)));
    const std::string wanted = normalised(without_table(theirs, layout));
    for (size_t i = 0; i < header.size() && column != columns.end(); ++i) {
      if (normalised(header[i]) == wanted) bindings.push_back({*column, i});
    }
  };
  attempt(renaming.left, renaming.right);
  if (bindings.empty()) attempt(renaming.right, renaming.left);
  return bindings;
}

std::vector<ColumnMap::Binding> ColumnMap::bind(const Layout& layout, const std::vector<std::string>& header) const {
  std::vector<Binding> renamed;
  for (const Renaming& renaming : renamings_) {
    for (const Binding& binding : apply(renaming, layout, header)) {
      const auto clashes = [&](const Binding& other) {
        return other.column == binding.column || other.position == binding.position;
      };
      if (!renaming.is_remembered || std::ranges::none_of(renamed, clashes)) renamed.push_back(binding);
    }
  }
  std::vector<Binding> bindings = renamed;
  const auto columns = all_columns(layout);
  for (size_t i = 0; i < header.size(); ++i) {
    const auto column = std::ranges::find(columns, normalised(header[i]));
    const auto overrides = [&](const Binding& other) { return other.column == *column || other.position == i; };
    if (column != columns.end() && std::ranges::none_of(renamed, overrides)) bindings.push_back({*column, i});
  }
  return bindings;
}

void ColumnMap::mark_used(const Layout& layout, const std::vector<std::string>& header) {
  for (Renaming& renaming : renamings_) renaming.used |= !apply(renaming, layout, header).empty();
}

void ColumnMap::require_all_used() const {
  for (const auto& [left, right, used, is_remembered] : renamings_) {
    if (used) continue;
    throw InputError(
        "--map {}={} applies to no table; one side must be a column of Hearsay's, and the other one of yours", left,
        right);
  }
}

std::vector<std::string> ColumnMap::names() const {
  std::vector<std::string> names;
  for (const Renaming& renaming : renamings_) names.insert(names.end(), {renaming.left, renaming.right});
  return names;
}

}  // namespace hearsay::sources
