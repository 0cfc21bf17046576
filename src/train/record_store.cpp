#include "train/record_store.h"

#include "base/parallel.h"
#include "base/progress.h"
#include "base/tensors.h"
#include "corpus/evidence.h"

namespace hearsay::train {
namespace {

/// Appends a number of bytes, and then the bytes in as many 32-bit words as they need.
void pack_bytes(const void* bytes, size_t size, std::vector<int32_t>& words) {
  words.push_back(static_cast<int32_t>(size));
  const size_t first = words.size();
  words.resize(first + (size + 3) / 4);
  std::copy_n(static_cast<const char*>(bytes), size, reinterpret_cast<char*>(words.data() + first));
}

std::string_view unpack_bytes(std::span<const int32_t>& words) {
  const auto own = std::exchange(words, words.subspan(1 + (words[0] + 3) / 4));
  return {reinterpret_cast<const char*>(own.data() + 1), static_cast<size_t>(own[0])};
}

/// Each tensor of a record is its name, its type, its number of dimensions, their sizes, and its bytes.
void append(io::H5File& file, const std::string& column, const std::vector<models::Record>& records) {
  std::vector<int32_t> words;
  std::vector<int64_t> sizes;
  for (const models::Record& record : records) {
    const int64_t first = std::ssize(words);
    for (const auto& [name, tensor] : record) {
      pack_bytes(name.data(), name.size(), words);
      words.insert(words.end(), {static_cast<int32_t>(tensor.scalar_type()), static_cast<int32_t>(tensor.dim())});
      words.append_range(tensor.sizes());
      pack_bytes(tensor.contiguous().const_data_ptr(), tensor.nbytes(), words);
    }
    sizes.push_back(std::ssize(words) - first);
  }
  file.append(column + "/words", words);
  file.append_offsets(column + "/offsets", std::move(sizes));
}

models::Record unpack(std::span<const int32_t> words) {
  models::Record record;
  while (!words.empty()) {
    at::Tensor& tensor = record[std::string(unpack_bytes(words))];
    const std::vector<int64_t> shape(std::from_range, words.subspan(2, words[1]));
    tensor = at::empty(shape, static_cast<at::ScalarType>(words[0]));
    words = words.subspan(2 + shape.size());
    std::ranges::copy(unpack_bytes(words), static_cast<char*>(tensor.data_ptr()));
  }
  return record;
}

/// Half of the stories keep their text alone, and the others lose one kind of evidence.
corpus::EvidenceSet kept_in_thin_copy(corpus::Row story) {
  constexpr std::array kLost{corpus::kHasAll,     corpus::kHasAll,       corpus::kHasAll,
                             corpus::kHasReplies, corpus::kHasSpreaders, corpus::kHasTimes};
  return corpus::kHasAll & ~kLost[base::Random().keyed(story).below(kLost.size())];
}

}  // namespace

RecordStore::RecordStore(const base::Path& folder, const models::Task& task, const models::Featuriser& featuriser,
                         double drop_evidence)
    : folder_(task.shared.folder(base::Stage::kRecords).value_or(folder)), drop_evidence_(drop_evidence) {
  task.shared.obtain(base::Stage::kRecords, [&] { write(task, featuriser); }, checkpoint::Stateful::of(*this));
}

void RecordStore::load_state_dict(const checkpoint::StateDict& state) {
  costs_ = state.get<checkpoint::StateDict::Integers>("costs");
  firsts_ = state.get<checkpoint::StateDict::Integers>("firsts");
}

void RecordStore::write(const models::Task& task, const models::Featuriser& featuriser) {
  const dist::Group& group = task.resources.group;
  const auto [begin, end] = group.share(task.corpus.counts().stories);
  base::Progress progress("preparing", "stories", end - begin);
  auto file = io::H5File::create(path_of(group.rank()));
  task.corpus.scan(begin, end, corpus::Detail::kAll, [&](corpus::Row first, const auto& threads) {
    std::vector<models::Record> whole(threads.size());
    std::vector<models::Record> thin(threads.size());
    base::parallel_for(std::ssize(threads), task.resources.threads, [&](int64_t i, int) {
      const corpus::Row story = first + i;
      whole[i] = featuriser.encode(threads[i], story);
      if (drop_evidence_ > 0 && task.split.parts[story] == corpus::Part::kTrain)
        thin[i] = featuriser.encode_thin(corpus::thinned(threads[i], kept_in_thin_copy(story)), story);
    });
    append(file, "whole", whole);
    if (drop_evidence_ > 0) append(file, "thin", thin);
    for (const models::Record& record : whole) costs_.push_back(featuriser.cost(record));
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
  const std::string column = thin ? "thin" : "whole";
  const auto range = file.read_offsets(column + "/offsets", story - firsts_[rank], story - firsts_[rank] + 1);
  auto record =
      std::make_shared<const models::Record>(unpack(file.read<int32_t>(column + "/words", range[0], range[1])));
  constexpr int64_t kTensorOverhead = 448;
  if (const int64_t bytes = kTensorOverhead * std::ssize(*record) + 4 * (range[1] - range[0]); bytes <= cache_room_) {
    cache_room_ -= bytes;
    cache_.emplace(key, record);
  }
  return record;
}

}  // namespace hearsay::train
