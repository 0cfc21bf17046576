#pragma once

#include <cstdint>

namespace hearsay::models {

/// One story of a MeanAttention on the CPU.
struct Attention {
  int64_t length;
  int64_t taken;
  int64_t key_width;
  int64_t value_width;
  int64_t heads;
  const float* queries;
  const float* keys_values;
  /// [length + 1, taken, heads]: attend() leaves each softmax here, divided by the length, and then their sum.
  float* weights;
};

void attend(const Attention& attention, float* result);
/// It uses up the weights, and leaves empty slots' gradients as they are.
void back_through_attention(const Attention& attention, const float* of_result, float* of_queries,
                            float* of_keys_values);

}  // namespace hearsay::models
