#include "models/layers/bags.h"
#include "models/layers/bi_lstm.h"
#include "models/layers/dropout.h"
#include "models/layers/linear.h"
#include "models/layers/mean_attention.h"
#include "models/network_recipe.h"
#include "models/somps/featuriser.h"

namespace hearsay::models::somps {
namespace {

/// One branch of the social interaction graph: what was written attends to those who wrote it.
class Interaction : public Layer {
 public:
  Interaction(Scope scope, const Config& config, int64_t word_width, int64_t activity_width)
      : Layer(std::move(scope)), heads_(config.heads), lstm_(add_layer<BiLstm>("lstm", word_width, config.lstm_units)) {
    constexpr auto kNoBias = Linear::Bias::kWithout;
    for (int64_t i = 0; i < config.graph_layers; ++i) {
      const int64_t in = i == 0 ? activity_width : config.graph_width;
      convolutions_.push_back(add_layer<Linear>("graph" + std::to_string(i), in, config.graph_width, kNoBias));
    }
    queries_ = add_layer<Linear>("queries", 2 * config.lstm_units, config.key_width * heads_);
    keys_values_ =
        add_layer<Linear>("keys_values", config.graph_width, (config.key_width + config.value_width) * heads_, kNoBias);
    out_ = add_layer<Linear>("out", config.value_width * heads_, config.branch_width);
  }

  /// From text [B, tokens, word width], links [B, slots, slots], activity [B, slots, activity width] and users [B].
  at::Tensor forward(const at::Tensor& text, const at::Tensor& links, at::Tensor activity,
                     const at::Tensor& users) const {
    const int64_t stories = text.size(0);
    const int64_t slots = links.size(1);
    for (const auto& layer : convolutions_)
      activity = links.bmm(layer->forward(activity.flatten(0, 1)).view({stories, slots, -1})).relu();
    const MeanAttention attention{
        queries_->forward(lstm_->forward(text).flatten(0, 1)).view({stories, text.size(1), -1, heads_}),
        keys_values_->forward(activity.flatten(0, 1)).view({stories, slots, -1, heads_}), users};
    // The last projection is linear, so it may follow the mean.
    return out_->forward(attention().flatten(1));
  }

 private:
  int64_t heads_;
  std::shared_ptr<BiLstm> lstm_;
  std::vector<std::shared_ptr<Linear>> convolutions_;
  std::shared_ptr<Linear> queries_, keys_values_, out_;
};

/// SOMPS-Net: social interaction graphs of shares and of reposts, publisher and news statistics, and a head on them.
class Somps : public Network {
 public:
  Somps(const Config& config, const SocialFeatures& features, const Task& task) : Network(task.seed), config_(config) {
    int64_t width = 0;
    for (const Branch branch : std::span(kBranches).first(config.has_graphs() ? 2 : 0)) {
      interactions_.push_back(
          add_layer<Interaction>(kBranchNames[branch], config, features.word_width(), features.activity_width(branch)));
      width += config.branch_width;
    }
    if (config.has_statistics()) {
      statistics_ = add_layer<Linear>("statistics", features.statistics_width(), config.statistics_width);
      width += config.statistics_width;
    }
    out_ = add_layer<Linear>("out", width, task.split.learnable);
  }

  at::Tensor forward(const Batch& batch) override {
    const at::Tensor& keys = batch.at("story_keys");
    std::vector<at::Tensor> texts;
    if (batch.contains("words"))
      texts = Bags::sum(batch.at("words"), batch).view({2, keys.size(0), config_.max_tokens, -1}).unbind();
    std::vector<at::Tensor> parts;
    for (size_t branch = 0; branch < interactions_.size(); ++branch) {
      const auto field = [&](const char* name) { return batch.at(kBranchNames[branch] + name); };
      parts.push_back(interactions_[branch]->forward(texts.empty() ? field(".text") : texts[branch], field(".links"),
                                                     field(".activity"), field(".users")));
    }
    if (statistics_) parts.push_back(statistics_->forward(batch.at("statistics")).relu());
    return out_->forward(Dropout{keys, is_training() ? config_.dropout : 0}(at::cat(parts, 1), 0));
  }

 private:
  Config config_;
  /// By branch, or none.
  std::vector<std::shared_ptr<Interaction>> interactions_;
  std::shared_ptr<Linear> statistics_, out_;
};

const bool kSomps = add_network<Config, SocialFeatures, Somps>("somps");

}  // namespace

}  // namespace hearsay::models::somps
