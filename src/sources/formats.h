#pragma once

#include <vector>

#include "sources/builder.h"
#include "sources/file.h"

namespace hearsay::sources {

// One a format. Each picks its own files out of all that lie under the user's path.

void read_glan(const std::vector<File>& files, Builder& builder);

}  // namespace hearsay::sources
