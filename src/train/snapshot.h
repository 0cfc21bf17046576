#pragma once

#include <vector>

#include "models/model.h"

namespace hearsay::train {

/// A copy of all that training changes in a model.
class Snapshot {
 public:
  explicit Snapshot(const models::Model& model) : values_(model.parameters().values()), copy_(values_.clone()) {
    for (const models::TableUse& use : model.tables()) {
      if (use.kind != models::TableUse::Kind::kFixed) tables_.emplace_back(use, use.table.zeros_like());
    }
  }

  void take() const {
    copy_.copy_(values_);
    for (const auto& [use, copy] : tables_) copy.held().copy_(use.table.held());
  }

  void restore() const {
    values_.copy_(copy_);
    for (const auto& [use, copy] : tables_) use.table.held().copy_(copy.held());
  }

  void persist(checkpoint::Archive& archive) const {
    archive.tensor("best/parameters", copy_);
    for (const auto& [use, copy] : tables_) copy.persist(archive, "best/" + use.name);
  }

 private:
  at::Tensor values_;
  at::Tensor copy_;
  std::vector<std::pair<models::TableUse, embed::Table>> tables_;
};

}  // namespace hearsay::train
