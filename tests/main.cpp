#include <gmock/gmock.h>

#include "base/vectors.h"

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  hearsay::base::limit_vector_target();
  return RUN_ALL_TESTS();
}
