#include "checkpoint/state_dict.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/format.h"
#include "io/h5.h"
#include "base/tensors.h"

namespace hearsay::checkpoint {
namespace {

constexpr int64_t kFormatVersion = 1;
constexpr const char* kMarker = "complete.json";

base::Path shard_path(const base::Path& folder, int64_t shard) { return folder / base::format("shard-{}.h5", shard); }

/// Rows move in blocks, so that a table on a GPU never needs its size again on the host.
int64_t block_rows(const at::Tensor& table) { return std::max<int64_t>(1, (1 << 20) / table.size(1)); }

std::vector<std::string> read_checksums(const base::Path& folder) {
  const auto marker = nlohmann::json::parse(base::read_file(folder / kMarker), nullptr, false);
  try {
    auto checksums = marker.at("shards").get<std::vector<std::string>>();
    if (!checksums.empty()) return checksums;
  } catch (const nlohmann::json::exception& error) {
    throw InputError("{}: is damaged: {}", (folder / kMarker).string(), error.what());
  }
  throw InputError("{}: is damaged: it lists no shards", (folder / kMarker).string());
}

class Saver : public Archive {
 public:
  Saver(const base::Path& path, bool is_first) : file_(io::H5File::create(path)), is_first_(is_first) {
    file_.set_attribute("format_version", kFormatVersion);
  }

  void tensor(const std::string& name, const at::Tensor& value) override {
    if (is_first_) file_.append(name, base::to_vector<float>(value));
  }

  void rows(const std::string& name, const at::Tensor& held, const dist::Placement& placement) override {
    const auto write = [&](int64_t begin, int64_t end) {
      do {
        const int64_t count = std::min(block_rows(held), end - begin);
        const at::Tensor block = held.narrow(0, begin, count).cpu();
        file_.append(name + "/row", std::span(placement.held).subspan(begin, count));
        file_.append(name + "/value", base::elements<const float>(block), held.size(1));
      } while ((begin += block_rows(held)) < end);
    };
    std::apply(write, placement.group.share(placement.shared));
    write(placement.shared, held.size(0));
  }

  void texts(const std::string& name, std::vector<std::string>& values) override {
    if (is_first_) file_.append_texts(name, std::vector<std::string_view>(values.begin(), values.end()));
  }
  void integers(const std::string& name, std::vector<int64_t>& values) override {
    if (is_first_) file_.append(name, values);
  }
  void reals(const std::string& name, std::vector<double>& values) override {
    if (is_first_) file_.append(name, values);
  }

  int64_t width(const std::string& name) const override { return file_.width(name + "/value"); }

  void commit() { file_.commit(); }

 private:
  io::H5File file_;
  bool is_first_;
};

class Loader : public Archive {
 public:
  explicit Loader(const base::Path& folder) {
    for (size_t shard = 0, count = read_checksums(folder).size(); shard < count; ++shard) {
      shards_.push_back(io::H5File::open(shard_path(folder, static_cast<int64_t>(shard))));
      shards_.back().format_version("checkpoint's shard", kFormatVersion);
    }
  }

  void tensor(const std::string& name, const at::Tensor& value) override {
    require_fit(name, shards_[0].rows(name) == value.numel());
    value.copy_(base::to_tensor(shards_[0].read<float>(name)).view(value.sizes()));
  }

  void rows(const std::string& name, const at::Tensor& held, const dist::Placement& placement) override {
    int64_t loaded = 0;
    for (const io::H5File& shard : shards_) {
      require_fit(name, shard.width(name + "/value") == held.size(1));
      const auto stored = shard.read<int32_t>(name + "/row");
      for (int64_t begin = 0; begin < std::ssize(stored); begin += block_rows(held)) {
        const int64_t end = std::min<int64_t>(begin + block_rows(held), std::ssize(stored));
        std::vector<int64_t> from;
        std::vector<int64_t> to;
        for (int64_t i = begin; i < end; ++i) {
          require_fit(name, stored[i] >= 0 && stored[i] < placement.rows());
          if (placement.local[stored[i]] == dist::Placement::kElsewhere) continue;
          from.push_back(i - begin);
          to.push_back(placement.local[stored[i]]);
        }
        if (from.empty()) continue;
        const at::Tensor block =
            base::to_tensor(shard.read<float>(name + "/value", begin, end)).view({end - begin, -1});
        held.index_copy_(0, base::to_tensor(to).to(held.device()),
                         block.index_select(0, base::to_tensor(from)).to(held.device()));
        loaded += std::ssize(from);
      }
    }
    require_fit(name, loaded == held.size(0));
  }

  void texts(const std::string& name, std::vector<std::string>& values) override {
    values = shards_[0].read_texts(name);
  }
  void integers(const std::string& name, std::vector<int64_t>& values) override {
    values = shards_[0].read<int64_t>(name);
  }
  void reals(const std::string& name, std::vector<double>& values) override { values = shards_[0].read<double>(name); }
  bool has(const std::string& name) const override { return shards_[0].has(name); }
  int64_t width(const std::string& name) const override { return shards_[0].width(name + "/value"); }

 private:
  void require_fit(const std::string& name, bool fits) const {
    if (fits) return;
    throw InputError("{}: {} has another shape than these settings give", shards_[0].path().parent_path().string(),
                     name);
  }

  std::vector<io::H5File> shards_;
};

}  // namespace

void Archive::number(const std::string& name, int64_t& value) {
  std::vector values{value};
  integers(name, values);
  value = values.at(0);
}

void Archive::number(const std::string& name, double& value) {
  std::vector values{value};
  reals(name, values);
  value = values.at(0);
}

void save(const base::Path& folder, const dist::Group& group, const Persist& persist) {
  if (group.rank() == 0) {
    discard(folder);
    std::filesystem::create_directories(folder);
  }
  group.barrier();
  const base::Path path = shard_path(folder, group.rank());
  Saver saver(path, group.rank() == 0);
  persist(saver);
  saver.commit();
  const nlohmann::json marker{{"format_version", kFormatVersion}, {"shards", group.all_gather(base::checksum(path))}};
  if (group.rank() == 0) base::write_file(folder / kMarker, marker.dump(2) + "\n");
  group.barrier();
}

void discard(const base::Path& folder) {
  std::filesystem::remove(folder / kMarker);
  std::filesystem::remove_all(folder);
}

bool is_complete(const base::Path& folder) { return std::filesystem::exists(folder / kMarker); }

std::string find_damage(const base::Path& folder, const dist::Group& group) {
  std::string own;
  try {
    const auto checksums = read_checksums(folder);
    for (auto [shard, end] = group.share(std::ssize(checksums)); shard < end; ++shard) {
      const base::Path path = shard_path(folder, shard);
      if (base::checksum(path) != checksums[shard]) own = path.string() + ": is damaged: its checksum is wrong";
    }
  } catch (const InputError& error) {
    own = error.what();
  }
  return std::ranges::max(group.all_gather(own));
}

void load(const base::Path& folder, const Persist& persist) {
  Loader loader(folder);
  persist(loader);
}

}  // namespace hearsay::checkpoint
