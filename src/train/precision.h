#pragma once

#include <c10/core/DeviceType.h>

#include "train/settings.h"

namespace hearsay::train {

/// While it lives, this thread's matrix products have that precision. Weights and gradients stay in float32.
class PrecisionScope {
 public:
  PrecisionScope(Precision precision, c10::DeviceType device);
  PrecisionScope(const PrecisionScope&) = delete;
  PrecisionScope& operator=(const PrecisionScope&) = delete;
  ~PrecisionScope();

 private:
  c10::DeviceType device_;
};

}  // namespace hearsay::train
