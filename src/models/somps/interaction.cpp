#include "models/somps/interaction.h"

#include "models/layers/mean_attention.h"

namespace hearsay::models::somps {
namespace {

constexpr auto kNoBias = Linear::Bias::kWithout;

std::vector<Linear> convolutions(Parameters& parameters, const std::string& name, const Shape& shape, int64_t in) {
  std::vector<Linear> layers;
  layers.reserve(shape.graph_layers);
  for (int64_t i = 0; i < shape.graph_layers; ++i) {
    layers.emplace_back(parameters, name + std::to_string(i), i == 0 ? in : shape.graph_width, shape.graph_width,
                        kNoBias);
  }
  return layers;
}

}  // namespace

Interaction::Interaction(Parameters& parameters, const std::string& name, const Shape& shape, int64_t word_width,
                         int64_t activity_width)
    : heads_(shape.heads),
      lstm_(parameters, name + ".lstm", word_width, shape.lstm_units),
      convolutions_(convolutions(parameters, name + ".graph", shape, activity_width)),
      queries_(parameters, name + ".queries", 2 * shape.lstm_units, shape.key_width * heads_),
      keys_values_(parameters, name + ".keys_values", shape.graph_width, (shape.key_width + shape.value_width) * heads_,
                   kNoBias),
      out_(parameters, name + ".out", shape.value_width * heads_, shape.branch_width) {}

at::Tensor Interaction::operator()(const at::Tensor& text, const at::Tensor& links, const at::Tensor& activity,
                                   const at::Tensor& taken) const {
  const int64_t stories = text.size(0);
  const int64_t seats = links.size(1);
  const at::Tensor square = links.contiguous();
  at::Tensor users = activity;
  for (const Linear& layer : convolutions_)
    users = square.bmm(layer(users.flatten(0, 1)).view({stories, seats, -1})).relu();
  const MeanAttention attention{queries_(lstm_(text).flatten(0, 1)).view({stories, text.size(1), -1, heads_}),
                                keys_values_(users.flatten(0, 1)).view({stories, seats, -1, heads_}), taken};
  // The last projection is linear, so it may follow the mean.
  return out_(attention().flatten(1));
}

}  // namespace hearsay::models::somps
