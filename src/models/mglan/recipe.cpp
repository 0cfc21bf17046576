#include <algorithm>

#include "base/error.h"
#include "models/mglan/mglan.h"
#include "models/predictor.h"

namespace hearsay::models::mglan {
namespace {

class ShapedRecipe : public Recipe {
 public:
  explicit ShapedRecipe(Config config) : config_(std::move(config)) {}

  void declare(base::Schema& schema) override {
    constexpr base::Range kWidth{1, 4096};
    constexpr base::Range kRate{0, 0.99};
    schema.add("model.dropout", config_.dropout, kRate, "Dropout after the convolutions and in the head");
    schema.add("model.max_tokens", config_.max_tokens, kWidth, "Tokens read from each text");
    schema.add("model.word_dimensions", config_.word_dimensions, kWidth,
               "Width of word vectors, without `text.vectors`");
    schema.add("model.windows", config_.windows, {1, 64}, "Widths of the convolutions");
    schema.add("model.filters", config_.filters, kWidth, "Filters of each width");
    schema.add("model.replies", config_.replies, {corpus::kKindNames.begin(), corpus::kKindNames.end()},
               "The kinds of post whose text is read");
    schema.add("model.max_replies", config_.max_replies, {0, 4096}, "The earliest replies with text that are read");
    schema.add("model.reply_heads", config_.reply_heads, {1, 256}, "Heads of self-attention among replies");
    schema.add("model.reply_head_width", config_.reply_head_width, kWidth, "Width of each");
    schema.add("model.gate_bias", config_.gate_bias, {-20, 20}, "The gate's first bias; above 0 it favours the source");
    schema.add("model.max_spreaders", config_.max_spreaders, {0}, "The earliest spreaders that a story attends to");
    if (!config_.embeds) schema.add("model.node_dimensions", config_.node_dimensions, kWidth, "Width of node features");
    schema.add("model.graph_heads", config_.graph_heads, {1, 256}, "Heads of the first graph attention layer");
    schema.add("model.graph_head_width", config_.graph_head_width, kWidth, "Width of each; they are concatenated");
    schema.add("model.graph_width", config_.graph_width, kWidth, "Width of the second layer, which has one head");
    schema.add("model.graph_slope", config_.graph_slope, {0, 1}, "LeakyReLU's slope in graph attention");
    schema.add("model.graph_dropout", config_.graph_dropout, kRate, "Dropout on node features and graph attention");
    schema.add("model.edge_dropout", config_.edge_dropout, kRate, "Dropout on edges");
    if (config_.embeds) {
      schema.add(
          "model.metapaths", config_.metapaths, {kThroughNames.begin(), kThroughNames.end()},
          "Further embeddings of stories, mixed by attention: through `follows`, `mentions`, `publishers` or `words`");
    }
    schema.add("model.hidden", config_.hidden, {0, 4096}, "Width of the head's hidden layer; 0 for none");
  }

  bool uses_graph() const override { return true; }

  Learner prepare(const Task& task, const Settings& shared) const override {
    if (config_.windows.empty() || std::ranges::max(config_.windows) > config_.max_tokens) {
      throw InputError("model.windows: expected at least one width, and none above model.max_tokens");
    }
    return std::make_unique<Mglan>(task, config_, shared);
  }

  std::unique_ptr<Predictor> load(const Task& task, const Settings& shared,
                                  checkpoint::Archive& archive) const override {
    return predictor_of(std::make_unique<Mglan>(task, config_, shared, archive), task.split.learnable, task.resources);
  }

 private:
  Config config_;
};

// GLAN learns its node features with the classifier; MGLAN takes them from MetaPath2Vec.
const bool kGlan = add_kind("glan", [] {
  return std::make_unique<ShapedRecipe>(Config{.embeds = false, .graph_head_width = 8, .hidden = 300});
});
const bool kMglan = add_kind("mglan", [] { return std::make_unique<ShapedRecipe>(Config{}); });

}  // namespace
}  // namespace hearsay::models::mglan
