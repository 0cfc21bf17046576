#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "base/files.h"
#include "dist/placement.h"

namespace hearsay::checkpoint {

/// This rank's rows of a table that is spread over ranks. Any number of ranks can load a table that was saved so.
struct Shard {
  at::Tensor rows;
  std::shared_ptr<const dist::Placement> placement;
};

/// A component's state by name, like PyTorch's. Tensors and shards refer to the live values, and are not copies.
/// Every entry but a shard must be the same on all ranks, since only the first rank saves it.
///
/// Reading checks each entry's type and shape, and throws an InputError that names the entry if it does not fit.
class StateDict {
 public:
  using Integers = std::vector<int64_t>;
  using Reals = std::vector<double>;
  using Texts = std::vector<std::string>;
  using Value = std::variant<int64_t, double, Integers, Reals, Texts, at::Tensor, Shard>;

  StateDict() = default;
  StateDict(std::initializer_list<std::pair<const std::string, Value>> entries) : entries_(entries) {}
  /// Opens a folder that save() wrote. An entry is read only when it is asked for.
  static StateDict open(const base::Path& folder);
  /// Collective. Each rank writes a file into the folder. The marker, which lists their checksums, is written last.
  void save(const base::Path& folder, const dist::Group& group) const;

  void set(const std::string& name, Value value) { entries_.insert_or_assign(name, std::move(value)); }
  /// Adds the entries of a part, with `prefix` before their names.
  void add(StateDict part, const std::string& prefix = "");

  /// The entries whose names begin with `prefix`, without it.
  StateDict under(const std::string& prefix) const;
  /// An earlier release may not have saved an entry.
  bool contains(const std::string& name) const;
  /// T is a number, Integers, Reals or Texts.
  template <class T>
  T get(const std::string& name) const;
  /// Loads an entry in place.
  void copy_to(const std::string& name, const at::Tensor& tensor) const;
  void copy_to(const std::string& name, const Shard& shard) const;
  /// The number of columns of a sharded table.
  int64_t width(const std::string& name) const;

 private:
  struct Files;
  /// Returns the entry, or null if it is in the files.
  const Value* require(const std::string& name, const Value& like) const;

  std::map<std::string, Value> entries_;
  std::shared_ptr<const Files> files_;
  std::string prefix_;
};

/// Refers to anything that can give its state and take it back.
struct Stateful {
  template <class T>
  static Stateful of(T& object) {
    return {[&object] { return object.state_dict(); },
            [&object](const StateDict& state) { object.load_state_dict(state); }};
  }

  std::function<StateDict()> state_dict;
  std::function<void(const StateDict&)> load_state_dict;
};

}  // namespace hearsay::checkpoint
