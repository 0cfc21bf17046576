#include "models/mglan/mglan.h"

#include <ATen/ops/cat.h>

#include "base/tensors.h"
#include "embed/saved_graph.h"
#include "models/layers/dropout.h"
#include "models/mglan/news_graph.h"

namespace hearsay::models::mglan {

using embed::Coupling;

Mglan::Mglan(const Task& task, Shape shape, const Settings& shared)
    : shape_(std::move(shape)),
      embed_(shared.embed),
      corpus_(task.corpus),
      graph_(graph::build(corpus_, task.split.parts, shared.graph,
                          shape_.embeds ? graph::extras_for(embed_.metapaths) : graph::Extras())),
      nodes_(make_nodes(task)),
      words_(Words::fit(
          task, shared.text, [&](const corpus::Thread& thread) { return texts_of(thread, shape_); }, shape_.max_tokens,
          shape_.word_dimensions)),
      parameters_(task.seed, task.resources.device),
      local_(parameters_, shape_, words_.vectors.width()),
      global_(parameters_, shape_, nodes_.width()),
      out_(parameters_, "out", shape_.hidden > 0 ? shape_.hidden : shape_.text_width() + shape_.graph_width,
           task.split.learnable) {
  if (shape_.hidden > 0)
    hidden_.emplace(parameters_, "hidden", shape_.text_width() + shape_.graph_width, shape_.hidden);
  parameters_.seal();
}

embed::Table Mglan::make_nodes(const Task& task) {
  // Training keeps two moments of a table and its best copy. An embedding that goes on has both tables copied.
  const int trained = 3;
  const int copies = embed_.coupling == Coupling::kFinetune ? trained : embed_.coupling == Coupling::kAlternate ? 2 : 0;
  task.resources.require_memory([&](int ranks) {
    const embed::Partition partition(graph_, ranks);
    return shape_.embeds ? embed::MetaPath2Vec::bytes_needed(graph_, embed_.dimensions, copies, ranks)
                         : (1 + trained) * partition.most_rows() * shape_.node_dimensions * int64_t{sizeof(float)};
  });
  if (shape_.embeds) {
    const int64_t epochs = embed_.coupling == Coupling::kAlternate ? task.epochs : embed_.epochs;
    embedding_ = std::make_unique<embed::MetaPath2Vec>(graph_, embed_, epochs, task.seed, task.resources);
    return embedding_->vectors();
  }
  const dist::Group& group = task.resources.group;
  embed::Table nodes(embed::Partition(graph_, group.size()).placement(group), shape_.node_dimensions,
                     task.resources.device);
  nodes.randomise(base::Random(task.seed, base::Purpose::kTable), embed::Table::Noise::kNormal, 0.02);
  // Nothing can be learnt of a guest, and noise would tie its result to its place in the corpus.
  std::vector<int64_t> guests;
  for (graph::Node story = 0; story < graph_.stories(); ++story) {
    if (graph_.is_guest[story]) guests.insert(guests.end(), {story, graph_.newcomers(story)});
  }
  nodes.assign(base::to_tensor(guests), nodes.held().new_zeros({std::ssize(guests), nodes.width()}));
  return nodes;
}

Record Mglan::encode(corpus::Row story, const corpus::Thread& thread) const {
  const auto node = static_cast<graph::Node>(story);
  return make_record(node, graph_.spreaders.of(node), texts_of(thread, shape_), words_.vocabulary, shape_);
}

Batch Mglan::batch(std::span<const Example> examples) const { return make_batch(examples, shape_); }

at::Tensor Mglan::forward(const Batch& batch, std::span<const at::Tensor> rows) const {
  const Dropout dropout{batch.inputs[kStoryKeys], batch.training ? shape_.dropout : 0};
  const at::Tensor both = dropout(at::cat({local_(batch, rows), global_(batch, rows[kNodes])}, 1), 1);
  return out_(hidden_ ? dropout((*hidden_)(both).relu(), 2) : both);
}

std::vector<TableUse> Mglan::tables() const {
  using enum TableUse::Kind;
  const TableUse words{"words", words_.vectors, kTrained};
  if (!embedding_ || embed_.coupling == Coupling::kFinetune) return {words, {"nodes", nodes_, kTrained}};
  if (embed_.coupling == Coupling::kFrozen) return {words, {"nodes", nodes_, kFixed}};
  return {words, {"nodes", nodes_, kChanging}, {"contexts", embedding_->contexts(), kChanging}};
}

void Mglan::begin_epoch(int64_t epoch, const checkpoint::Pause& pause) {
  if (embedding_) embedding_->train_until(embed_.coupling == Coupling::kAlternate ? epoch + 1 : embed_.epochs, pause);
}

void Mglan::persist(checkpoint::Archive& archive) {
  parameters_.persist(archive);
  words_.vectors.persist(archive, "words");
  if (embedding_) {
    embedding_->persist(archive);
  } else {
    nodes_.persist(archive, "nodes");
  }
}

void Mglan::save_preparation(checkpoint::Archive& archive) const {
  auto vocabulary = words_.vocabulary.words();
  archive.texts("vocabulary", vocabulary);
  if (nodes_.placement().group.rank() == 0) embed::save_graph(archive, graph_, corpus_);
}

}  // namespace hearsay::models::mglan
