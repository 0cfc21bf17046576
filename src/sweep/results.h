#pragma once

#include <string>
#include <vector>

#include "io/output.h"
#include "report/table.h"
#include "sweep/outline.h"
#include "sweep/standings.h"

namespace hearsay::sweep {

/// Writes leaderboard.csv, best.yaml and report.html, and returns a few lines for a person. Throws if there is no
/// winner.
std::string write_results(const base::Path& folder, const Outline& outline);

/// Refuses a folder in which the sweep would replace something that no sweep wrote.
void require_usable_folder(const base::Path& folder, const io::OutputGuard& guard);

/// Whether it is the first line of the table that `report` makes of a sweep, with no column added.
bool is_report_header(std::string_view line);

/// The HTML report: the winners, each setting's effect, the leaderboard and the failures.
std::string page(const Outline& outline, const std::vector<Standing>& standings);

report::Table leaderboard(const Outline& outline, const std::vector<Standing>& standings, size_t most_rows = SIZE_MAX);

}  // namespace hearsay::sweep
