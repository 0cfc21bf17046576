#include "models/batch.h"

#include <ranges>

#include "base/error.h"
#include "base/tensors.h"

namespace hearsay::models {

const at::Tensor& Tensors::at(std::string_view name) const {
  if (const auto found = find(name); found != end()) return found->second;
  throw Error("the featuriser gave no tensor \"{}\", but only: {}", name, base::join(std::views::keys(*this), ", "));
}

at::Tensor stack(std::span<const Example> examples, std::string_view name) {
  const at::Tensor& first = examples[0].record->at(name);
  std::vector<int64_t> shape = first.sizes().vec();
  for (const Example& example : examples) {
    const at::Tensor& own = example.record->at(name);
    if (own.dtype() != first.dtype() || own.dim() != first.dim() ||
        (own.dim() > 0 && own.sizes().slice(1) != first.sizes().slice(1)))
      throw Error("the records' tensors \"{}\" differ in type, or in more than their first dimension", name);
    if (own.dim() > 0) shape[0] = std::max(shape[0], own.size(0));
  }
  shape.insert(shape.begin(), std::ssize(examples));
  at::Tensor stacked = first.new_empty(shape);
  const size_t bytes = stacked.nbytes() / examples.size();
  if (bytes == 0) return stacked;
  // For a story's small tensors, at::stack would spend more on dispatch than on copying.
  for (auto* row = static_cast<char*>(stacked.data_ptr()); const Example& example : examples) {
    const at::Tensor own = example.record->at(name).contiguous();
    std::fill(std::copy_n(static_cast<const char*>(own.const_data_ptr()), own.nbytes(), row), row + bytes, 0);
    row += bytes;
  }
  return stacked;
}

at::Tensor story_keys(std::span<const Example> examples) {
  std::vector<int64_t> keys;
  for (const Example& example : examples)
    keys.push_back(static_cast<int64_t>(example.noise.value_or(base::Random()).next()));
  return base::to_tensor(keys);
}

int64_t PaddedShape::fit(const std::string& name, int64_t needed) {
  int64_t& size = sizes[name];
  return size = needed > size ? needed + needed / 4 : size;
}

void extend(at::Tensor& tensor, int64_t rows, int64_t filler) {
  auto shape = tensor.sizes().vec();
  shape[0] = rows;
  const at::Tensor longer = tensor.new_full(shape, filler);
  longer.narrow(0, 0, tensor.size(0)).copy_(tensor);
  tensor = longer;
}

}  // namespace hearsay::models
