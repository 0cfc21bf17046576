#include "sources/tables/columns.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "base/error.h"
#include "base/format.h"
#include "base/text.h"
#include "io/file.h"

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

}  // namespace

std::vector<std::string_view> Layout::columns() const {
  auto columns = required;
  columns.append_range(optional);
  return columns;
}

std::string listed_columns(const std::vector<std::string>& header) {
  constexpr size_t kShown = 60;
  const std::string shown = base::join(header | std::views::take(kShown) | std::views::transform(io::in_quotes), ", ");
  return header.size() > kShown ? base::format("{} and {} more", shown, header.size() - kShown) : shown;
}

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
  const auto columns = layout.columns();
  std::vector<Binding> bindings;
  const auto attempt = [&](const std::string& ours, const std::string& theirs) {
    const auto column = std::ranges::find(columns, normalised(without_table(ours, layout)));
    const std::string wanted = normalised(without_table(theirs, layout));
    for (size_t i = 0; i < header.size() && column != columns.end(); ++i) {
      if (normalised(header[i]) == wanted) bindings.push_back({*column, i, true});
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
  const auto columns = layout.columns();
  for (size_t i = 0; i < header.size(); ++i) {
    const auto column = std::ranges::find(columns, normalised(header[i]));
    const auto overrides = [&](const Binding& other) { return other.column == *column || other.position == i; };
    if (column != columns.end() && std::ranges::none_of(renamed, overrides)) bindings.push_back({*column, i});
  }
  return bindings;
}

void ColumnMap::mark_used(const Layout& layout, const std::vector<std::string>& header, const std::string& path) {
  for (Renaming& renaming : renamings_) renaming.used |= !apply(renaming, layout, header).empty();
  const auto is_alike = [&](const SeenTable& seen) { return seen.layout.name == layout.name && seen.header == header; };
  if (std::ranges::none_of(seen_, is_alike)) seen_.push_back({path, layout, header});
}

std::string ColumnMap::failure_for(std::string_view column, const Layout& layout,
                                   const std::vector<std::string>& header) const {
  for (const Renaming& renaming : renamings_) {
    if (renaming.is_remembered || normalised(without_table(renaming.left, layout)) != column) continue;
    return base::format("--map {}={} fails: there is no column {}{} among {}", renaming.left, renaming.right,
                        io::in_quotes(renaming.right), base::suggestion(renaming.right, header),
                        listed_columns(header));
  }
  return "";
}

void ColumnMap::require_all_used() const {
  std::vector<std::string> yours;
  std::string tables;
  for (const auto& [path, layout, header] : seen_) {
    for (const std::string& name : header) yours.push_back(normalised(name));
    tables += base::format("\n{} has {}; as a {} table, it may have {}", path, listed_columns(header), layout.name,
                           base::join(layout.columns(), ", "));
  }
  const auto is_yours = [&](const std::string& name) { return std::ranges::contains(yours, normalised(name)); };
  std::vector<std::string> failures;
  for (const auto& [left, right, used, is_remembered] : renamings_) {
    if (used) continue;
    const std::string cause =
        is_yours(right) ? base::format("no table that has {} may have {}", io::in_quotes(right), io::in_quotes(left))
                        : base::format("none has {}{}", io::in_quotes(right), base::suggestion(right, yours));
    // A missing column comes first: it may be why a table was taken for another kind, so that other pairs fail too.
    failures.insert(is_yours(right) ? failures.end() : failures.begin(),
                    base::format("--map {}={} applies to no table: {}", left, right, cause));
  }
  if (!failures.empty()) throw InputError("{}{}", base::join(failures, "\n"), tables);
}

std::vector<std::string> ColumnMap::names() const {
  std::vector<std::string> names;
  for (const Renaming& renaming : renamings_) names.insert(names.end(), {renaming.left, renaming.right});
  return names;
}

}  // namespace hearsay::sources
