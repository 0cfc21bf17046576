#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/files.h"
#include "dist/placement.h"

namespace hearsay::checkpoint {

/// A component lists its state once, to an archive that either saves it or loads it in place.
/// All but `rows` hold the same value on every rank.
class Archive {
 public:
  virtual ~Archive() = default;

  virtual void tensor(const std::string& name, const at::Tensor& value) = 0;
  /// This rank's rows of a table. Any number of ranks can load them.
  virtual void rows(const std::string& name, const at::Tensor& held, const dist::Placement& placement) = 0;
  virtual void texts(const std::string& name, std::vector<std::string>& values) = 0;
  virtual void integers(const std::string& name, std::vector<int64_t>& values) = 0;
  virtual void reals(const std::string& name, std::vector<double>& values) = 0;
  /// Whether the numbers or the tensor of that name can be loaded; an older release may not have saved them. Always
  /// true while saving.
  virtual bool has(const std::string& /*name*/) const { return true; }
  /// The columns of a table that is about to be loaded.
  virtual int64_t width(const std::string& name) const = 0;

  void number(const std::string& name, int64_t& value);
  void number(const std::string& name, double& value);
};

using Persist = std::function<void(Archive&)>;

/// Each rank writes its shard into the folder; the marker, which lists their checksums, comes last.
void save(const base::Path& folder, const dist::Group& group, const Persist& persist);
/// Removes the marker first, so that what a kill leaves behind does not look damaged.
void discard(const base::Path& folder);
bool is_complete(const base::Path& folder);
/// Why the folder cannot be loaded, on every rank; empty if it can.
std::string find_damage(const base::Path& folder, const dist::Group& group);
void load(const base::Path& folder, const Persist& persist);

}  // namespace hearsay::checkpoint
