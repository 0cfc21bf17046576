#include "train/id_exchange.h"

#include <ATen/ops/zeros.h>

#include <algorithm>

#include "base/tensors.h"

namespace hearsay::train {

IdExchange::IdExchange(std::vector<models::LookupTable> tables, dist::Group group)
    : tables_(std::move(tables)), group_(std::move(group)) {}

std::vector<int32_t> IdExchange::encode(const Step& step) const {
  std::vector<int32_t> message{0};
  for (const models::LookupTable& table : tables_) {
    std::vector<int32_t> ids;
    for (const LocalBatch& batch : step.micro_batches) {
      if (!table.requires_grad && !table.table.is_sharded()) break;
      for (const std::string& input : table.inputs)
        ids.append_range(base::elements<const int64_t>(batch.ids.at(input)));
    }
    std::ranges::sort(ids);
    ids.erase(std::ranges::unique(ids).begin(), ids.end());
    message.push_back(static_cast<int32_t>(ids.size()));
    message.append_range(ids);
  }
  message[0] = static_cast<int32_t>(message.size());
  return message;
}

TableIds IdExchange::decode(std::span<const int32_t> message) const {
  TableIds ids(tables_.size());
  for (size_t next = 1; auto& own : ids) {
    own.assign_range(message.subspan(next + 1, message[next]));
    next += 1 + own.size();
  }
  return ids;
}

std::vector<TableIds> IdExchange::take(const Step& step) {
  std::vector<TableIds> by_rank;
  by_rank.reserve(group_.size());
  const at::Tensor arrived = std::exchange(arrived_, {});
  if (arrived.defined() && arrived.select(1, 0).max().item<int64_t>() <= capacity_) {
    for (const at::Tensor& message : arrived.unbind())
      by_rank.push_back(decode(base::elements<const int32_t>(message)));
    return by_rank;
  }
  const at::Tensor gathered = group_.all_gather(base::to_tensor(encode(step)));
  for (auto rest = base::elements<const int32_t>(gathered); !rest.empty(); rest = rest.subspan(rest[0])) {
    by_rank.push_back(decode(rest));
    capacity_ = std::max(capacity_, int64_t{2} * rest[0]);
  }
  return by_rank;
}

dist::Transfer IdExchange::prepare(const Step* next) {
  if (next == nullptr || group_.size() == 1) return {};
  std::vector<int32_t> message = encode(*next);
  message.resize(capacity_);
  arrived_ = at::zeros({group_.size(), capacity_}, at::kInt);
  return group_.prepare_all_gather(arrived_, base::to_tensor(message));
}

}  // namespace hearsay::train
