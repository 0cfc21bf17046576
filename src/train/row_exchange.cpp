#include "train/row_exchange.h"

#include <ATen/ops/cat.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "base/tensors.h"

namespace hearsay::train {

RowExchange::RowExchange(std::span<const models::LookupTable> tables, std::span<const TableIds> by_rank,
                         const dist::Resources& resources)
    : tables_(tables) {
  if (std::ranges::none_of(tables, &embed::Table::is_sharded, &models::LookupTable::table)) return;
  const int self = resources.group.rank();
  // The ids of a table that one rank asks another for.
  const auto asked = [&](size_t table, int asker, int holder) {
    std::vector<int64_t> ids;
    if (asker == holder || !tables[table].table.is_sharded()) return ids;
    const std::vector<int32_t>& holders = tables[table].table.placement().holders;
    std::ranges::copy_if(by_rank[asker][table], std::back_inserter(ids),
                         [&](int32_t id) { return holders.at(id) == holder; });
    return ids;
  };
  std::vector<at::Tensor> leaving;
  std::vector<int64_t> sent(by_rank.size());
  std::vector<int64_t> received(by_rank.size());
  std::vector<int64_t> sizes;
  for (int other = 0; other < std::ssize(by_rank); ++other) {
    for (size_t t = 0; t < tables.size(); ++t) {
      const embed::Table& table = tables[t].table;
      const at::Tensor places = table.places(base::to_tensor(asked(t, other, self)));
      sent[other] += leaving.emplace_back(table.held().index_select(0, places).flatten()).numel();
      const std::vector<int64_t> coming = asked(t, self, other);
      for (const int64_t id : coming) arriving_[t].ids.emplace_back(id, arriving_[t].ids.size());
      received[other] += sizes.emplace_back(std::ssize(coming) * table.width());
    }
  }
  const at::Tensor all = leaving[0].new_empty({std::reduce(received.begin(), received.end())});
  for (size_t i = 0; const at::Tensor& part : all.split_with_sizes(sizes)) {
    const size_t t = i++ % tables.size();
    arriving_[t].parts.push_back(part.view({part.numel() / tables[t].table.width(), tables[t].table.width()}));
  }
  for (Arriving& arriving : arriving_) std::ranges::sort(arriving.ids);
  transfer = resources.group.prepare_exchange(all, at::cat(leaving), std::move(sent), std::move(received));
}

models::Tensors RowExchange::look_up(const models::Tensors& ids) const {
  models::Tensors rows;
  for (const auto& [table, arriving] : std::views::zip(tables_, arriving_)) {
    for (const std::string& input : table.inputs) {
      const at::Tensor& own = ids.at(input);
      if (!table.table.is_sharded()) {
        rows[input] = table.table.gather(own);
        continue;
      }
      std::vector<int64_t> positions;
      std::vector<int64_t> places;
      for (const auto [position, id] : std::views::enumerate(base::elements<const int64_t>(own))) {
        if (table.table.placement().local.at(id) != dist::Placement::kElsewhere) continue;
        positions.push_back(position);
        places.push_back(std::ranges::lower_bound(arriving.ids, std::pair<int64_t, int64_t>(id, 0))->second);
      }
      const at::Tensor others = at::cat(arriving.parts);
      rows[input] = table.table.gather(own, positions,
                                       others.index_select(0, base::upload(base::to_tensor(places), others.device())));
    }
  }
  return rows;
}

}  // namespace hearsay::train
