#pragma once

#include <string>

#include "io/json_file.h"

/// A finished run's metrics.json holds the checksums of the other files that later commands read.
namespace hearsay::run {

/// The value of its key `files`.
io::Json checksums_of(const base::Path& folder);

/// Refuses a file of a finished run that is not as the run wrote it. Runs of 0.2.0 have no checksums.
void require_intact(const base::Path& folder, const std::string& name);

/// Whether this report.html is as Hearsay wrote it. One of 0.2.0 is not signed, and is known by its footer.
bool is_own_page(const base::Path& file);

}  // namespace hearsay::run
