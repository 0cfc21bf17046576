#include "train/record_store.h"

#include "base/format.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/tensors.h"
#include "corpus/evidence.h"

namespace hearsay::train {
namespace {

template <class T>
void append_lists(io::H5File& file, const std::string& name, const std::vector<models::Record>& records,
                  std::vector<T> models::Record::* list) {
  std::vector<T> values;
  std::vector<int64_t> sizes;
  for (const models::Record& record : records) {
    values.insert(values.end(), (record.*list).begin(), (record.*list).end());
    sizes.push_back(std::ssize(record.*list));
  }
  file.append(name + "/values", values);
  file.append_offsets(name + "/offsets", std::move(sizes));
}

template <class T>
std::vector<T> read_list(const io::H5File& file, const std::string& name, int64_t index) {
  const auto range = file.read_offsets(name + "/offsets", index, index + 1);
  return file.read<T>(name + "/values", range[0], range[1]);
}

/// Half of the stories keep their text alone, and the others lose one kind of evidence.
corpus::EvidenceSet kept_in_thin_copy(corpus::Row story) {
  constexpr std::array kLost{corpus::kHasAll,     corpus::kHasAll,       corpus::kHasAll,
                             corpus::kHasReplies, corpus::kHasSpreaders, corpus::kHasTimes};
  return corpus::kHasAll & ~kLost[base::Random().keyed(story).below(kLost.size())];
}

}  // namespace

RecordStore::RecordStore(const base::Path& folder, const models::Task& task, const models::Model& model,
                         double drop_evidence, int64_t cache_bytes)
    : folder_(task.shared.folder(checkpoint::Stage::kRecords).value_or(folder)),
      drop_evidence_(drop_evidence),
      cache_room_(cache_bytes) {
  const auto persist = [&](checkpoint::Archive& archive) {
    archive.integers("costs", costs_);
    archive.integers("firsts", firsts_);
  };
  task.shared.obtain(checkpoint::Stage::kRecords, [&] { write(task, model); }, persist);
}

void RecordStore::write(const models::Task& task, const models::Model& model) {
  const dist::Group& group = task.resources.group;
  const auto [begin, end] = group.share(task.corpus.counts().stories);
  base::Progress progress("preparing", "stories", end - begin);
  auto file = io::H5File::create(path_of(group.rank()));
  task.corpus.scan(begin, end, corpus::Detail::kAll, [&](corpus::Row first, const auto& threads) {
    std::vector<models::Record> records(threads.size());
    base::parallel_for(std::ssize(threads), task.resources.threads,
                       [&](int64_t i, int) { records[i] = model.encode(first + i, threads[i]); });
    append_lists(file, "integers", records, &models::Record::integers);
    append_lists(file, "reals", records, &models::Record::reals);
    for (const models::Record& record : records) costs_.push_back(record.cost);
    if (drop_evidence_ > 0) {
      base::parallel_for(std::ssize(threads), task.resources.threads, [&](int64_t i, int) {
        const corpus::Row story = first + i;
        records[i] = task.split.parts[story] == corpus::Part::kTrain
                         ? model.encode_thin(story, corpus::thinned(threads[i], kept_in_thin_copy(story)))
                         : models::Record();
      });
      append_lists(file, "thin/integers", records, &models::Record::integers);
      append_lists(file, "thin/reals", records, &models::Record::reals);
    }
    progress.reach(std::ssize(costs_));
  });
  file.commit();
  costs_ = base::to_vector<int64_t>(group.all_gather(base::to_tensor(costs_)));
  firsts_ = base::to_vector<int64_t>(group.all_gather(base::to_tensor(std::vector{begin})));
}

base::Path RecordStore::path_of(int64_t rank) const { return folder_ / base::format("rank-{}.h5", rank); }

bool RecordStore::has_cached(std::span<const corpus::Row> stories) const {
  return std::ranges::all_of(stories, [&](corpus::Row story) { return cache_.contains(story); });
}

std::shared_ptr<const models::Record> RecordStore::draw(corpus::Row story, base::Random noise) {
  return read(story, noise.keyed(0).uniform() < drop_evidence_);
}

std::shared_ptr<const models::Record> RecordStore::read(corpus::Row story, bool thin) {
  const corpus::Row key = thin ? ~story : story;
  if (const auto cached = cache_.find(key); cached != cache_.end()) return cached->second;
  const int64_t rank = std::ranges::upper_bound(firsts_, story) - firsts_.begin() - 1;
  if (!files_.contains(rank)) files_.emplace(rank, io::H5File::open(path_of(rank)));
  const io::H5File& file = files_.at(rank);
  const int64_t index = story - firsts_[rank];
  auto record = std::make_shared<const models::Record>(
      models::Record{read_list<int32_t>(file, thin ? "thin/integers" : "integers", index),
                     read_list<float>(file, thin ? "thin/reals" : "reals", index), costs_[story]});
  constexpr int64_t kOverhead = 160;
  const int64_t bytes = kOverhead + 4 * (std::ssize(record->integers) + std::ssize(record->reals));
  if (bytes <= cache_room_) {
    cache_room_ -= bytes;
    cache_.emplace(key, record);
  }
  return record;
}

}  // namespace hearsay::train
