#include "models/mglan/featuriser.h"
#include "models/mglan/global_encoder.h"
#include "models/mglan/local_encoder.h"
#include "models/network_recipe.h"

namespace hearsay::models::mglan {
namespace {

/// GLAN and MGLAN: a local encoder of text, a global encoder of spreaders, and a head on both.
class Mglan : public Network {
 public:
  Mglan(const Config& config, const NewsGraphs& features, const Task& task)
      : Network(task.seed),
        config_(config),
        local_(*this, config, features.tables()[0].table.width()),
        global_(*this, config, features.tables()[1].table.width()) {
    constexpr int64_t kAttentionWidth = 64;
    const int64_t both = config.text_width() + config.graph_width;
    out_ = add_layer<Linear>("out", config.hidden > 0 ? config.hidden : both, task.split.learnable);
    for (const Metapath* path : features.metapaths()) {
      const std::string name = base::format("metapath_{}", kThroughNames[static_cast<size_t>(path->through)]);
      projections_.emplace_back(Metapath::name_of(path->through),
                                add_layer<Linear>(name, path->embedding->vectors.width(), config.graph_width));
    }
    if (!projections_.empty()) {
      metapath_hidden_ = add_layer<Linear>("metapath_hidden", config.graph_width, kAttentionWidth);
      metapath_score_ = add_layer<Linear>("metapath_score", kAttentionWidth, 1, Linear::Bias::kWithout);
    }
    if (config.hidden > 0) hidden_ = add_layer<Linear>("hidden", both, config.hidden);
  }

  at::Tensor forward(const Batch& batch) override {
    const Dropout dropout{batch.at("story_keys"), is_training() ? config_.dropout : 0};
    const at::Tensor local = local_.forward(batch, dropout.rate);
    // In a thin copy of a training story, a weight of 0 masks the story's own vector.
    const at::Tensor nodes = is_training() ? batch.at("nodes") * batch.at("node_weights").gt(0) : batch.at("nodes");
    const at::Tensor global = global_.forward(batch, nodes, is_training() ? config_.graph_dropout : 0);
    const at::Tensor both = dropout(at::cat({local, mix_metapaths(batch, global, dropout)}, 1), 1);
    return out_->forward(hidden_ ? dropout(hidden_->forward(both).relu(), 2) : both);
  }

  /// A checkpoint holds each of the optimiser's moments as one flat tensor. This is its order in format version 1.
  std::vector<ParameterGroup> parameter_groups() const override {
    const auto names = named_parameters().keys();
    std::vector<at::Tensor> all = parameters();
    const auto at = [&](const char* name) { return all.begin() + (std::ranges::find(names, name) - names.begin()); };
    std::rotate(at("graph1.sender"), at("graph2.weight"), at("graph2.sender_receiver"));
    return {{all}};
  }

 private:
  /// Attention over the global encoder's vector and the story's vector in each further embedding.
  at::Tensor mix_metapaths(const Batch& batch, const at::Tensor& global, const Dropout& dropout) const {
    // The lower sites of the stories' keys are taken by the local encoder and the head.
    constexpr uint64_t kFirstSite = 8;
    if (projections_.empty()) return global;
    std::vector<at::Tensor> views{global};
    for (uint64_t site = kFirstSite; const auto& [input, projection] : projections_)
      views.push_back(projection->forward(dropout(batch.at(input), site++)));
    const at::Tensor all = at::stack(views, 1);
    const at::Tensor scores = metapath_score_->forward(metapath_hidden_->forward(all.flatten(0, 1)).tanh());
    return all.mul(scores.view({all.size(0), -1, 1}).softmax(1)).sum(1);
  }

  Config config_;
  LocalEncoder local_;
  GlobalEncoder global_;
  std::vector<std::pair<std::string, std::shared_ptr<Linear>>> projections_;
  std::shared_ptr<Linear> metapath_hidden_, metapath_score_, hidden_, out_;
};

class MglanRecipe : public NetworkRecipe<Config, NewsGraphs, Mglan> {
 public:
  using NetworkRecipe::NetworkRecipe;

  bool uses_graph() const override { return true; }

  base::Stages stages(const Settings& shared) const override {
    base::Stages all = NetworkRecipe::stages(shared);
    if (config_.embeds && shared.embed.coupling != embed::Coupling::kAlternate) all.push_back(base::Stage::kEmbedding);
    return all;
  }
};

const bool kGlan = add_kind("glan", [] {
  return std::make_unique<MglanRecipe>(Config{.embeds = false, .graph_head_width = 8, .hidden = 300});
});
const bool kMglan = add_kind("mglan", [] { return std::make_unique<MglanRecipe>(); });

}  // namespace

}  // namespace hearsay::models::mglan
