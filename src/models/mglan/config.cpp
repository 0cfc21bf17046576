#include "models/mglan/config.h"

#include "models/settings.h"

namespace hearsay::models::mglan {

void Config::declare(base::Schema& schema) {
  constexpr base::Range kWidth{1, 4096};
  constexpr base::Range kRate{0, 0.99};
  declare_seedless_features(schema);
  schema.affecting({base::Stage::kVocabulary, base::Stage::kRecords}, [&] {
    schema.add("model.max_tokens", max_tokens, kWidth, "Tokens read from each text");
    schema.add("model.replies", replies, {corpus::kKindNames.begin(), corpus::kKindNames.end()},
               "The kinds of post whose text is read");
    schema.add("model.max_replies", max_replies, {0, 4096}, "The earliest replies with text that are read");
  });
  schema.affecting({base::Stage::kRecords}, [&] {
    schema.add("model.max_spreaders", max_spreaders, {0}, "The earliest spreaders that a story attends to");
  });
  if (embeds) {
    schema.add(
        "model.metapaths", metapaths, {kThroughNames.begin(), kThroughNames.end()},
        "Further embeddings of stories, mixed by attention: through `follows`, `mentions`, `publishers` or `words`");
  }
  schema.affecting({}, [&] {
    schema.add("model.dropout", dropout, kRate, "Dropout after the convolutions and in the head");
    schema.add("model.word_dimensions", word_dimensions, kWidth, "Width of word vectors, without `text.vectors`");
    schema.add("model.windows", windows, {1, 64}, "Widths of the convolutions");
    schema.add("model.filters", filters, kWidth, "Filters of each width");
    schema.add("model.reply_heads", reply_heads, {1, 256}, "Heads of self-attention among replies");
    schema.add("model.reply_head_width", reply_head_width, kWidth, "Width of each");
    schema.add("model.gate_bias", gate_bias, {-20, 20}, "The gate's first bias; above 0 it favours the source");
    if (!embeds) schema.add("model.node_dimensions", node_dimensions, kWidth, "Width of node features");
    schema.add("model.graph_heads", graph_heads, {1, 256}, "Heads of the first graph attention layer");
    schema.add("model.graph_head_width", graph_head_width, kWidth, "Width of each; they are concatenated");
    schema.add("model.graph_width", graph_width, kWidth, "Width of the second layer, which has one head");
    schema.add("model.graph_slope", graph_slope, {0, 1}, "LeakyReLU's slope in graph attention");
    schema.add("model.graph_dropout", graph_dropout, kRate, "Dropout on node features and graph attention");
    schema.add("model.edge_dropout", edge_dropout, kRate, "Dropout on edges");
    schema.add("model.hidden", hidden, {0, 4096}, "Width of the head's hidden layer; 0 for none");
  });
}

}  // namespace hearsay::models::mglan
