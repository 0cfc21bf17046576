#pragma once

#include <optional>

#include "corpus/people.h"
#include "models/featuriser.h"
#include "models/somps/features.h"
#include "models/somps/publishers.h"
#include "models/somps/scaler.h"
#include "models/words.h"

namespace hearsay::models::somps {

/// SOMPS-Net's inputs. A record holds `statistics`: scaled numbers, and then one-hot tags and publishers. For each
/// branch, as in `shares.links`, it also holds:
///
/// - `users`: how many there are; `links`, of [slots, slots]; and `activity`, of [slots, activity width].
/// - With frozen word vectors, `text`: [tokens, word width], the mean over the posts of the vector at each position.
/// - Trainable vectors cannot be averaged ahead. So in its place come `positions`, `words` and `weights`, which a batch
///   turns into `words` and Bags.
class SocialFeatures : public Featuriser {
 public:
  SocialFeatures(Config config, Task task, const Settings& shared);

  /// Also says how many stories lack what.
  void fit() override;
  checkpoint::StateDict state_dict() const override;
  void load_state_dict(const checkpoint::StateDict& state) override;

  Record encode(const corpus::Thread& thread, corpus::Row story) const override;
  Batch collate(std::span<const Example> examples) const override;
  bool pad(Batch& batch, PaddedShape& shape) const override;
  std::vector<LookupTable> tables() const override;

  int64_t word_width() const { return words_->vectors.width(); }
  int64_t activity_width(Branch branch) const { return activity_[branch].width(); }
  int64_t statistics_width() const {
    return numbers_.width() + std::ssize(tags_.words()) + std::ssize(publishers_.words());
  }

 private:
  void fit_words();
  void fit_publishers();
  void fit_scalers();

  /// A story's counts and its publisher's standing, before they are scaled.
  std::vector<float> numbers_of(const corpus::Thread& thread, bool is_training) const;
  at::Tensor statistics_of(const corpus::Thread& thread, bool is_training) const;
  void add_crowd(const corpus::Thread& thread, Branch branch, Record& record) const;
  void add_texts(const corpus::Thread& thread, Branch branch, Record& record) const;
  void add_bags(std::span<const Example> examples, Batch& batch) const;

  Config config_;
  Task task_;
  TextSettings text_;
  corpus::People people_;

  std::optional<Words> words_;
  /// On the CPU, the word vectors of `text.vectors`. Undefined if there is no such file, and they are trained.
  at::Tensor frozen_;
  std::array<Scaler, 2> activity_{Scaler(kActivities, kActivityFlags), Scaler(kActivities, kActivityFlags)};
  Publishers standings_;
  Scaler numbers_{0, 0};
  /// Those that have an input of their own.
  text::Vocabulary tags_;
  text::Vocabulary publishers_;
};

}  // namespace hearsay::models::somps
