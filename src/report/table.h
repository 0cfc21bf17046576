#pragma once

#include <string>
#include <vector>

#include "eval/result.h"
#include "metrics/bootstrap.h"

namespace hearsay::report {

/// A cell of plain text, which each format escapes in its own way.
struct Cell {
  Cell(std::string plain = "") : text(std::move(plain)) {}
  Cell(const char* plain) : text(plain) {}

  /// Aligned to the right. NaN is "n/a".
  static Cell number(double value, int decimals = 3);
  /// "0.907 ± 0.009", or the mean alone if the deviation is NaN.
  static Cell spread(const metrics::Spread& spread);
  /// The value, with its interval as the aside unless that is NaN.
  static Cell estimate(const eval::Estimate& estimate);

  std::string text;
  /// Follows the text in smaller type.
  std::string aside;
  /// The numbers behind the text. In CSV each has its own column, named by the header and this suffix.
  std::vector<std::pair<std::string, double>> figures;
  bool strong = false;
  /// From 0 to 1, tints the cell in a page.
  double heat = 0;
};

struct Table {
  std::string title;
  std::vector<std::string> header;
  std::vector<std::vector<Cell>> rows;
  /// Shown under it.
  std::string note;

  std::string html() const;
  std::string markdown() const;
  /// The header and the rows alone, with every digit. NaN is empty.
  std::string csv() const;
  /// A `table` that needs no package.
  std::string latex() const;
};

}  // namespace hearsay::report
