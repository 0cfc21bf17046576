#include "models/somps/config.h"

#include "models/settings.h"

namespace hearsay::models::somps {

void Config::declare(base::Schema& schema) {
  constexpr base::Range kWidth{1, 4096};
  constexpr base::Range kFew{1, 256};
  declare_seedless_features(schema);
  schema.add("model.variant", variant, {"full", "sig", "pns"},
             "`sig` has only the social interaction graphs, and `pns` only publisher and news statistics");
  schema.add("model.shares", kinds[kShares], {corpus::kKindNames.begin(), corpus::kKindNames.end()},
             "The kinds of post that the branch of shares reads");
  schema.add("model.max_tokens", max_tokens, kFew, "Tokens read from each post");
  schema.affecting({base::Stage::kRecords}, [&] {
    schema.add("model.max_sharers", slots[kShares], {1, 1024}, "The earliest sharers, who form its graph");
    schema.add("model.max_reposters", slots[kReposts], {1, 1024}, "The same for the branch of reposts");
    schema.add("model.max_tags", max_tags, {0, 4096}, "The commonest tags, which each have an input");
    schema.add("model.max_publishers", max_publishers, {0, 4096}, "The same for publishers");
    schema.add("model.min_stories", min_stories, {1}, "Training stories that a tag or a publisher needs for that");
    schema.add("model.shrinkage", shrinkage, {0},
               "Draws a publisher's average rating toward the overall mean, as this many more stories would");
  });
  schema.affecting({}, [&] {
    schema.add("model.dropout", dropout, {0, 0.99}, "Dropout in the head");
    schema.add("model.word_dimensions", word_dimensions, kWidth,
               "Width of trainable word vectors; those of `text.vectors` are frozen");
    schema.add("model.lstm_units", lstm_units, kWidth, "Units of the LSTM, in each direction");
    schema.add("model.graph_layers", graph_layers, {1, 16}, "Graph convolutions");
    schema.add("model.graph_width", graph_width, kWidth, "Width of each");
    schema.add("model.heads", heads, kFew, "Heads of attention from words to users");
    schema.add("model.key_width", key_width, kFew, "Width of a head's queries and keys");
    schema.add("model.value_width", value_width, kFew, "Width of a head's values");
    schema.add("model.branch_width", branch_width, kWidth, "Width of the attention's output");
    schema.add("model.statistics_width", statistics_width, kWidth, "Width of the dense layer on the statistics");
  });
}

}  // namespace hearsay::models::somps
