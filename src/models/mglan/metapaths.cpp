#include "models/mglan/metapaths.h"

#include <ATen/ops/stack.h>

#include <map>
#include <set>

#include "base/format.h"
#include "base/progress.h"
#include "embed/saved_graph.h"
#include "text/tokeniser.h"

namespace hearsay::models::mglan {
namespace {

constexpr int64_t kAttentionWidth = 64;
/// Those below belong to the encoders and the head.
constexpr uint64_t kFirstDropoutSite = 8;

std::set<std::string> items_of(const corpus::Story& story, Through through) {
  if (through == Through::kPublishers)
    return story.publisher.empty() ? std::set<std::string>() : std::set{story.publisher};
  std::set<std::string> words;
  for (std::string& token : text::tokenise(story.text, 256)) {
    if (text::is_word(token)) words.insert(std::move(token));
  }
  return words;
}

std::vector<graph::Edge> edges_of(const corpus::Story& story, Through through, const text::Vocabulary& items) {
  std::vector<graph::Edge> edges;
  for (const std::string& item : items_of(story, through)) {
    if (const auto row = items.find(item)) edges.push_back({*row, 1});
  }
  return edges;
}

template <class Visit>
void for_each_story(const corpus::Corpus& corpus, Visit visit) {
  constexpr corpus::Row kBlock = 4096;
  for (corpus::Row row = 0; row < corpus.counts().stories;) {
    for (const auto& story : corpus.stories(row, std::min(row + kBlock, corpus.counts().stories), corpus::Detail::kAll))
      visit(row++, story);
  }
}

/// Those that training stories share. A word in more than one story in twenty joins them by chance.
std::vector<std::string> shared_items(const Task& task, Through through) {
  std::map<std::string, int64_t> counts;
  int64_t stories = 0;
  for_each_story(task.corpus, [&](corpus::Row row, const corpus::Story& story) {
    if (task.split.parts[row] != corpus::Part::kTrain) return;
    ++stories;
    for (const std::string& item : items_of(story, through)) ++counts[item];
  });
  const int64_t most = through == Through::kWords ? std::max<int64_t>(stories / 20, 10) : stories;
  std::vector<std::string> items;
  for (const auto& [item, count] : counts) {
    if (count >= 2 && count <= most) items.push_back(item);
  }
  return items;
}

graph::Metapath cycle_of(Through through) {
  const char* between = through == Through::kFollows    ? "user -follow- user"
                        : through == Through::kMentions ? "user -mention- user"
                                                        : "user";
  return graph::Metapath::parse(base::format("story -spread- {} -spread- story", between));
}

}  // namespace

void Metapaths::link_items(Path& path, const Task& task, const graph::Settings& settings, checkpoint::Archive* saved) {
  const graph::Settings own{.scope = settings.scope};
  if (saved != nullptr) {
    std::vector<std::string> items;
    saved->texts(path.name + "/graph/user_ids", items);
    path.graph = std::make_unique<graph::Graph>(embed::load_graph(*saved, path.name + "/graph", items, own));
    path.items = text::Vocabulary(std::move(items));
    return;
  }
  path.items = text::Vocabulary(shared_items(task, path.through));
  graph::Csr to_items;
  for_each_story(task.corpus, [&](corpus::Row, const corpus::Story& story) {
    std::ranges::copy(edges_of(story, path.through, path.items), std::back_inserter(to_items.edges));
    to_items.close();
  });
  path.graph =
      std::make_unique<graph::Graph>(graph::link(to_items, std::ssize(path.items.words()), task.split.parts, own));
}

Metapaths::Metapaths(const Task& task, const Config& config, const Settings& shared, const graph::Graph& spread,
                     Parameters& parameters, checkpoint::Archive* saved)
    : epochs_(shared.embed.epochs) {
  for (const Through through : std::set(config.metapaths.begin(), config.metapaths.end())) {
    const std::string_view name = kThroughNames[static_cast<size_t>(through)];
    Path path{through, base::format("metapaths/{}", name)};
    if (through == Through::kPublishers || through == Through::kWords) link_items(path, task, shared.graph, saved);
    const graph::Csr& links = path.graph                     ? path.graph->spreaders
                              : through == Through::kFollows ? spread.follows
                                                             : spread.mentions;
    if (links.edges.empty()) {
      base::note("model.metapaths: no {} join the training stories, so that metapath is left out", name);
      unused_.push_back(std::move(path));
      continue;
    }
    embed::Settings settings = shared.embed;
    settings.metapaths = {cycle_of(through)};
    const graph::Graph& graph = path.graph ? *path.graph : spread;
    task.resources.require_memory(
        [&](int ranks) { return embed::MetaPath2Vec::bytes_needed(graph, settings.dimensions, 0, ranks); });
    path.embedding = std::make_unique<embed::MetaPath2Vec>(graph, settings, epochs_, task.seed, task.resources);
    projections_.emplace_back(parameters, base::format("metapath_{}", name), settings.dimensions, config.graph_width);
    paths_.push_back(std::move(path));
  }
  if (paths_.empty()) return;
  hidden_.emplace(parameters, "metapath_hidden", config.graph_width, kAttentionWidth);
  score_.emplace(parameters, "metapath_score", kAttentionWidth, 1, Linear::Bias::kWithout);
}

std::vector<TableUse> Metapaths::tables() const {
  std::vector<TableUse> tables;
  tables.reserve(paths_.size());
  for (const Path& path : paths_)
    tables.push_back({path.name, path.admitted.value_or(path.embedding->vectors()), TableUse::Kind::kFixed});
  return tables;
}

void Metapaths::train(const checkpoint::Hook& maybe_checkpoint) {
  for (const Path& path : paths_) {
    if (path.embedding->has_trained(epochs_)) continue;
    path.embedding->train_until(epochs_, maybe_checkpoint);
    // Folded-in vectors differ from trained ones, so the classifier learns from the kind that new stories will have.
    path.embedding->settle(/*guests=*/false);
  }
}

void Metapaths::admit(std::span<const corpus::Thread> threads, std::span<const std::vector<graph::Edge>> spreaders) {
  for (Path& path : paths_) {
    std::vector<std::vector<graph::Edge>> own;
    for (const corpus::Thread& thread : path.graph ? threads : threads.first(0))
      own.push_back(path.graph->resolve(edges_of(thread.story, path.through, path.items), path.graph->unseen_users(0)));
    const at::Tensor rows = path.embedding->fold_in(path.graph ? own : spreaders);
    path.admitted = embed::Table::of(rows.slice(0, 0, rows.size(0), 2).to(path.embedding->vectors().held().device()));
  }
}

void Metapaths::look_up(Batch& batch, size_t first_table, const at::Tensor& stories) const {
  for (size_t i = 0; i < paths_.size(); ++i) batch.lookups.push_back({first_table + i, stories});
}

at::Tensor Metapaths::mix(const at::Tensor& global, std::span<const at::Tensor> rows, const Dropout& dropout) const {
  if (!hidden_ || !score_) return global;
  std::vector<at::Tensor> views{global};
  for (size_t i = 0; i < paths_.size(); ++i) views.push_back(projections_[i](dropout(rows[i], kFirstDropoutSite + i)));
  const at::Tensor all = at::stack(views, 1);
  const at::Tensor weights = (*score_)((*hidden_)(all.flatten(0, 1)).tanh()).view({all.size(0), -1, 1}).softmax(1);
  return all.mul(weights).sum(1);
}

void Metapaths::persist(checkpoint::Archive& archive) {
  for (const Path& path : paths_) path.embedding->persist(archive, path.name);
}

void Metapaths::save_preparation(checkpoint::Archive& archive) const {
  for (const auto* paths : {&paths_, &unused_}) {
    for (const Path& path : *paths) {
      if (!path.graph) continue;
      std::vector<std::string> items;
      for (const corpus::Row row : path.graph->user_rows) items.push_back(path.items.words()[row]);
      embed::save_graph(archive, path.name + "/graph", *path.graph, std::move(items));
    }
  }
}

}  // namespace hearsay::models::mglan
