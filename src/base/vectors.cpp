#include "base/vectors.h"

#include <hwy/targets.h>

#include <cstdlib>

#include "base/error.h"
#include "base/text.h"

namespace hearsay::base {

void limit_vector_target() {
  const char* variable = std::getenv("HEARSAY_VECTORS");
  if (variable == nullptr || *variable == '\0') return;
  const std::string name = lower(variable);
  if (name != "avx2" && name != "sse2") throw InputError("HEARSAY_VECTORS takes avx2 or sse2, not \"{}\"", variable);
  // Highway gives wider targets lower bits.
  hwy::DisableTargets((name == "avx2" ? HWY_AVX2 : HWY_SSE2) - 1);
}

std::string vector_target() { return hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()); }

}  // namespace hearsay::base
