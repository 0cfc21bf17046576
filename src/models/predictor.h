#pragma once

#include <memory>

#include "dist/resources.h"
#include "models/estimator.h"
#include "models/model.h"

namespace hearsay::models {

/// Applies a model whose weights have been loaded. It reads threads through Model::admit().
std::unique_ptr<Predictor> predictor_of(std::unique_ptr<Model> model, int64_t classes, dist::Resources resources);

}  // namespace hearsay::models
