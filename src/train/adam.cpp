#include "train/adam.h"

#include <ATen/ops/_fused_adam.h>

namespace hearsay::train {

Adam::Adam(const models::Model& model, double weight_decay)
    : parameters_(model.parameters()),
      weight_decay_(weight_decay),
      steps_(parameters_.values().new_zeros({})),
      first_(parameters_.values().new_zeros(parameters_.values().sizes())),
      second_(first_.clone()) {
  const auto uses = model.tables();
  for (size_t i = 0; i < uses.size(); ++i) {
    if (uses[i].kind != models::TableUse::Kind::kTrained) continue;
    tables_.push_back({i, uses[i], uses[i].table.zeros_like(), uses[i].table.zeros_like()});
  }
}

void Adam::update(const at::Tensor& values, const at::Tensor& gradients, const at::Tensor& first,
                  const at::Tensor& second, double rate) const {
  at::_fused_adam_(values, gradients, first, second, {}, steps_, rate, 0.9, 0.999, weight_decay_, 1e-8, false, false);
}

void Adam::step(const Gradients& gradients, double rate) {
  steps_.add_(1);
  update(parameters_.values(), parameters_.gradients(), first_, second_, rate);
  for (const auto& [index, use, first, second] : tables_) {
    const auto [places, own] = use.table.own(gradients.tables[index].ids, gradients.tables[index].values);
    const std::array shards{use.table.held(), first.held(), second.held()};
    std::array<at::Tensor, 3> rows;
    for (size_t i = 0; i < rows.size(); ++i) rows[i] = shards[i].index_select(0, places);
    update(rows[0], own, rows[1], rows[2], rate);
    for (size_t i = 0; i < rows.size(); ++i) shards[i].index_copy_(0, places, rows[i]);
  }
}

void Adam::persist(checkpoint::Archive& archive) {
  archive.tensor("adam/steps", steps_);
  archive.tensor("adam/first", first_);
  archive.tensor("adam/second", second_);
  for (const TableState& table : tables_) {
    table.first.persist(archive, "adam/" + table.use.name + "/first");
    table.second.persist(archive, "adam/" + table.use.name + "/second");
  }
}

}  // namespace hearsay::train
