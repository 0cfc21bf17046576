#pragma once

#include <array>
#include <string>

#include "models/parameters.h"

namespace hearsay::models {

/// A bidirectional LSTM. `name.forward` and `name.backward` are of [in + units + 1, 4 × units]: they multiply the
/// input, the state and a 1, and give the input, forget, cell and output gates.
class BiLstm {
 public:
  BiLstm(Parameters& parameters, const std::string& name, int64_t in, int64_t units);

  /// From [sequences, length, in] to [sequences, length, 2 × units].
  at::Tensor operator()(const at::Tensor& x) const { return x.is_cpu() ? on_cpu(x) : on_any_device(x); }
  at::Tensor on_any_device(const at::Tensor& x) const;

 private:
  at::Tensor on_cpu(const at::Tensor& x) const;

  int64_t units_;
  std::array<at::Tensor, 2> weights_;
};

}  // namespace hearsay::models
