#include "models/featuriser.h"

#include "base/parallel.h"
#include "base/tensors.h"

namespace hearsay::models {

Encoded Featuriser::encode_unseen(std::span<const corpus::Thread> threads, int workers) const {
  std::vector<Record> records(threads.size());
  base::parallel_for(std::ssize(threads), workers,
                     [&](int64_t i, int) { records[i] = encode(threads[i], corpus::kNoRow); });
  return {std::move(records), tables()};
}

Batch Featuriser::collate(std::span<const Example> examples) const {
  Batch batch{{"story_keys", story_keys(examples)}};
  for (const auto& [name, tensor] : *examples[0].record) batch[name] = stack(examples, name);
  return batch;
}

Tensors take_ids(Batch& batch, std::span<const LookupTable> tables) {
  Tensors ids;
  for (const LookupTable& table : tables) {
    for (const std::string& input : table.inputs) {
      ids[input] = batch.empty() ? at::empty({0}, at::kLong) : batch.at(input);
    }
  }
  for (const auto& [input, tensor] : ids) batch.erase(input);
  return ids;
}

Tensors look_up(const Tensors& ids, std::span<const LookupTable> tables) {
  Tensors rows;
  for (const LookupTable& table : tables) {
    for (const std::string& input : table.inputs) rows[input] = table.table.gather(ids.at(input));
  }
  return rows;
}

}  // namespace hearsay::models
