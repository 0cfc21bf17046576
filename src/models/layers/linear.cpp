#include "models/layers/linear.h"

#include <cmath>

namespace hearsay::models {

double glorot(int64_t in, int64_t out) { return std::sqrt(6 / static_cast<double>(in + out)); }

Linear::Linear(Parameters& parameters, const std::string& name, int64_t in, int64_t out, Bias bias)
    : weight_(parameters.add(name + ".weight", {in, out}, glorot(in, out))) {
  if (bias == Bias::kWith) bias_ = parameters.add(name + ".bias", {out}, 0);
}

at::Tensor Linear::operator()(const at::Tensor& x) const {
  return bias_.defined() ? bias_.addmm(x, weight_) : x.mm(weight_);
}

}  // namespace hearsay::models
