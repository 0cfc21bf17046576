#pragma once

#include <memory>
#include <vector>

#include "embed/stage.h"
#include "models/featuriser.h"

namespace hearsay::models {

class Network;

/// What the common training loop fits.
struct Model {
  std::shared_ptr<Featuriser> featuriser;
  std::shared_ptr<Network> network;
  /// The stages that train those of the featuriser's tables that are graph embeddings.
  std::vector<std::shared_ptr<embed::Stage>> embeddings;
};

}  // namespace hearsay::models
