#pragma once

#include <cstdint>

namespace hearsay::models {

/// One direction of a BiLstm on the CPU. Its buffers are in the order of its own steps.
struct LstmPass {
  int64_t sequences;
  int64_t length;
  int64_t in;
  int64_t units;
  /// 1 reads from the end.
  int64_t direction;
  float* weights;
  /// [length, sequences, in + units + 1]: what the weights multiply.
  float* operands;
  /// [length, sequences, 4 × units]. The backward pass replaces them with the gradients of their sums.
  float* gates;
  /// [length + 1, sequences, units].
  float* cells;

  /// The row of inputs and states, which are by sequence and then position.
  int64_t place(int64_t step, int64_t sequence) const {
    return sequence * length + (direction == 0 ? step : length - 1 - step);
  }
};

// These take the sequences [begin, end). States are 2 × units wide, with a half for each direction.

void lstm_forward(const LstmPass& pass, const float* inputs, float* states, int64_t begin, int64_t end);
/// `of_inputs` may be null.
void lstm_backward(const LstmPass& pass, const float* of_states, float* of_inputs, int64_t begin, int64_t end);

}  // namespace hearsay::models
