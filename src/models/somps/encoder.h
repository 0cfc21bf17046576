#pragma once

#include "models/model.h"
#include "models/somps/preparation.h"

namespace hearsay::models::somps {

/// A batch of B stories.
enum InputIndex : size_t {
  kKeys,    // [B], for dropout
  kFields,  // [B, fields]
  kTaken,   // [B, 2]: the users of each branch
  kBags,    // from here on, for trainable vectors: Bags, by branch, story and position
};

/// Turns threads into records, and records into batches.
///
/// A record's reals begin with fields of fixed places. Its integers begin with the two branches' numbers of users.
/// Trainable vectors cannot be averaged ahead, so each distinct (branch and position, word) then follows among the
/// integers, and its weight among the reals.
class Encoder {
 public:
  struct Field {
    int64_t first = 0;
    int64_t rows = 0;
    int64_t columns = 0;

    /// [B, rows, columns], from a batch's kFields.
    at::Tensor of(const at::Tensor& fields) const {
      return fields.narrow(1, first, rows * columns).unflatten(1, {rows, columns});
    }
  };
  struct Fields {
    /// Scaled numbers, then tags and publishers.
    Field statistics;
    /// By branch, and in this order within each. There is no text for trainable vectors.
    std::array<Field, 2> links;
    std::array<Field, 2> activity;
    std::array<Field, 2> text;
  };

  /// All three must outlive it.
  Encoder(const Config& config, const Preparation& prepared, const corpus::People& people);

  Record encode(const corpus::Thread& thread, bool is_training) const;
  Batch batch(std::span<const Example> examples) const;
  const Fields& fields() const { return fields_; }

 private:
  void add_statistics(const corpus::Thread& thread, bool is_training, Record& record) const;
  void add_crowd(const corpus::Thread& thread, Branch branch, Record& record) const;
  void add_texts(const corpus::Thread& thread, Branch branch, Record& record) const;
  void add_position(Branch branch, int64_t position, std::span<const int32_t> words, std::span<const float> weights,
                    Record& record) const;
  void add_bags(std::span<const Example> examples, Batch& batch) const;

  const Config& config_;
  const Preparation& prepared_;
  const corpus::People& people_;
  /// Frozen vectors, on the CPU.
  at::Tensor vectors_;
  Fields fields_;
  int64_t size_ = 0;
};

}  // namespace hearsay::models::somps
