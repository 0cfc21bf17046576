#include "train/optimiser.h"

#include <ATen/Parallel.h>
#include <ATen/ops/_fused_adam.h>
#include <ATen/ops/_fused_adamw.h>

#include <cmath>

#include "base/format.h"
#include "base/tensors.h"

#ifndef HWY_TARGET_INCLUDE
namespace hearsay::train {

/// A step of Adam on rows of a table and of its two moments, in place on the CPU. With AVX2, an epoch of `somps`
/// takes 10% longer if the rows are gathered for LibTorch's fused Adam, and then put back.
struct AdamRows {
  float* values;
  float* first;
  float* second;
  int64_t width;
  /// An L2 penalty, which is added to the gradient, and the factor by which AdamW shrinks the values.
  float weight_decay;
  float shrink;
  /// The gradient's share in each moment.
  float first_share;
  float second_share;
  /// These two include the corrections for the moments' start at 0.
  float rate;
  float second_scale;
  float epsilon;
};

}  // namespace hearsay::train
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/optimiser.cpp"
#include <hwy/foreach_target.h>
// This follows foreach_target.h, which includes this file again for each target.
#include "base/columns-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearsay::train::HWY_NAMESPACE {
namespace {

using namespace base::HWY_NAMESPACE;

void step_rows(const AdamRows adam, std::span<const int64_t> rows, const float* gradients) {
  const Floats d;
  for (const int64_t row : rows) {
    const int64_t at = row * adam.width;
    for_each_vector(adam.width, [&](auto load, auto store) HWY_ATTR {
      const auto blend = [&](float* moment, Vector target, float share) HWY_ATTR {
        const Vector blended = hn::MulAdd(hn::Set(d, share), hn::Sub(target, load(moment)), load(moment));
        store(blended, moment);
        return blended;
      };
      const Vector value = load(adam.values + at);
      const Vector gradient = hn::MulAdd(hn::Set(d, adam.weight_decay), value, load(gradients));
      const Vector first = blend(adam.first + at, gradient, adam.first_share);
      const Vector second = blend(adam.second + at, hn::Mul(gradient, gradient), adam.second_share);
      const Vector size = hn::Add(hn::Sqrt(hn::Mul(second, hn::Set(d, adam.second_scale))), hn::Set(d, adam.epsilon));
      store(hn::NegMulAdd(hn::Set(d, adam.rate), hn::Div(first, size), hn::Mul(value, hn::Set(d, adam.shrink))),
            adam.values + at);
    });
    gradients += adam.width;
  }
}

}  // namespace
}  // namespace hearsay::train::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearsay::train {

HWY_EXPORT(step_rows);

constexpr double kSecondDecay = 0.999;
constexpr double kEpsilon = 1e-8;

Optimiser::Optimiser(const FlatParameters& parameters, const std::vector<models::LookupTable>& tables,
                     const Settings& settings)
    : parameters_(parameters), settings_(settings), steps_(parameters.values.new_zeros({})), dense_{parameters.values} {
  for (const models::LookupTable& table : tables) {
    if (table.requires_grad) tables_[table.name] = {table.table};
  }
  for (int moments = settings.optimiser == Method::kSgd ? 1 : 2; moments > 0; --moments) {
    dense_.push_back(dense_[0].new_zeros(dense_[0].sizes()));
    for (auto& [name, state] : tables_) state.push_back(state[0].zeros_like());
  }
}

// Every rank has all the summed gradients, so all find the same norm with no collective.
void Optimiser::clip(const Gradients& gradients) const {
  const at::Tensor squares = parameters_.gradients.square().sum();
  for (const auto& [name, rows] : gradients.tables) squares.add_(rows.values.square().sum());
  const at::Tensor scale = squares.sqrt_().add_(1e-6).reciprocal_().mul_(settings_.clip_norm).clamp_max_(1);
  parameters_.gradients.mul_(scale);
  for (const auto& [name, rows] : gradients.tables) rows.values.mul_(scale);
}

void Optimiser::update(const std::vector<at::Tensor>& state, const at::Tensor& gradients, double rate,
                       double decay) const {
  const double momentum = settings_.momentum;
  switch (settings_.optimiser) {
    case Method::kAdam:
      return at::_fused_adam_(state[0], gradients, state[1], state[2], {}, steps_, rate, momentum, kSecondDecay, decay,
                              kEpsilon, false, false);
    case Method::kAdamW:
      return at::_fused_adamw_(state[0], gradients, state[1], state[2], {}, steps_, rate, momentum, kSecondDecay, decay,
                               kEpsilon, false, false);
    case Method::kSgd:
      state[1].mul_(momentum).add_(gradients);
      if (decay > 0) state[1].add_(state[0], decay);
      state[0].add_(state[1], -rate);
  }
}

void Optimiser::update_table(const std::vector<embed::Table>& state, const RowGradients& gradients, double rate) const {
  const auto [places, own] = state[0].own(gradients.ids, gradients.values.contiguous());
  const double decay = settings_.weight_decay;
  if (!own.is_cpu() || settings_.optimiser == Method::kSgd) {
    std::vector<at::Tensor> rows(state.size());
    for (size_t i = 0; i < rows.size(); ++i) rows[i] = state[i].held().index_select(0, places);
    update(rows, own, rate, decay);
    for (size_t i = 0; i < rows.size(); ++i) state[i].put(places, rows[i]);
    return;
  }
  const auto steps = steps_.item<double>();
  const bool is_decoupled = settings_.optimiser == Method::kAdamW;
  const AdamRows adam{.values = state[0].held().data_ptr<float>(),
                      .first = state[1].held().data_ptr<float>(),
                      .second = state[2].held().data_ptr<float>(),
                      .width = state[0].width(),
                      .weight_decay = static_cast<float>(is_decoupled ? 0 : decay),
                      .shrink = static_cast<float>(is_decoupled ? 1 - rate * decay : 1),
                      .first_share = static_cast<float>(1 - settings_.momentum),
                      .second_share = static_cast<float>(1 - kSecondDecay),
                      .rate = static_cast<float>(rate / (1 - std::pow(settings_.momentum, steps))),
                      .second_scale = static_cast<float>(1 / (1 - std::pow(kSecondDecay, steps))),
                      .epsilon = kEpsilon};
  const auto rows = base::elements<const int64_t>(places);
  const float* of_rows = own.const_data_ptr<float>();
  at::parallel_for(0, std::ssize(rows), 256, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(step_rows)(adam, rows.subspan(begin, end - begin), of_rows + begin * adam.width);
  });
}

void Optimiser::step(const Gradients& gradients, double rate) {
  if (settings_.clip_norm > 0) clip(gradients);
  steps_.add_(1);
  for (const FlatParameters::Group& group : parameters_.groups) {
    std::vector<at::Tensor> state = dense_;
    for (at::Tensor& part : state) part = part.slice(0, group.begin, group.end);
    update(state, parameters_.gradients.slice(0, group.begin, group.end), rate * group.lr_scale,
           group.weight_decay.value_or(settings_.weight_decay));
  }
  for (const auto& [name, state] : tables_) update_table(state, gradients.tables.at(name), rate);
}

void Optimiser::for_each_state(const auto& visit) const {
  constexpr std::array kMoments{"", "first", "second"};
  const char* method = settings_.optimiser == Method::kSgd ? "sgd" : "adam";
  visit(base::format("{}/steps", method), steps_);
  for (size_t i = 1; i < dense_.size(); ++i) {
    visit(base::format("{}/{}", method, kMoments[i]), dense_[i]);
    for (const auto& [name, state] : tables_)
      visit(base::format("{}/{}/{}", method, name, kMoments[i]), state[i].shard());
  }
}

checkpoint::StateDict Optimiser::state_dict() const {
  checkpoint::StateDict state;
  for_each_state([&](const std::string& name, const auto& value) { state.set(name, value); });
  return state;
}

void Optimiser::load_state_dict(const checkpoint::StateDict& state) {
  for_each_state([&](const std::string& name, const auto& value) { state.copy_to(name, value); });
}

}  // namespace hearsay::train
#endif
