#include "models/mglan/metapaths.h"

#include <map>
#include <set>

#include "base/progress.h"
#include "embed/saved_graph.h"
#include "text/tokeniser.h"

namespace hearsay::models::mglan {
namespace {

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

/// Those that training stories share. A word in more than one story in twenty joins them by chance.
std::vector<std::string> shared_items(const Task& task, std::span<const corpus::Story> stories, Through through) {
  const auto training = task.split.rows(corpus::Part::kTrain);
  std::map<std::string, int64_t> counts;
  for (const corpus::Row row : training) {
    for (const std::string& item : items_of(stories[row], through)) ++counts[item];
  }
  const int64_t most = through == Through::kWords ? std::max<int64_t>(std::ssize(training) / 20, 10) : INT64_MAX;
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

std::string Metapath::name_of(Through through) {
  return base::format("metapaths/{}", kThroughNames[static_cast<size_t>(through)]);
}

Metapath Metapath::fit(Through through, const Task& task, const Settings& shared,
                       const std::shared_ptr<const graph::Graph>& spread) {
  Metapath path(through);
  path.graph_ = spread;
  if (path.has_own_graph()) {
    const auto stories = task.corpus.stories(0, task.corpus.counts().stories, corpus::Detail::kAll);
    path.items_ = text::Vocabulary(shared_items(task, stories, through));
    graph::Csr to_items;
    for (const corpus::Story& story : stories) {
      to_items.edges.append_range(edges_of(story, through, path.items_));
      to_items.close();
    }
    path.graph_ = std::make_shared<graph::Graph>(
        graph::link(to_items, std::ssize(path.items_.words()), task.split.parts, {.scope = shared.graph.scope}));
  }
  path.make_embedding(task, shared);
  return path;
}

Metapath Metapath::from_state_dict(Through through, const Task& task, const Settings& shared,
                                   const std::shared_ptr<const graph::Graph>& spread,
                                   const checkpoint::StateDict& state) {
  Metapath path(through);
  path.graph_ = spread;
  if (path.has_own_graph()) {
    path.items_ = text::Vocabulary(state.get<checkpoint::StateDict::Texts>("graph/user_ids"));
    path.graph_ = std::make_shared<graph::Graph>(
        embed::load_graph(state.under("graph/"), path.items_.words(), {.scope = shared.graph.scope}));
  }
  path.make_embedding(task, shared);
  if (path.embedding) path.embedding->load_state_dict(state);
  return path;
}

void Metapath::make_embedding(const Task& task, const Settings& shared) {
  const graph::Csr& links = has_own_graph()                ? graph_->spreaders
                            : through == Through::kFollows ? graph_->follows
                                                           : graph_->mentions;
  if (links.edges.empty()) {
    return base::note("model.metapaths: no {} join the training stories, so that metapath is left out",
                      kThroughNames[static_cast<size_t>(through)]);
  }
  embed::Settings settings = shared.embed;
  settings.metapaths = {cycle_of(through)};
  task.resources.require_memory(
      [&](int ranks) { return embed::Embedding::bytes_needed(*graph_, settings.dimensions, 0, ranks); });
  embedding = std::make_shared<embed::Embedding>(graph_, settings, task.seed, task.resources);
}

checkpoint::StateDict Metapath::state_dict() const {
  checkpoint::StateDict state = embedding ? embedding->state_dict() : checkpoint::StateDict();
  if (!has_own_graph()) return state;
  std::vector<std::string> items;
  for (const corpus::Row row : graph_->user_rows) items.push_back(items_.words()[row]);
  state.add(embed::graph_state(*graph_, std::move(items)), "graph/");
  return state;
}

embed::Table Metapath::fold_in(std::span<const corpus::Thread> threads,
                               std::span<const std::vector<graph::Edge>> spreaders) const {
  std::vector<std::vector<graph::Edge>> own;
  for (const corpus::Thread& thread : threads.first(has_own_graph() ? threads.size() : 0))
    own.push_back(graph_->resolve(edges_of(thread.story, through, items_), graph_->unseen_users(0)));
  const at::Tensor rows = embedding->fold_in(has_own_graph() ? own : spreaders);
  return embed::Table::of(rows.slice(0, 0, rows.size(0), 2).to(embedding->resources.device));
}

}  // namespace hearsay::models::mglan
