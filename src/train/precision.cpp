#include "train/precision.h"

#include <ATen/autocast_mode.h>

namespace hearsay::train {

PrecisionScope::PrecisionScope(Precision precision, c10::DeviceType device) : device_(device) {
  at::autocast::set_autocast_dtype(device, at::kBFloat16);
  // The cache would go on serving the weights of an earlier step.
  at::autocast::set_autocast_cache_enabled(false);
  at::autocast::set_autocast_enabled(device, precision == Precision::kBf16);
}

PrecisionScope::~PrecisionScope() { at::autocast::set_autocast_enabled(device_, false); }

}  // namespace hearsay::train
