
#include <ATen/ops/cat.h>

#include <cmath>

#include "embed/block_layout.h"
#include "embed/kernel.h"
#include "embed/metapath2vec.h"

namespace hearsay::embed {
namespace {

/// Each story's first spreader has ten times the weight of the rest, so walks both repeat nodes and reach new ones.
graph::Graph small_graph() {
  constexpr int32_t kStories = 64;
  constexpr int32_t kUsers = 512;
  base::Random random(0, base::Purpose::kSynth);
  graph::Graph graph{.is_held_out = std::vector(kStories, false), .user_nodes = kUsers};
  for (int32_t story = 0; story < kStories; ++story) {
    float weight = 1;
    for (graph::Node user = kStories; user < kStories + kUsers; ++user) {
      if (random.below(16) == 0) graph.spreaders.edges.push_back({user, std::exchange(weight, 0.1F)});
    }
    graph.spreaders.close();
  }
  return graph;
}

at::Tensor tables_of(const MetaPath2Vec& model) {
  return at::cat({model.embedding().vectors.held(), model.embedding().contexts.held()}).cpu();
}

}  // namespace

double kernel_error(const Settings& settings, c10::Device device, int64_t walks, int64_t blocks, int32_t rivals) {
  const auto graph = std::make_shared<const graph::Graph>(small_graph());
  const MetaPath2Vec expected(std::make_shared<Embedding>(graph, settings, 0, dist::Resources()), 1);
  const MetaPath2Vec actual(std::make_shared<Embedding>(graph, settings, 0, dist::Resources{.device = device}), 1);
  // At this scale the dot products are large enough to reach the sigmoid's non-linear range.
  const float scale = 1.5F / std::sqrt(std::sqrt(static_cast<float>(settings.dimensions)));
  for (const MetaPath2Vec* model : {&expected, &actual}) {
    model->embedding().vectors.randomise(base::Random(1, base::Purpose::kTable), Table::Noise::kUniform, scale);
    model->embedding().contexts.randomise(base::Random(2, base::Purpose::kTable), Table::Noise::kUniform, scale);
  }
  const at::Tensor before = tables_of(expected);
  Job on_cpu = expected.job(0, 0, walks);
  on_cpu.first_rate *= crowd_share(rivals);
  on_cpu.last_rate *= crowd_share(rivals);
  const at::Tensor holders = actual.embedding().vectors.held().new_full({graph->nodes()}, rivals, at::kInt);
  const int64_t steps = train_in_blocks(actual.job(0, 0, walks), holders, blocks);
  if (steps != train_on_cpu(on_cpu, 1) || holders.ne(rivals).any().item<bool>()) return INFINITY;
  const at::Tensor after = tables_of(expected);
  return tables_of(actual).sub(after).norm().div(after.sub(before).norm()).item<double>();
}

}  // namespace hearsay::embed
