#include "corpus/pair_sorter.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <queue>

#include "base/error.h"

namespace hearsay::corpus {
namespace {

std::span<char> bytes_of(std::vector<uint64_t>& keys) {
  return {reinterpret_cast<char*>(keys.data()), keys.size() * sizeof(uint64_t)};
}

/// A sorted run: the keys that are in memory, followed by those at bytes [offset, end) of the file.
struct Run {
  std::vector<uint64_t> keys;
  size_t next = 0;
  int64_t offset = 0;
  int64_t end = 0;

  bool has_next(const io::Descriptor* file) {
    constexpr int64_t kBlockBytes = 1 << 16;
    if (next < keys.size()) return true;
    if (offset == end) return false;
    keys.resize(std::min(kBlockBytes, end - offset) / sizeof(uint64_t));
    if (!file->read(offset, bytes_of(keys))) throw Error("cannot read a temporary file: {}", std::strerror(errno));
    offset += std::ssize(bytes_of(keys));
    next = 0;
    return true;
  }
};

}  // namespace

void PairSorter::spill() {
  if (!runs_) runs_ = io::Descriptor::temporary();
  std::ranges::sort(pending_);
  runs_->append(bytes_of(pending_));
  pending_.clear();
}

void PairSorter::drain(const std::function<void(int32_t, int32_t)>& visit) {
  std::ranges::sort(pending_);
  std::vector<Run> runs;
  runs.push_back({.keys = std::move(pending_)});
  const auto run_bytes = static_cast<int64_t>(run_pairs_ * sizeof(uint64_t));
  for (int64_t at = 0; runs_ && at < runs_->size(); at += run_bytes)
    runs.push_back({.offset = at, .end = at + run_bytes});

  using Head = std::pair<uint64_t, Run*>;
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  const auto offer = [&](Run& run) {
    if (run.has_next(runs_.get())) heads.emplace(run.keys[run.next++], &run);
  };
  std::ranges::for_each(runs, offer);
  for (uint64_t last = UINT64_MAX; !heads.empty();) {
    const auto [key, run] = heads.top();
    heads.pop();
    offer(*run);
    if (key != last) visit(static_cast<int32_t>(key >> 32), static_cast<int32_t>(key));
    last = key;
  }
  runs_.reset();
}

}  // namespace hearsay::corpus
