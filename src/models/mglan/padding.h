#pragma once

#include "models/model.h"

namespace hearsay::models::mglan {

/// Model::pad() for a batch of make_batch(). A last, made-up story owns all the made-up replies and nodes.
void pad_batch(Batch& batch, PaddedShape& room);

}  // namespace hearsay::models::mglan
