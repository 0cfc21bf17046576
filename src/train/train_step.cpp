#include "train/train_step.h"

#include <ATen/autocast_mode.h>
#include <c10/core/AutogradState.h>
#include <c10/util/ScopeExit.h>

#include "base/gpu.h"
#include "base/tensors.h"
#include "models/layers/collective.h"
#include "models/network.h"

namespace hearsay::train {
namespace {

std::vector<float> class_weights(const split::Split& split, bool balanced) {
  std::vector<float> weights(split.learnable, 1);
  if (!balanced) return weights;
  const auto training = split.rows(corpus::Part::kTrain);
  std::vector<float> sizes(weights.size());
  for (const corpus::Row story : training) ++sizes[split.labels[story]];
  for (size_t c = 0; c < sizes.size(); ++c)
    weights[c] = static_cast<float>(training.size()) / static_cast<float>(sizes.size()) / std::max(sizes[c], 1.0F);
  return weights;
}

std::vector<models::ParameterGroup> all_groups(const models::Network& network) {
  auto groups = network.parameter_groups();
  groups.push_back({network.parameters()});
  return groups;
}

bool holds_collective(const models::Network& network) {
  return std::ranges::any_of(network.modules(),
                             [](const auto& module) { return module->template as<models::AllGather>(); });
}

/// Until the result is destroyed, this thread's matrix products have that precision. Weights stay in float32.
auto autocast(Precision precision, c10::DeviceType device) {
  at::autocast::set_autocast_dtype(device, at::kBFloat16);
  // The cache would go on serving the weights of an earlier step.
  at::autocast::set_autocast_cache_enabled(false);
  at::autocast::set_autocast_enabled(device, precision == Precision::kBf16);
  return c10::make_scope_exit([device] { at::autocast::set_autocast_enabled(device, false); });
}

/// A GPU's backward pass would otherwise run on a thread of its own, and its hooks would call MPI from there.
void backward_on_this_thread(const at::Tensor& loss) {
  c10::AutogradState& state = c10::AutogradState::get_tls_state();
  const auto restore = c10::make_scope_exit(
      [&, before = state.get_multithreading_enabled()] { state.set_multithreading_enabled(before); });
  state.set_multithreading_enabled(false);
  loss.backward();
}

}  // namespace

TrainStep::TrainStep(const models::Model& model, const models::Task& task, const Settings& settings)
    : network_(model.network),
      task_(task),
      settings_(settings),
      tables_(model.featuriser->tables()),
      class_weights_(class_weights(task.split, settings.balanced)),
      is_collective_(task.resources.group.size() > 1 && holds_collective(*network_)),
      parameters_(all_groups(*network_), task.resources.device),
      // MPI moves data only while it is polled, so on the CPU an early start gains nothing.
      reducer_(parameters_, task.resources.group,
               1024 * settings.bucket_kb.value_or(task.resources.device.is_cuda() ? 2048 : INT32_MAX)) {
  const bool on_gpu = task.resources.device.is_cuda();
  if (!holds_collective(*network_) && (settings.graphs == Graphs::kAuto ? on_gpu : settings.graphs == Graphs::kOn)) {
    graph_ = std::make_unique<CudaGraphRunner>([this](const Operands& operands) { return pass(operands); },
                                               parameters_.gradients,
                                               on_gpu ? base::gpu::record : CudaGraphRunner::Recorder());
  }
}

// The targets carry the smoothing, the class weights and the size of the whole batch, so the ranks' losses add up.
at::Tensor TrainStep::targets_of(const LocalBatch& batch, int64_t whole_batch) const {
  const int64_t classes = task_.split.learnable;
  const double smoothing = settings_.label_smoothing;
  std::vector<float> targets;
  for (const corpus::Row story : batch.stories) {
    const int32_t label = task_.split.labels[story];
    const double weight = class_weights_[label] / static_cast<double>(whole_batch);
    for (int64_t c = 0; c < classes; ++c) {
      const double target = smoothing / static_cast<double>(classes) + (c == label ? 1 - smoothing : 0);
      targets.push_back(static_cast<float>(weight * target));
    }
  }
  return base::upload(base::to_tensor(targets).view({-1, classes}), task_.resources.device);
}

Outcome TrainStep::pass(const Operands& operands) const {
  parameters_.gradients.zero_();
  models::Batch batch = operands.inputs;
  for (const models::LookupTable& table : tables_) {
    for (const std::string& input : table.inputs)
      batch[input] = operands.rows.at(input).detach().requires_grad_(table.requires_grad);
  }
  const at::Tensor loss = [&] {
    const auto precision = autocast(settings_.precision, task_.resources.device.type());
    return network_->loss(batch, operands.targets);
  }();
  backward_on_this_thread(loss);
  Outcome outcome{loss.detach().to(at::kFloat)};
  for (const auto& [input, rows] : operands.rows) {
    if (batch[input].grad().defined()) outcome.row_gradients[input] = batch[input].grad();
  }
  return outcome;
}

Outcome TrainStep::run(const LocalBatch& batch, int64_t whole_batch) {
  const Operands operands{batch.inputs, models::look_up(batch.ids, tables_), targets_of(batch, whole_batch)};
  Outcome outcome;
  const auto compute = [&] {
    outcome = batch.shape                                ? graph_->run(batch, operands)
              : !batch.stories.empty() || is_collective_ ? pass(operands)
                                                         : Outcome{parameters_.gradients.zero_().new_zeros({})};
  };
  // Buckets are sent during the backward pass if that is a plain one, and the only one of the step.
  if (settings_.micro_batches > 1) {
    compute();
  } else if (batch.shape || is_collective_) {
    compute();
    reducer_.now();
  } else {
    reducer_.during(compute);
  }
  return outcome;
}

RowGradients TrainStep::sum_rows(const embed::Table& table, const std::vector<RowGradients>& lookups) const {
  const dist::Group& group = task_.resources.group;
  std::vector<int64_t> sorted;
  for (const RowGradients& lookup : lookups) sorted.append_range(base::elements<const int64_t>(lookup.ids));
  if (group.size() > 1) sorted = base::to_vector<int64_t>(group.all_gather(base::to_tensor(sorted)));
  const bool is_distinct = std::ranges::adjacent_find(sorted, std::greater_equal()) == sorted.end();
  if (is_distinct && group.size() == 1 && lookups.size() == 1 && lookups[0].values.defined())
    return {lookups[0].ids, lookups[0].values.narrow(0, 0, std::ssize(sorted))};
  std::ranges::sort(sorted);
  sorted.erase(std::ranges::unique(sorted).begin(), sorted.end());
  const at::Tensor sums = table.held().new_zeros({std::ssize(sorted), table.width()});
  for (const auto& [ids, values] : lookups) {
    if (!values.defined()) continue;
    auto places = base::to_vector<int64_t>(ids);
    for (int64_t& place : places) place = std::ranges::lower_bound(sorted, place) - sorted.begin();
    sums.index_add_(0, base::upload(base::to_tensor(places), sums.device()), values.narrow(0, 0, std::ssize(places)));
  }
  group.all_reduce(sums);
  return {base::to_tensor(sorted), sums};
}

Gradients TrainStep::run(const Step& step) {
  if (!network_->is_training()) network_->train();
  const bool accumulates = step.micro_batches.size() > 1;
  // A pass overwrites the results of the one before it, so those that accumulate are copied.
  const auto kept = [&](const at::Tensor& result) { return accumulates && result.defined() ? result.clone() : result; };
  const auto add = [&](at::Tensor& sum, const at::Tensor& part) { sum = sum.defined() ? sum.add_(part) : kept(part); };
  at::Tensor loss;
  at::Tensor dense;
  std::map<std::string, std::vector<RowGradients>> lookups;
  for (const LocalBatch& batch : step.micro_batches) {
    Outcome outcome = run(batch, step.stories);
    add(loss, outcome.loss);
    add(dense, parameters_.gradients);
    for (const models::LookupTable& table : tables_) {
      for (const std::string& input : table.inputs)
        lookups[table.name].push_back({batch.ids.at(input), kept(outcome.row_gradients[input])});
    }
  }
  if (accumulates) {
    parameters_.gradients.copy_(dense);
    reducer_.now();
  }
  task_.resources.group.all_reduce(loss);
  Gradients gradients;
  for (const models::LookupTable& table : tables_) {
    if (table.requires_grad) gradients.tables[table.name] = sum_rows(table.table, lookups[table.name]);
  }
  // On a GPU this is the step's only wait, so all that the host does above runs beside the pass.
  gradients.loss = loss.item<double>();
  return gradients;
}

}  // namespace hearsay::train
