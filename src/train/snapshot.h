#pragma once

#include <map>
#include <string>

#include "embed/table.h"

namespace hearsay::train {

/// A copy of all that training changes, such as that of the best epoch so far.
class Snapshot {
 public:
  void add(const std::string& name, const at::Tensor& live) { tensors_.try_emplace(name, live, live.clone()); }
  void add(const std::string& name, const embed::Table& live) { tables_.try_emplace(name, live, live.zeros_like()); }

  void take() const {
    for (const auto& [name, both] : tensors_) both.second.copy_(both.first);
    for (const auto& [name, both] : tables_) both.second.held().copy_(both.first.held());
  }

  void restore() const {
    for (const auto& [name, both] : tensors_) both.first.copy_(both.second);
    for (const auto& [name, both] : tables_) both.first.held().copy_(both.second.held());
  }

  checkpoint::StateDict state_dict() const {
    checkpoint::StateDict state;
    for (const auto& [name, both] : tensors_) state.set(name, both.second);
    for (const auto& [name, both] : tables_) state.set(name, both.second.shard());
    return state;
  }

  void load_state_dict(const checkpoint::StateDict& state) {
    for (const auto& [name, both] : tensors_) state.copy_to(name, both.second);
    for (const auto& [name, both] : tables_) state.copy_to(name, both.second.shard());
  }

 private:
  // Each pair is the live value and its copy.
  std::map<std::string, std::pair<at::Tensor, at::Tensor>> tensors_;
  std::map<std::string, std::pair<embed::Table, embed::Table>> tables_;
};

}  // namespace hearsay::train
