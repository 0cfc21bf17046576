#pragma once

#include "run/folder.h"
#include "run/record.h"

namespace hearsay::run {

/// Collective. Says how the last epoch went, and adds it to the folder's logs.
void log_epoch(const train::History& history, const Settings& settings, const Folder& folder);

/// Collective. Writes what is left of a training run's results, and last of all the mark that it is finished.
void conclude(const Record& record, const Settings& settings, const corpus::Corpus& corpus, const Folder& folder);

/// Writes a finished run's report.html again, from what its folder now holds. Not collective.
void rewrite_report(const base::Path& folder, const corpus::Corpus& corpus);

}  // namespace hearsay::run
