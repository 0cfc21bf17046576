#include "models/layers/matmul.h"

#include <ATen/Context.h>
#include <ATen/ops/randn.h>
#include <gtest/gtest.h>

#include <array>

#include "support/vector_targets.h"

namespace hearsay::models {
namespace {

at::Tensor matrix(int64_t rows, int64_t columns, bool transposed) {
  return transposed ? at::randn({columns, rows}).t() : at::randn({rows, columns});
}

TEST(Product, AgreesWithLibTorchOnEveryTarget) {
  at::manual_seed(1);
  for_each_vector_target([] {
    for (const auto [m, k, n] :
         {std::array{0, 3, 2}, {2, 0, 3}, {1, 1, 1}, {7, 33, 17}, {13, 1100, 65}, {90, 300, 300}}) {
      for (int layout = 0; layout < 4; ++layout) {
        const at::Tensor a = matrix(m, k, layout % 2 == 1);
        const at::Tensor b = matrix(k, n, layout / 2 == 1);
        const at::Tensor bias = at::randn({n});
        for (const auto product : {models::matmul, matmul_by_panels})
          EXPECT_TRUE(product(a, b, bias).allclose(bias.addmm(a, b), 1e-4, 1e-3)) << m << " " << k << " " << n;
      }
    }
  });
}

}  // namespace
}  // namespace hearsay::models
