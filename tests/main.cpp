#include <gmock/gmock.h>

#include "cli/commands.h"

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  hearsay::cli::configure_process();
  return RUN_ALL_TESTS();
}
