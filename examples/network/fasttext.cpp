// Adds `model.kind=fasttext`: the mean of a thread's word vectors, and a linear layer.
#include <torch/nn/modules/dropout.h>
#include <torch/nn/modules/embedding.h>
#include <torch/nn/modules/linear.h>

#include "base/tensors.h"
#include "models/network_recipe.h"
#include "text/tokeniser.h"

namespace {

using namespace hearsay;

struct Config {
  int64_t buckets = 8192;
  int64_t width = 32;

  void declare(base::Schema& schema) {
    schema.add("model.buckets", buckets, {2}, "Words are hashed into this many buckets");
    // The records do not depend on the width, so a sweep over it encodes the corpus only once.
    schema.affecting({}, [&] { schema.add("model.width", width, {1}, "Width of a word vector"); });
  }
};

/// Like a Dataset's __getitem__. A batch stacks each tensor, and pads it with zeros.
class HashedWords : public models::Featuriser {
 public:
  HashedWords(const Config& config, const models::Task&, const models::Settings&) : buckets_(config.buckets) {}

  models::Record encode(const corpus::Thread& thread, corpus::Row) const override {
    std::string text = thread.story.text;
    for (const corpus::Post& post : thread.posts) text += " " + post.text;
    std::vector<int64_t> words{0};
    for (const std::string& word : text::tokenise(text, 200)) words.push_back(1 + base::hash(word) % (buckets_ - 1));
    return {{"words", base::to_tensor(words)}};
  }

 private:
  int64_t buckets_;
};

class FastText : public models::Network {
 public:
  FastText(const Config& config, const HashedWords&, const models::Task& task)
      : words_(register_module("words", torch::nn::Embedding(config.buckets, config.width))),
        dropout_(register_module("dropout", torch::nn::Dropout(0.2))),
        out_(register_module("out", torch::nn::Linear(config.width, task.split.learnable))) {
    words_->weight.detach().mul_(0.1);
  }

  torch::Tensor forward(const models::Batch& batch) override {
    const torch::Tensor& words = batch.at("words");          // [stories, longest]
    const torch::Tensor is_word = words.ne(0).unsqueeze(2);  // [stories, longest, 1]
    const torch::Tensor mean = (words_(words) * is_word).sum(1) / is_word.sum(1).clamp_min(1);
    return out_(dropout_(mean));
  }

 private:
  torch::nn::Embedding words_;
  torch::nn::Dropout dropout_;
  torch::nn::Linear out_;
};

const bool kAdded = models::add_network<Config, HashedWords, FastText>("fasttext");

}  // namespace
