#pragma once

#include <cmath>

#include "models/layers/layer.h"
#include "models/layers/lstm.h"

namespace hearsay::models {

/// A bidirectional LSTM, from [sequences, length, in] to [sequences, length, 2 × units].
class BiLstm : public Layer {
 public:
  BiLstm(Scope scope, int64_t in, int64_t units)
      : Layer(std::move(scope)),
        weights{add_parameter("forward", {in + units + 1, 4 * units}, 1 / std::sqrt(units)),
                add_parameter("backward", {in + units + 1, 4 * units}, 1 / std::sqrt(units))} {}

  at::Tensor forward(const at::Tensor& x) const { return (x.is_cpu() ? lstm_on_cpu : lstm_by_aten)(x, weights); }

  LstmWeights weights;
};

}  // namespace hearsay::models
