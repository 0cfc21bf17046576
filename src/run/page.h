#pragma once

#include "run/finished.h"

namespace hearsay::run {

/// The contents of report.html. Without the corpus it has no map, and no story's text.
std::string page_of(Finished run, const std::optional<corpus::Corpus>& corpus);

}  // namespace hearsay::run
