#include "train/optimiser.h"

#include <ATen/Parallel.h>
#include <ATen/ops/_fused_adam.h>

#include <array>
#include <cmath>

#include "base/tensors.h"
#include "train/adam_rows.h"

namespace hearsay::train {

constexpr double kSecondDecay = 0.999;
constexpr double kEpsilon = 1e-8;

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
    at::_fused_adam_(state[0], gradients, state[1], state[2], {}, steps_, rate, settings_.momentum, kSecondDecay, decay,
                     kEpsilon, false, false);
  } else {
    state[1].mul_(settings_.momentum).add_(gradients);
    if (decay > 0) state[1].add_(state[0], decay);
    state[0].add_(state[1], -rate);
  }
}

void Optimiser::update_rows(const std::vector<at::Tensor>& state, const at::Tensor& places, const at::Tensor& gradients,
                            double rate) const {
  const auto steps = steps_.item<double>();
  const AdamRows adam{.values = state[0].data_ptr<float>(),
                      .first = state[1].data_ptr<float>(),
                      .second = state[2].data_ptr<float>(),
                      .width = state[0].size(1),
                      .weight_decay = static_cast<float>(settings_.weight_decay),
                      .first_share = static_cast<float>(1 - settings_.momentum),
                      .second_share = static_cast<float>(1 - kSecondDecay),
                      .rate = static_cast<float>(rate / (1 - std::pow(settings_.momentum, steps))),
                      .second_scale = static_cast<float>(1 / (1 - std::pow(kSecondDecay, steps))),
                      .epsilon = kEpsilon};
  const auto rows = base::elements<const int64_t>(places);
  at::parallel_for(0, std::ssize(rows), 256, [&](int64_t begin, int64_t end) {
    adam.step(rows.subspan(begin, end - begin), gradients.const_data_ptr<float>() + begin * adam.width);
  });
}

void Optimiser::step(const Gradients& gradients, double rate) {
  steps_.add_(1);
  update(dense_, parameters_.gradients(), rate);
  for (const auto& [index, use, moments] : tables_) {
    const auto [places, own] = use.table.own(gradients.tables[index].ids, gradients.tables[index].values);
    std::vector shards{use.table.held()};
    for (const embed::Table& moment : moments) shards.push_back(moment.held());
    if (own.is_cpu() && settings_.optimiser == Method::kAdam) {
      update_rows(shards, places, own.contiguous(), rate);
      continue;
    }
    std::vector<at::Tensor> rows(shards.size());
    for (size_t i = 0; i < rows.size(); ++i) rows[i] = shards[i].index_select(0, places);
    update(rows, own, rate);
    for (size_t i = 0; i < rows.size(); ++i) (i == 0 ? use.table : moments[i - 1]).put(places, rows[i]);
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
