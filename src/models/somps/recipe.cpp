#include "models/predictor.h"
#include "models/somps/somps.h"

namespace hearsay::models::somps {
namespace {

class SompsRecipe : public Recipe {
 public:
  void declare(base::Schema& schema) override {
    constexpr base::Range kWidth{1, 4096};
    constexpr base::Range kFew{1, 256};
    schema.add("model.variant", config_.variant, {"full", "sig", "pns"},
               "`sig` has only the social interaction graphs, and `pns` only publisher and news statistics");
    schema.add("model.dropout", config_.dropout, {0, 0.99}, "Dropout in the head");
    schema.add("model.shares", config_.kinds[kShares], {corpus::kKindNames.begin(), corpus::kKindNames.end()},
               "The kinds of post that the branch of shares reads");
    schema.add("model.max_sharers", config_.slots[kShares], {1, 1024}, "The earliest sharers, who form its graph");
    schema.add("model.max_reposters", config_.slots[kReposts], {1, 1024}, "The same for the branch of reposts");
    schema.add("model.max_tokens", config_.max_tokens, kFew, "Tokens read from each post");
    schema.add("model.word_dimensions", config_.word_dimensions, kWidth,
               "Width of trainable word vectors; those of `text.vectors` are frozen");
    schema.add("model.lstm_units", config_.lstm_units, kWidth, "Units of the LSTM, in each direction");
    schema.add("model.graph_layers", config_.graph_layers, {1, 16}, "Graph convolutions");
    schema.add("model.graph_width", config_.graph_width, kWidth, "Width of each");
    schema.add("model.heads", config_.heads, kFew, "Heads of attention from words to users");
    schema.add("model.key_width", config_.key_width, kFew, "Width of a head's queries and keys");
    schema.add("model.value_width", config_.value_width, kFew, "Width of a head's values");
    schema.add("model.branch_width", config_.branch_width, kWidth, "Width of the attention's output");
    schema.add("model.statistics_width", config_.statistics_width, kWidth, "Width of the dense layer on the statistics");
    schema.add("model.max_tags", config_.max_tags, {0, 4096}, "The commonest tags, which each have an input");
    schema.add("model.max_publishers", config_.max_publishers, {0, 4096}, "The same for publishers");
    schema.add("model.min_stories", config_.min_stories, {1},
               "Training stories that a tag or a publisher needs for that");
    schema.add("model.shrinkage", config_.shrinkage, {0},
               "Draws a publisher's average rating toward the overall mean, as this many more stories would");
  }

  Learner prepare(const Task& task, const Settings& shared) const override {
    return std::make_unique<Somps>(task, config_, shared.text);
  }

  std::unique_ptr<Predictor> load(const Task& task, const Settings& /*shared*/,
                                  checkpoint::Archive& archive) const override {
    return predictor_of(std::make_unique<Somps>(task, config_, archive), task.split.learnable, task.resources);
  }

 private:
  Config config_;
};

const bool kSomps = add_kind("somps", [] { return std::make_unique<SompsRecipe>(); });

}  // namespace
}  // namespace hearsay::models::somps
