#include "models/somps/interaction.h"

#include "models/layers/mean_attention.h"

namespace hearsay::models::somps {
namespace {

constexpr auto kNoBias = Linear::Bias::kWithout;

std::vector<Linear> convolutions(Parameters& parameters, const std::string& name, const Config& config, int64_t in) {
  std::vector<Linear> layers;
  layers.reserve(config.graph_layers);
  for (int64_t i = 0; i < config.graph_layers; ++i) {
    layers.emplace_back(parameters, name + std::to_string(i), i == 0 ? in : config.graph_width, config.graph_width,
                        kNoBias);
  }
  return layers;
}

}  // namespace

Interaction::Interaction(Parameters& parameters, const std::string& name, const Config& config, int64_t word_width,
                         int64_t activity_width)
    : heads_(config.heads),
      lstm_(parameters, name + ".lstm", word_width, config.lstm_units),
      convolutions_(convolutions(parameters, name + ".graph", config, activity_width)),
      queries_(parameters, name + ".queries", 2 * config.lstm_units, config.key_width * heads_),
      keys_values_(parameters, name + ".keys_values", config.graph_width, (config.key_width + config.value_width) * heads_,
                   kNoBias),
      out_(parameters, name + ".out", config.value_width * heads_, config.branch_width) {}

at::Tensor Interaction::operator()(const at::Tensor& text, const at::Tensor& links, const at::Tensor& activity,
                                   const at::Tensor& taken) const {
  const int64_t stories = text.size(0);
  const int64_t slots = links.size(1);
  const at::Tensor square = links.contiguous();
  at::Tensor users = activity;
  for (const Linear& layer : convolutions_)
    users = square.bmm(layer(users.flatten(0, 1)).view({stories, slots, -1})).relu();
  const MeanAttention attention{queries_(lstm_(text).flatten(0, 1)).view({stories, text.size(1), -1, heads_}),
                                keys_values_(users.flatten(0, 1)).view({stories, slots, -1, heads_}), taken};
  // The last projection is linear, so it may follow the mean.
  return out_(attention().flatten(1));
}

}  // namespace hearsay::models::somps
