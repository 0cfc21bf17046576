#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace hearsay {

/// Calls `check` once for each vector target that was compiled and that this machine can run.
template <class Check>
void for_each_vector_target(Check check) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace hearsay
