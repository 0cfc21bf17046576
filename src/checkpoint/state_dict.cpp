#include "checkpoint/state_dict.h"

#include <algorithm>

#include "base/error.h"
#include "base/tensors.h"
#include "checkpoint/marker.h"
#include "io/h5.h"

namespace hearsay::checkpoint {
namespace {

using Value = StateDict::Value;

/// The columns that list each entry's name and type. Files of 0.2.0 lack them.
constexpr const char* kNames = "contents/name";
constexpr const char* kTypes = "contents/type";

/// As in `Float[3, 4]`.
std::string type_of(const Value& value) {
  if (const auto* tensor = std::get_if<at::Tensor>(&value))
    return base::format("{}[{}]", c10::toString(tensor->scalar_type()), base::join(tensor->sizes(), ", "));
  if (const auto* shard = std::get_if<Shard>(&value))
    return base::format("Table[{}, {}]", shard->placement->rows(), shard->rows.size(1));
  return std::array{"Integer", "Real", "Integers", "Reals", "Texts"}[value.index()];
}

/// Calls `use` with a value of the type in which a file holds that tensor's elements.
void as_stored(const at::Tensor& tensor, const auto& use) {
  !tensor.is_floating_point() ? use(int64_t{}) : tensor.scalar_type() == at::kDouble ? use(0.0) : use(0.0F);
}

/// Rows move in blocks, so that a table on a GPU never needs its size again on the host.
int64_t block_rows(const Shard& shard) { return std::max<int64_t>(1, (1 << 20) / shard.rows.size(1)); }

void write(io::H5File& file, const std::string& name, const Shard& shard) {
  const dist::Placement& placement = *shard.placement;
  const auto write_rows = [&](int64_t begin, int64_t end) {
    do {
      const int64_t count = std::min(block_rows(shard), end - begin);
      const at::Tensor block = shard.rows.narrow(0, begin, count).cpu();
      file.append(name + "/row", std::span(placement.held).subspan(begin, count));
      file.append(name + "/value", base::elements<const float>(block), block.size(1));
    } while ((begin += block_rows(shard)) < end);
  };
  // The ranks divide the rows that they all hold.
  std::apply(write_rows, placement.group.share(placement.shared));
  write_rows(placement.shared, shard.rows.size(0));
}

template <class T>
void write(io::H5File& file, const std::string& name, const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    file.append(name, std::vector{value});
  } else if constexpr (std::is_same_v<T, StateDict::Texts>) {
    file.append_texts(name, std::vector<std::string_view>(value.begin(), value.end()));
  } else if constexpr (std::is_same_v<T, at::Tensor>) {
    as_stored(value, [&]<class Stored>(Stored) {
      file.append(name, base::to_vector<Stored>(value.detach().to(c10::CppTypeToScalarType<Stored>::value)));
    });
  } else {
    file.append(name, value);
  }
}

}  // namespace

struct StateDict::Files {
  void require_fit(const std::string& name, bool fits) const {
    if (!fits) throw InputError("{}: {} has another shape than these settings give", folder.string(), name);
  }

  base::Path folder;
  std::vector<io::H5File> shards;
  std::map<std::string, std::string> types;
};

StateDict StateDict::open(const base::Path& folder) {
  const auto files = std::make_shared<Files>(folder);
  for (int64_t shard = 0, count = std::ssize(read_checksums(folder)); shard < count; ++shard) {
    files->shards.push_back(io::H5File::open(shard_path(folder, shard)));
    files->shards.back().format_version("checkpoint's shard", kFormatVersion);
  }
  if (const io::H5File& first = files->shards[0]; first.has("contents")) {
    const Texts types = first.read_texts(kTypes);
    for (const std::string& name : first.read_texts(kNames)) files->types.emplace(name, types.at(files->types.size()));
  }
  StateDict state;
  state.files_ = files;
  return state;
}

void StateDict::save(const base::Path& folder, const dist::Group& group) const {
  if (group.rank() == 0) {
    discard(folder);
    std::filesystem::create_directories(folder);
  }
  group.barrier();
  auto file = io::H5File::create(shard_path(folder, group.rank()));
  file.set_attribute("format_version", kFormatVersion);
  Texts names;
  Texts types;
  for (const auto& [name, value] : entries_) {
    if (group.rank() != 0 && !std::holds_alternative<Shard>(value)) continue;
    std::visit([&](const auto& held) { write(file, name, held); }, value);
    names.push_back(name);
    types.push_back(type_of(value));
  }
  write(file, kNames, names);
  write(file, kTypes, types);
  file.commit();
  mark_complete(folder, group);
}

void StateDict::add(StateDict part, const std::string& prefix) {
  for (auto& [name, value] : part.entries_) {
    if (!entries_.emplace(prefix + name, std::move(value)).second)
      throw Error("two parts of a state are both named \"{}{}\"", prefix, name);
  }
}

StateDict StateDict::under(const std::string& prefix) const {
  StateDict part;
  part.files_ = files_;
  part.prefix_ = prefix_ + prefix;
  for (const auto& [name, value] : entries_) {
    if (name.starts_with(prefix)) part.set(name.substr(prefix.size()), value);
  }
  return part;
}

bool StateDict::contains(const std::string& name) const {
  return files_ ? files_->shards[0].has(prefix_ + name) : entries_.contains(name);
}

const Value* StateDict::require(const std::string& name, const Value& like) const {
  const std::string place = (files_ ? files_->folder.string() + ": " : "") + prefix_ + name;
  if (!contains(name)) throw InputError("{} is missing from the saved state", place);
  if (files_ && files_->types.empty()) return nullptr;
  const std::string found = files_ ? files_->types.at(prefix_ + name) : type_of(entries_.at(name));
  if (found != type_of(like))
    throw InputError("{} has another shape than these settings give: {}, not {}", place, found, type_of(like));
  return files_ ? nullptr : &entries_.at(name);
}

template <class T>
T StateDict::get(const std::string& name) const {
  if (const Value* value = require(name, T())) return std::get<T>(*value);
  const io::H5File& file = files_->shards[0];
  if constexpr (std::is_arithmetic_v<T>) {
    return file.read<T>(prefix_ + name, 0, 1)[0];
  } else if constexpr (std::is_same_v<T, Texts>) {
    return file.read_texts(prefix_ + name);
  } else {
    return file.read<typename T::value_type>(prefix_ + name);
  }
}

template int64_t StateDict::get(const std::string&) const;
template double StateDict::get(const std::string&) const;
template StateDict::Integers StateDict::get(const std::string&) const;
template StateDict::Reals StateDict::get(const std::string&) const;
template StateDict::Texts StateDict::get(const std::string&) const;

void StateDict::copy_to(const std::string& name, const at::Tensor& tensor) const {
  if (const Value* value = require(name, tensor)) {
    tensor.detach().copy_(std::get<at::Tensor>(*value).detach());
    return;
  }
  as_stored(tensor, [&]<class Stored>(Stored) {
    const auto values = files_->shards[0].read<Stored>(prefix_ + name);
    files_->require_fit(prefix_ + name, std::ssize(values) == tensor.numel());
    tensor.detach().copy_(base::to_tensor(values).view(tensor.sizes()));
  });
}

void StateDict::copy_to(const std::string& name, const Shard& shard) const {
  if (const Value* value = require(name, shard)) {
    shard.rows.copy_(std::get<Shard>(*value).rows);
    return;
  }
  const std::string column = prefix_ + name;
  const dist::Placement& placement = *shard.placement;
  int64_t loaded = 0;
  for (const io::H5File& file : files_->shards) {
    files_->require_fit(column, file.width(column + "/value") == shard.rows.size(1));
    const auto stored = file.read<int32_t>(column + "/row");
    for (int64_t begin = 0; begin < std::ssize(stored); begin += block_rows(shard)) {
      const int64_t end = std::min<int64_t>(begin + block_rows(shard), std::ssize(stored));
      Integers from;
      Integers to;
      for (int64_t i = begin; i < end; ++i) {
        files_->require_fit(column, stored[i] >= 0 && stored[i] < placement.rows());
        if (placement.local[stored[i]] == dist::Placement::kElsewhere) continue;
        from.push_back(i - begin);
        to.push_back(placement.local[stored[i]]);
      }
      if (from.empty()) continue;
      const at::Tensor block = base::to_tensor(file.read<float>(column + "/value", begin, end)).view({end - begin, -1});
      shard.rows.index_copy_(0, base::to_tensor(to).to(shard.rows.device()),
                             block.index_select(0, base::to_tensor(from)).to(shard.rows.device()));
      loaded += std::ssize(from);
    }
  }
  files_->require_fit(column, loaded == shard.rows.size(0));
}

int64_t StateDict::width(const std::string& name) const {
  return files_ ? files_->shards[0].width(prefix_ + name + "/value") : std::get<Shard>(entries_.at(name)).rows.size(1);
}

}  // namespace hearsay::checkpoint
