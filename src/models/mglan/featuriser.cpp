#include "models/mglan/featuriser.h"

#include <ATen/ops/cat.h>

#include <numeric>
#include <set>
#include <unordered_map>

#include "base/error.h"
#include "base/parallel.h"
#include "base/tensors.h"
#include "base/text.h"
#include "embed/saved_graph.h"
#include "text/tokeniser.h"

namespace hearsay::models::mglan {

using checkpoint::StateDict;
using embed::Coupling;
using graph::Node;

NewsGraphs::NewsGraphs(Config config, Task task, Settings shared)
    : config_(std::move(config)), task_(std::move(task)), shared_(std::move(shared)) {
  if (config_.windows.empty() || std::ranges::max(config_.windows) > config_.max_tokens)
    throw InputError("model.windows: expected at least one width, and none above model.max_tokens");
}

void NewsGraphs::fit() {
  const graph::Extras extras{.follows = std::ranges::contains(config_.metapaths, Through::kFollows),
                             .mentions = std::ranges::contains(config_.metapaths, Through::kMentions)};
  const dist::Group& group = task_.resources.group;
  graph_ = std::make_shared<graph::Graph>(
      config_.embeds ? embed::graph_for(shared_.embed, task_.corpus, task_.split.parts, shared_.graph, group, extras)
                     : graph::build(task_.corpus, task_.split.parts, shared_.graph, extras, group));
  make_node_table(/*for_training=*/true);
  if (!embedding_) randomise_node_table();
  words_ = Words::fit(task_, shared_.text, std::bind_front(&NewsGraphs::texts_of, this), config_.max_tokens,
                      config_.word_dimensions);
  for (const Through through : std::set(std::from_range, config_.metapaths))
    metapaths_.push_back(Metapath::fit(through, task_, shared_, graph_));
}

StateDict NewsGraphs::state_dict() const {
  StateDict state = words_->state_dict();
  embedding_ ? state.add(embedding_->state_dict(), embed::kMainPrefix) : state.set("nodes", nodes_->shard());
  // Only the first rank saves the graph, and reading a million ids takes a while.
  if (task_.resources.group.rank() == 0)
    state.add(embed::graph_state(*graph_, task_.corpus.user_ids(graph_->user_rows)), "graph/");
  for (const Metapath& path : metapaths_) state.add(path.state_dict(), Metapath::name_of(path.through) + "/");
  return state;
}

void NewsGraphs::load_state_dict(const StateDict& state) {
  std::vector<corpus::Row> users(task_.corpus.counts().users);
  std::ranges::iota(users, 0);
  graph_ = std::make_shared<graph::Graph>(
      embed::load_graph(state.under("graph/"), task_.corpus.user_ids(users), shared_.graph));
  make_node_table(/*for_training=*/false);
  embedding_ ? embedding_->load_state_dict(state.under(embed::kMainPrefix)) : state.copy_to("nodes", nodes_->shard());
  words_ = Words::from_state_dict(state, task_.resources);
  metapaths_.clear();
  for (const Through through : std::set(std::from_range, config_.metapaths)) {
    metapaths_.push_back(
        Metapath::from_state_dict(through, task_, shared_, graph_, state.under(Metapath::name_of(through) + "/")));
  }
}

void NewsGraphs::make_node_table(bool for_training) {
  const dist::Resources& resources = task_.resources;
  // A table that takes gradients has two moments and a best copy. Under `alternate`, both tables have a best copy.
  const Coupling coupling = config_.embeds ? shared_.embed.coupling : Coupling::kFinetune;
  const int copies = !for_training || coupling == Coupling::kFrozen ? 0 : coupling == Coupling::kFinetune ? 3 : 2;
  resources.require_memory([&](int ranks) {
    if (config_.embeds) return embed::Embedding::bytes_needed(*graph_, shared_.embed.dimensions, copies, ranks);
    return (1 + copies) * embed::Partition(*graph_, ranks).most_rows() * config_.node_dimensions *
           int64_t{sizeof(float)};
  });
  if (config_.embeds) {
    embedding_ = std::make_shared<embed::Embedding>(graph_, shared_.embed, task_.seed, resources);
    nodes_ = embedding_->vectors;
  } else {
    nodes_.emplace(embed::Partition(*graph_, resources.group.size()).placement(resources.group),
                   config_.node_dimensions, resources.device);
  }
}

void NewsGraphs::randomise_node_table() const {
  nodes_->randomise(base::Random(task_.seed, base::Purpose::kTable), embed::Table::Noise::kNormal, 0.02);
  // A held-out node is never trained, and noise would make its story's result depend on its row in the corpus.
  std::vector<int64_t> held_out;
  for (Node story = 0; story < graph_->stories(); ++story) {
    if (graph_->is_held_out[story]) held_out.insert(held_out.end(), {story, graph_->unseen_users(story)});
  }
  nodes_->assign(base::to_tensor(held_out), nodes_->held().new_zeros({std::ssize(held_out), nodes_->width()}));
}

std::vector<const Metapath*> NewsGraphs::metapaths() const {
  std::vector<const Metapath*> used;
  for (const Metapath& path : metapaths_) {
    if (path.embedding) used.push_back(&path);
  }
  return used;
}

std::vector<std::shared_ptr<embed::Stage>> NewsGraphs::embedding_stages() const {
  using enum embed::Stage::Schedule;
  if (!embedding_) return {};
  const bool alternates = shared_.embed.coupling == Coupling::kAlternate;
  std::vector stages{std::make_shared<embed::Stage>(
      embed::kMainPrefix, alternates ? kAlternate : kFirst,
      embed::MetaPath2Vec(embedding_, alternates ? task_.epochs : shared_.embed.walk_epochs()))};
  for (const Metapath* path : metapaths()) {
    stages.push_back(std::make_shared<embed::Stage>(Metapath::name_of(path->through) + "/", kFirstThenFoldIn,
                                                    embed::MetaPath2Vec(path->embedding, shared_.embed.walk_epochs())));
  }
  return stages;
}

std::vector<LookupTable> NewsGraphs::tables() const {
  std::vector<LookupTable> tables{
      {"words", words_->vectors, {"source_words", "reply_words"}, true},
      {"nodes", *nodes_, {"nodes"}, !embedding_ || shared_.embed.coupling == Coupling::kFinetune}};
  for (const Metapath* path : metapaths()) {
    const std::string name = Metapath::name_of(path->through);
    tables.push_back({name, path->embedding->vectors, {name}});
  }
  return tables;
}

/// The source's text, and then those of the replies that are read.
std::vector<std::string_view> NewsGraphs::texts_of(const corpus::Thread& thread) const {
  std::vector<std::string_view> texts{thread.story.text};
  for (const corpus::Post& post : thread.posts) {
    if (std::ssize(texts) > config_.max_replies) break;
    if (std::ranges::contains(config_.replies, post.kind) && !base::trim(post.text).empty())
      texts.emplace_back(post.text);
  }
  return texts;
}

std::vector<int32_t> NewsGraphs::words_in(std::string_view text) const {
  return words_->vocabulary.encode(text::tokenise(text, config_.max_tokens));
}

template <class WordsOf>
Record NewsGraphs::make_record(const corpus::Thread& thread, Node story, std::span<const graph::Edge> spreaders,
                               WordsOf words_of) const {
  std::vector<int32_t> nodes{story};
  std::vector<float> weights{1};
  for (const graph::Edge& edge : spreaders.first(std::min(std::ssize(spreaders), config_.max_spreaders))) {
    nodes.push_back(edge.node);
    weights.push_back(edge.weight);
  }

  const auto texts = texts_of(thread);
  std::vector<int32_t> replies;
  std::vector<int32_t> lengths;
  for (const std::string_view text : std::span(texts).subspan(1)) {
    const auto& words = words_of(text);
    replies.append_range(words);
    lengths.push_back(static_cast<int32_t>(words.size()));
  }
  return {{"nodes", base::to_tensor(nodes)},
          {"weights", base::to_tensor(weights)},
          {"source", base::to_tensor(words_of(texts[0]))},
          {"replies", base::to_tensor(replies)},
          {"reply_lengths", base::to_tensor(lengths)}};
}

// In rough proportion to the arithmetic of a node, a text and a word.
int64_t NewsGraphs::cost(const Record& record) const {
  const auto size = [&](std::string_view name) { return record.at(name).numel(); };
  return 2 * size("nodes") + 16 * (1 + size("reply_lengths")) + size("source") + size("replies");
}

Record NewsGraphs::encode(const corpus::Thread& thread, corpus::Row story) const {
  return make_record(thread, static_cast<Node>(story), graph_->spreaders.of(static_cast<Node>(story)),
                     std::bind_front(&NewsGraphs::words_in, this));
}

Record NewsGraphs::encode_thin(const corpus::Thread& thin, corpus::Row story) const {
  const auto is_spreader = [&](const corpus::Post& post) {
    return post.user != corpus::kNoRow && post.user != thin.story.author;
  };
  if (std::ranges::any_of(thin.posts, is_spreader)) return encode(thin, story);
  // A new story with no spreaders has the zero vector. So this one's own vector is masked, by a self-loop of weight 0.
  Record record = make_record(thin, static_cast<Node>(story), {}, std::bind_front(&NewsGraphs::words_in, this));
  record["weights"].zero_();
  return record;
}

// The node table that this returns has a row for each story, then one for each story's unseen users, and then those of
// the known users.
Encoded NewsGraphs::encode_unseen(std::span<const corpus::Thread> threads, int workers) const {
  const auto count = static_cast<Node>(threads.size());
  const Node unseen = graph_->unseen_users(0);
  std::vector<std::vector<graph::Edge>> edges(count);
  base::parallel_for(count, workers, [&](int64_t i, int) {
    edges[i] = graph_->resolve(graph::spread_of(threads[i], shared_.graph), unseen);
  });
  Encoded encoded{std::vector<Record>(count), tables()};
  for (size_t next = 2; const Metapath* path : metapaths())
    encoded.tables[next++].table = path->fold_in(threads, edges);
  const at::Tensor folded =
      embedding_ ? embedding_->fold_in(edges).view({count, 2, nodes_->width()}).transpose(0, 1).flatten(0, 1)
                 : at::empty({int64_t{2} * count, nodes_->width()}, at::kFloat).zero_();
  std::vector<int64_t> users;
  std::unordered_map<Node, Node> places;
  for (Node i = 0; i < count; ++i) {
    edges[i].resize(std::min(std::ssize(edges[i]), config_.max_spreaders));
    for (graph::Edge& edge : edges[i]) {
      if (edge.node != unseen && places.try_emplace(edge.node, 2 * count + users.size()).second)
        users.push_back(edge.node);
      edge.node = edge.node == unseen ? count + i : places[edge.node];
    }
  }
  encoded.tables[1].table =
      embed::Table::of(at::cat({folded.to(task_.resources.device), nodes_->gather(base::to_tensor(users))}));
  // The copies of a story that an explanation predicts have most of their texts in common.
  std::vector<std::unordered_map<std::string_view, std::vector<int32_t>>> tokenised(workers);
  base::parallel_for(count, workers, [&](int64_t i, int worker) {
    const auto words_of = [&](std::string_view text) -> const std::vector<int32_t>& {
      const auto [entry, is_new] = tokenised[worker].try_emplace(text);
      return is_new ? entry->second = words_in(text) : entry->second;
    };
    encoded.records[i] = make_record(threads[i], static_cast<Node>(i), edges[i], words_of);
  });
  return encoded;
}

Batch NewsGraphs::collate(std::span<const Example> examples) const {
  Batch batch = mglan::collate(examples, config_);
  for (const Metapath* path : metapaths())
    batch[Metapath::name_of(path->through)] = batch["nodes"].index_select(0, batch["story_nodes"]);
  return batch;
}

bool NewsGraphs::pad(Batch& batch, PaddedShape& shape) const {
  mglan::pad(batch, shape);
  for (const Metapath* path : metapaths()) shape.sizes[Metapath::name_of(path->through)] = shape.stories;
  return true;
}

}  // namespace hearsay::models::mglan
