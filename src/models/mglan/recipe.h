#pragma once

#include <memory>

#include "models/settings.h"

namespace hearsay::models::mglan {

/// GLAN learns its node features with the classifier.
std::unique_ptr<Recipe> glan_recipe();
/// MGLAN takes them from MetaPath2Vec.
std::unique_ptr<Recipe> mglan_recipe();

}  // namespace hearsay::models::mglan
