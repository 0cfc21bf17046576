#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace hearsay::eval {

/// The index of a class, or the size of `classes` if it is not there. Failing the very name, it finds a class with the
/// same `key`, such as corpus::label_key.
template <class Key = std::identity>
int64_t find_class(std::span<const std::string> classes, const std::string& name, Key key = {}) {
  auto found = std::ranges::find(classes, name);
  if (found == classes.end()) found = std::ranges::find(classes, key(name), key);
  return found - classes.begin();
}

/// Appends to `all` those of `classes` that it lacks, and returns the index in `all` of each of `classes`.
template <class Key = std::identity>
std::vector<int64_t> merge_classes(std::vector<std::string>& all, std::span<const std::string> classes, Key key = {}) {
  std::vector<int64_t> columns;
  for (const std::string& name : classes) {
    if (columns.emplace_back(find_class(all, name, key)) == std::ssize(all)) all.push_back(name);
  }
  return columns;
}

}  // namespace hearsay::eval
