#include "models/mglan/mglan.h"

#include <ATen/ops/cat.h>

#include <numeric>
#include <unordered_map>

#include "base/parallel.h"
#include "base/tensors.h"
#include "embed/saved_graph.h"
#include "models/layers/dropout.h"
#include "models/mglan/news_graph.h"

namespace hearsay::models::mglan {

using embed::Coupling;

namespace {

graph::Graph make_graph(const Task& task, const Config& config, const Settings& shared, checkpoint::Archive* saved) {
  if (saved != nullptr) {
    std::vector<corpus::Row> rows(task.corpus.counts().users);
    std::iota(rows.begin(), rows.end(), 0);
    return embed::load_graph(*saved, "graph", task.corpus.user_ids(rows), shared.graph);
  }
  graph::Extras extras = config.embeds ? graph::extras_for(shared.embed.metapaths) : graph::Extras();
  extras.follows = extras.follows || std::ranges::count(config.metapaths, Through::kFollows) > 0;
  extras.mentions = extras.mentions || std::ranges::count(config.metapaths, Through::kMentions) > 0;
  return graph::build(task.corpus, task.split.parts, shared.graph, extras);
}

Words make_words(const Task& task, const Config& config, const Settings& shared, checkpoint::Archive* saved) {
  if (saved != nullptr) return Words::load(task, *saved);
  const auto texts = [&](const corpus::Thread& thread) { return texts_of(thread, config); };
  return Words::fit(task, shared.text, texts, config.max_tokens, config.word_dimensions);
}

}  // namespace

Mglan::Mglan(const Task& task, Config config, const Settings& shared) : Mglan(task, std::move(config), shared, nullptr) {}

Mglan::Mglan(const Task& task, const Config& config, const Settings& shared, checkpoint::Archive& archive)
    : Mglan(task, config, shared, &archive) {
  Mglan::persist(archive);
}

Mglan::Mglan(const Task& task, Config config, const Settings& shared, checkpoint::Archive* saved)
    : config_(std::move(config)),
      embed_(shared.embed),
      spread_(shared.graph),
      shared_(task.shared),
      corpus_(task.corpus),
      graph_(make_graph(task, config_, shared, saved)),
      nodes_(make_nodes(task, saved == nullptr)),
      words_(make_words(task, config_, shared, saved)),
      parameters_(task.seed, task.resources.device),
      local_(parameters_, config_, words_.vectors.width()),
      global_(parameters_, config_, nodes_.width()),
      out_(parameters_, "out", config_.hidden > 0 ? config_.hidden : config_.text_width() + config_.graph_width,
           task.split.learnable),
      metapaths_(task, config_, shared, graph_, parameters_, saved) {
  if (config_.hidden > 0)
    hidden_.emplace(parameters_, "hidden", config_.text_width() + config_.graph_width, config_.hidden);
  parameters_.seal();
}

embed::Table Mglan::make_nodes(const Task& task, bool trains) {
  // Training keeps two moments of a table and its best copy. An embedding that goes on has both tables copied.
  const int trained = trains ? 3 : 0;
  const int copies = embed_.coupling == Coupling::kFinetune              ? trained
                     : embed_.coupling == Coupling::kAlternate && trains ? 2
                                                                         : 0;
  task.resources.require_memory([&](int ranks) {
    if (config_.embeds) return embed::MetaPath2Vec::bytes_needed(graph_, embed_.dimensions, copies, ranks);
    return (1 + trained) * embed::Partition(graph_, ranks).most_rows() * config_.node_dimensions *
           int64_t{sizeof(float)};
  });
  if (config_.embeds) {
    const int64_t epochs = embed_.coupling == Coupling::kAlternate ? task.epochs : embed_.epochs;
    embedding_ = std::make_unique<embed::MetaPath2Vec>(graph_, embed_, epochs, task.seed, task.resources);
    return embedding_->vectors();
  }
  const dist::Group& group = task.resources.group;
  embed::Table nodes(embed::Partition(graph_, group.size()).placement(group), config_.node_dimensions,
                     task.resources.device);
  nodes.randomise(base::Random(task.seed, base::Purpose::kTable), embed::Table::Noise::kNormal, 0.02);
  // Nothing can be learnt of a guest, and noise would tie its result to its place in the corpus.
  std::vector<int64_t> guests;
  for (graph::Node story = 0; story < graph_.stories(); ++story) {
    if (graph_.is_held_out[story]) guests.insert(guests.end(), {story, graph_.unseen_users(story)});
  }
  nodes.assign(base::to_tensor(guests), nodes.held().new_zeros({std::ssize(guests), nodes.width()}));
  return nodes;
}

Record Mglan::encode(corpus::Row story, const corpus::Thread& thread) const {
  const auto node = static_cast<graph::Node>(story);
  return make_record(node, graph_.spreaders.of(node), texts_of(thread, config_), words_.vocabulary, config_);
}

Record Mglan::encode_thin(corpus::Row story, const corpus::Thread& thin) const {
  const auto node = static_cast<graph::Node>(story);
  const auto is_spreader = [&](const corpus::Post& post) {
    return post.user != corpus::kNoRow && post.user != thin.story.author;
  };
  if (std::ranges::any_of(thin.posts, is_spreader)) return encode(story, thin);
  // A new story with no spreaders has the zero vector, so this one's own vector is masked, by a loop of weight 0.
  Record record = make_record(node, {}, texts_of(thin, config_), words_.vocabulary, config_);
  record.reals[0] = 0;
  return record;
}

// The admitted table has a row for each story, then one for each story's newcomers, then those of known users.
std::vector<Record> Mglan::admit(std::span<const corpus::Thread> threads, int workers) {
  const auto count = static_cast<graph::Node>(threads.size());
  const graph::Node newcomer = graph_.unseen_users(0);
  std::vector<std::vector<graph::Edge>> edges(count);
  base::parallel_for(count, workers, [&](int64_t i, int) {
    edges[i] = graph_.resolve(graph::spread_of(threads[i], spread_), newcomer);
  });
  metapaths_.admit(threads, edges);
  const at::Tensor guests =
      embedding_ ? embedding_->fold_in(edges).view({count, 2, nodes_.width()}).transpose(0, 1).flatten(0, 1)
                 : at::empty({int64_t{2} * count, nodes_.width()}, at::kFloat).zero_();
  std::vector<int64_t> users;
  std::unordered_map<graph::Node, graph::Node> places;
  for (graph::Node i = 0; i < count; ++i) {
    edges[i].resize(std::min(std::ssize(edges[i]), config_.max_spreaders));
    for (graph::Edge& edge : edges[i]) {
      if (edge.node != newcomer && places.try_emplace(edge.node, 2 * count + users.size()).second)
        users.push_back(edge.node);
      edge.node = edge.node == newcomer ? count + i : places[edge.node];
    }
  }
  admitted_ = embed::Table::of(at::cat({guests.to(nodes_.held().device()), nodes_.gather(base::to_tensor(users))}));
  std::vector<Record> records(count);
  base::parallel_for(count, workers, [&](int64_t i, int) {
    records[i] =
        make_record(static_cast<graph::Node>(i), edges[i], texts_of(threads[i], config_), words_.vocabulary, config_);
  });
  return records;
}

Batch Mglan::batch(std::span<const Example> examples) const {
  Batch batch = make_batch(examples, config_);
  if (!metapaths_.empty())
    metapaths_.look_up(batch, kNodeTable + 1, batch.lookups[kNodes].ids.index_select(0, batch.inputs[kStoryNodes]));
  return batch;
}

at::Tensor Mglan::forward(const Batch& batch, std::span<const at::Tensor> rows) const {
  const Dropout dropout{batch.inputs[kStoryKeys], batch.training ? config_.dropout : 0};
  const at::Tensor local = local_(batch, rows);
  const at::Tensor nodes = batch.training ? rows[kNodes].mul(batch.inputs[kNodeWeights].gt(0)) : rows[kNodes];
  const at::Tensor global = metapaths_.mix(global_(batch, nodes), rows.subspan(kNodes + 1), dropout);
  const at::Tensor both = dropout(at::cat({local, global}, 1), 1);
  return out_(hidden_ ? dropout((*hidden_)(both).relu(), 2) : both);
}

std::vector<TableUse> Mglan::tables() const {
  using enum TableUse::Kind;
  const Coupling coupling = embedding_ ? embed_.coupling : Coupling::kFinetune;
  const auto kind = coupling == Coupling::kFinetune ? kTrained : coupling == Coupling::kFrozen ? kFixed : kChanging;
  std::vector<TableUse> tables{{"words", words_.vectors, kTrained}, {"nodes", admitted_.value_or(nodes_), kind}};
  std::ranges::move(metapaths_.tables(), std::back_inserter(tables));
  if (kind == kChanging) tables.push_back({"contexts", embedding_->contexts(), kChanging});
  return tables;
}

void Mglan::begin_epoch(int64_t epoch, const checkpoint::Hook& maybe_checkpoint) {
  if (!embedding_) return;
  if (embed_.coupling == Coupling::kAlternate) {
    embedding_->train_until(epoch + 1, maybe_checkpoint);
  } else if (!embedding_->has_trained(embed_.epochs)) {
    // From then on the vectors may be finetuned, and are this run's own.
    shared_.obtain(
        checkpoint::Stage::kEmbedding, [&] { embedding_->train_until(embed_.epochs, maybe_checkpoint); },
        [&](checkpoint::Archive& archive) { embedding_->persist(archive); }, maybe_checkpoint);
  }
  metapaths_.train(maybe_checkpoint);
}

void Mglan::persist(checkpoint::Archive& archive) {
  parameters_.persist(archive);
  words_.vectors.persist(archive, "words");
  if (embedding_) {
    embedding_->persist(archive);
  } else {
    nodes_.persist(archive, "nodes");
  }
  metapaths_.persist(archive);
}

void Mglan::save_preparation(checkpoint::Archive& archive) const {
  words_.save_vocabulary(archive);
  if (nodes_.placement().group.rank() != 0) return;
  embed::save_graph(archive, "graph", graph_, corpus_.user_ids(graph_.user_rows));
  metapaths_.save_preparation(archive);
}

}  // namespace hearsay::models::mglan
