// Adds `model.kind=projection`, which uses all that the loop offers an outside network. Its features depend on the seed
// and on `model.hidden`, and it declares neither.
#include <torch/nn/modules/linear.h>

#include "base/text.h"
#include "models/layers/collective.h"
#include "models/network_recipe.h"

namespace {

using namespace hearsay;

struct Config {
  int64_t hidden = 24;
  double head_lr_scale = 1;

  void declare(base::Schema& schema) {
    schema.add("model.hidden", hidden, {1}, "Width of the random projection");
    schema.add("model.head_lr_scale", head_lr_scale, {0}, "Multiplies the last layer's learning rate");
  }
};

class RandomProjection : public models::Featuriser {
 public:
  RandomProjection(const Config& config, const models::Task& task, const models::Settings&)
      : width_(config.hidden), random_(task.seed, base::Purpose::kWeights) {}

  models::Record encode(const corpus::Thread& thread, corpus::Row) const override {
    std::vector<float> sums(width_);
    for (const std::string_view word : base::words(thread.story.text)) {
      base::Random random = random_.keyed(base::hash(word));
      for (float& sum : sums) sum += random.uniform() - 0.5F;
    }
    return {{"text", base::to_tensor(sums)}};
  }

 private:
  int64_t width_;
  base::Random random_;
};

class Projection : public models::Network {
 public:
  Projection(const Config& config, const RandomProjection&, const models::Task& task)
      : head_lr_scale_(config.head_lr_scale),
        frozen_(register_module("frozen", torch::nn::Linear(config.hidden, 16))),
        body_(register_module("body", torch::nn::Linear(torch::nn::LinearOptions(16, 16).bias(false)))),
        head_(register_module("head", torch::nn::Linear(16, task.split.learnable))),
        norm_(register_module("norm", std::make_shared<models::SyncBatchNorm>(16, task.resources.group))),
        gather_(register_module("gather", std::make_shared<models::AllGather>(task.resources.group))) {
    for (const at::Tensor& parameter : frozen_->parameters()) parameter.requires_grad_(false);
  }

  at::Tensor forward(const models::Batch& batch) override { return head_(encode(batch)); }

  /// Adds a term that compares each story with all others of the batch, as a contrastive loss does.
  at::Tensor loss(const models::Batch& batch, const at::Tensor& targets) override {
    const at::Tensor own = encode(batch);
    const at::Tensor likeness = own.mm(gather_->forward(own).t()).logsumexp(1);
    return 0.1 * likeness.dot(targets.sum(1)) - (head_(own).log_softmax(1) * targets).sum();
  }

  std::vector<models::ParameterGroup> parameter_groups() const override {
    return {{.parameters = head_->parameters(), .lr_scale = head_lr_scale_}};
  }

 private:
  at::Tensor encode(const models::Batch& batch) { return norm_->forward(body_(frozen_(batch.at("text")))).tanh(); }

  double head_lr_scale_;
  torch::nn::Linear frozen_, body_, head_;
  std::shared_ptr<models::SyncBatchNorm> norm_;
  std::shared_ptr<models::AllGather> gather_;
};

const bool kAdded = models::add_network<Config, RandomProjection, Projection>("projection");

}  // namespace
