#pragma once

#include <string>
#include <vector>

#include "models/layers/linear.h"
#include "models/layers/lstm.h"
#include "models/somps/config.h"

namespace hearsay::models::somps {

/// One branch of the social interaction graph: what was written attends to those who wrote it.
class Interaction {
 public:
  Interaction(Parameters& parameters, const std::string& name, const Config& config, int64_t word_width,
              int64_t activity_width);

  /// From text [B, tokens, word width], links [B, slots, slots], activity [B, slots, activity width] and taken [B].
  at::Tensor operator()(const at::Tensor& text, const at::Tensor& links, const at::Tensor& activity,
                        const at::Tensor& taken) const;

 private:
  int64_t heads_;
  BiLstm lstm_;
  std::vector<Linear> convolutions_;
  Linear queries_;
  Linear keys_values_;
  Linear out_;
};

}  // namespace hearsay::models::somps
