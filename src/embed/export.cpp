#include <ATen/ops/arange.h>

#include <optional>

#include "base/tensors.h"
#include "embed/metapath2vec.h"

namespace hearsay::embed {

void export_vectors(const base::Path& path, const MetaPath2Vec& trainer, const corpus::Corpus& corpus) {
  const Table& vectors = trainer.embedding().vectors;
  const graph::Graph& graph = *trainer.embedding().graph;
  const int64_t block = std::max<int64_t>(1, (1 << 22) / std::max<int64_t>(vectors.width(), 64));
  std::optional<io::H5File> file;
  if (vectors.placement().group.rank() == 0) file = io::H5File::create(path);

  const auto write = [&](const std::string& type, int64_t first_node, int64_t count, const auto& ids_of) {
    int64_t begin = 0;
    do {
      const int64_t end = std::min(begin + block, count);
      const at::Tensor rows = vectors.gather(at::arange(first_node + begin, first_node + (file ? end : begin))).cpu();
      if (!file) continue;
      file->append_labels(type + "/id", ids_of(begin, end));
      file->append(type + "/vector", base::elements<const float>(rows), vectors.width());
    } while ((begin += block) < count);
  };
  write("story", 0, graph.stories(), [&](int64_t begin, int64_t end) {
    std::vector<std::string> ids;
    for (corpus::Story& story : corpus.stories(begin, end, corpus::Detail::kStructure))
      ids.push_back(std::move(story.id));
    return ids;
  });
  write("user", graph.stories(), graph.users(), [&](int64_t begin, int64_t end) {
    return corpus.user_ids(std::span(graph.user_rows).subspan(begin, end - begin));
  });
  if (!file) return;
  file->set_attribute("walk_steps", trainer.effort().walk_steps);
  file->commit();
}

}  // namespace hearsay::embed
