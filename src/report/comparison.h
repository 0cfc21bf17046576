#pragma once

#include "eval/comparison.h"
#include "report/table.h"

namespace hearsay::report {

/// The test scores, the gains if there are any, and F1 by class.
std::vector<Table> comparison_tables(const eval::Comparison& comparison);
std::string comparison_page(const eval::Comparison& comparison);
/// All the figures in one table, with a single number in each cell.
Table comparison_csv_table(const eval::Comparison& comparison);
/// Whether this is the first line of such a table as CSV, with no column added.
bool is_comparison_header(std::string_view line);

}  // namespace hearsay::report
