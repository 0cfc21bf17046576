#include "train/optimiser.h"

#include <ATen/ops/_fused_adam.h>

#include <array>

namespace hearsay::train {

Optimiser::Optimiser(const models::Model& model, const Settings& settings)
    : parameters_(model.parameters()),
      settings_(settings),
      steps_(parameters_.values().new_zeros({})),
      dense_{parameters_.values()} {
  const auto uses = model.tables();
  for (size_t i = 0; i < uses.size(); ++i) {
    if (uses[i].kind == models::TableUse::Kind::kTrained) tables_.push_back({i, uses[i]});
  }
  for (int moments = settings.optimiser == Method::kAdam ? 2 : 1; moments > 0; --moments) {
    dense_.push_back(dense_[0].new_zeros(dense_[0].sizes()));
    for (TableState& table : tables_) table.moments.push_back(table.use.table.zeros_like());
  }
}

void Optimiser::update(const std::vector<at::Tensor>& state, const at::Tensor& gradients, double rate) const {
  const double decay = settings_.weight_decay;
  if (settings_.optimiser == Method::kAdam) {
    at::_fused_adam_(state[0], gradients, state[1], state[2], {}, steps_, rate, settings_.momentum, 0.999, decay, 1e-8,
                     false, false);
  } else {
    state[1].mul_(settings_.momentum).add_(gradients);
    if (decay > 0) state[1].add_(state[0], decay);
    state[0].add_(state[1], -rate);
  }
}

void Optimiser::step(const Gradients& gradients, double rate) {
  steps_.add_(1);
  update(dense_, parameters_.gradients(), rate);
  for (const auto& [index, use, moments] : tables_) {
    const auto [places, own] = use.table.own(gradients.tables[index].ids, gradients.tables[index].values);
    std::vector shards{use.table};
    shards.insert(shards.end(), moments.begin(), moments.end());
    std::vector<at::Tensor> rows(shards.size());
    for (size_t i = 0; i < rows.size(); ++i) rows[i] = shards[i].held().index_select(0, places);
    update(rows, own, rate);
    for (size_t i = 0; i < rows.size(); ++i) shards[i].put(places, rows[i]);
  }
}

void Optimiser::persist(checkpoint::Archive& archive) {
  constexpr std::array kMoments{"/first", "/second"};
  const std::string method = settings_.optimiser == Method::kAdam ? "adam" : "sgd";
  archive.tensor(method + "/steps", steps_);
  for (size_t i = 1; i < dense_.size(); ++i) archive.tensor(method + kMoments[i - 1], dense_[i]);
  for (const auto& [index, use, moments] : tables_) {
    for (size_t i = 0; i < moments.size(); ++i) moments[i].persist(archive, method + "/" + use.name + kMoments[i]);
  }
}

}  // namespace hearsay::train
