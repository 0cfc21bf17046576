#include <optional>
#include <ranges>

#include "base/tensors.h"
#include "embed/metapath2vec.h"

namespace hearsay::embed {

void export_vectors(const base::Path& path, const MetaPath2Vec& trainer, const corpus::Corpus& corpus) {
  const Table& vectors = trainer.embedding().vectors;
  const graph::Graph& graph = *trainer.embedding().graph;
  const int64_t block = std::max<int64_t>(1, (1 << 22) / std::max<int64_t>(vectors.width(), 64));
  std::optional<io::H5File> file;
  if (vectors.placement().group.rank() == 0) file = io::H5File::create(path);

  // `read` gives the ids and the nodes of items [begin, end).
  const auto write = [&](const std::string& type, int64_t count, const auto& read) {
    int64_t begin = 0;
    do {
      const auto [ids, nodes] = read(begin, file ? std::min(begin + block, count) : begin);
      const at::Tensor rows = vectors.gather(base::to_tensor(nodes)).cpu();
      if (!file) continue;
      file->append_labels(type + "/id", ids);
      file->append(type + "/vector", base::elements<const float>(rows), vectors.width());
    } while ((begin += block) < count);
  };
  using Items = std::pair<std::vector<std::string>, std::vector<int64_t>>;
  write("story", graph.stories(), [&](int64_t begin, int64_t end) {
    Items items{{}, std::views::iota(begin, end) | std::ranges::to<std::vector>()};
    for (corpus::Story& story : corpus.stories(begin, end, corpus::Detail::kStructure))
      items.first.push_back(std::move(story.id));
    return items;
  });
  if (trainer.embedding().settings.exported == Export::kAll) {
    write("user", std::ssize(graph.user_rows), [&](int64_t begin, int64_t end) {
      const auto rows = std::span(graph.user_rows).subspan(begin, end - begin);
      const auto node_of = [&](corpus::Row row) { return graph.node_of[row]; };
      return Items{corpus.user_ids(rows), {std::from_range, rows | std::views::transform(node_of)}};
    });
  }
  if (!file) return;
  file->set_attribute("walk_steps", trainer.effort().walk_steps);
  file->commit();
}

}  // namespace hearsay::embed
