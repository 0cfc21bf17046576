#include "embed/settings.h"

#include "embed/rule.h"

namespace hearsay::embed {

void Settings::declare(base::Schema& schema) {
  // It numbers the nodes, which a model's records hold, so it belongs with the graph's keys.
  schema.add("graph.tie_users", tie_users,
             "In an embedding, gives one vector to all of a story's users who have no other edge");
  schema.add_list("embed.metapaths",
                  "Cycles of `spread`, `follow`, `followed`, `mention` and `mentioned`; a node's walks take turns",
                  metapaths, graph::Metapath::parse, std::mem_fn(&graph::Metapath::text));
  schema.add("embed.weighted", weighted, "Draws the next node by edge weight; otherwise uniformly");
  schema.add("embed.init", init, {"random", "factorisation"},
             "The vectors from which walks start: `random`, as in the paper, or a `factorisation` of the graph");
  schema.add("embed.dimensions", dimensions, {1, 4096}, "Width of a node's vector");
  schema.add("embed.epochs", epochs, {0, 1e5},
             "Epochs of walks: by default 2 from a random start, and none after a factorisation; under `alternate`, "
             "`train.epochs`");
  schema.add("embed.walks_per_node", walks_per_node, {1, 1e5}, "Walks from each node in an epoch");
  schema.add("embed.max_walks", max_walks, {1, 1e13}, "Takes only a sample of each epoch's walks, for trials");
  schema.add("embed.walk_length", walk_length, {2, kMaxWalkLength}, "Nodes in a walk");
  schema.add("embed.context", context, {2, 64}, "7 is a node and up to six on either side");
  schema.add("embed.negatives", negatives, {1, 100}, "Negatives that each pair sees, by weight");
  schema.add("embed.shared_negatives", shared_negatives, {1, kMaxSharedNegatives},
             "Negatives drawn for a walk, which all its pairs share");
  schema.add("embed.lr", lr, {1e-9, 1e6}, "The first learning rate; it falls to zero in a line");
  schema.add("embed.round", round, {1, 1e13}, "Walks of all ranks between merges; by default it follows the graph");
  schema.affecting(
      {}, [&] { schema.add("embed.export", exported, {"all", "stories"}, "Whose vectors `embeddings.h5` holds"); });
  schema.affecting({base::Stage::kVocabulary, base::Stage::kRecords}, [&] {
    schema.add("embed.coupling", coupling, {"frozen", "alternate", "finetune"},
               "`frozen`: embed first. `alternate`: an epoch before each of the classifier's. `finetune`: embed first, "
               "then train the vectors with the classifier");
  });
}

}  // namespace hearsay::embed
