#include "train/train_step.h"

#include <ATen/autocast_mode.h>
#include <c10/core/AutogradState.h>
#include <c10/util/ScopeExit.h>
#include <c10/util/accumulate.h>

#include <ranges>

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

/// Adds the gradients of a lookup's rows, which may be undefined or padded.
void add_rows(RowGradients& sums, const at::Tensor& ids, const at::Tensor& values) {
  if (!values.defined()) return;
  if (ids.equal(sums.ids)) {
    sums.values.add_(values.narrow(0, 0, ids.numel()));
    return;
  }
  const auto sorted = base::elements<const int64_t>(sums.ids);
  auto places = base::to_vector<int64_t>(ids);
  for (int64_t& place : places) place = std::ranges::lower_bound(sorted, place) - sorted.begin();
  sums.values.index_add_(0, base::upload(base::to_tensor(places), values.device()),
                         values.narrow(0, 0, std::ssize(places)));
}

/// Runs `work`, and keeps the first failure for later.
void defer_failure(std::exception_ptr& failure, const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception&) {
    if (!failure) failure = std::current_exception();
  }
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
  // That takes a plain backward pass, which is the only one of its step.
  overlaps_ = reducer_.buckets() > 1 && !graph_ && !is_collective_ && settings.micro_batches == 1;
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

Outcome TrainStep::run(const LocalBatch& batch, int64_t whole_batch, const RowExchange& rows) {
  const Operands operands{batch.inputs, rows.look_up(batch.ids), targets_of(batch, whole_batch)};
  Outcome outcome;
  const auto work = [&] {
    outcome = batch.shape                                ? graph_->run(batch, operands)
              : !batch.stories.empty() || is_collective_ ? pass(operands)
                                                         : Outcome{parameters_.gradients.zero_().new_zeros({})};
  };
  overlaps_ ? reducer_.during(work) : work();
  return outcome;
}

TrainStep::Sums TrainStep::make_sums(std::span<const TableIds> by_rank) const {
  Sums sums;
  const bool holds_dense = !overlaps_ && (by_rank.size() > 1 || settings_.micro_batches > 1);
  std::vector<int64_t> sizes{holds_dense ? parameters_.gradients.numel() : 0, 1};
  for (const auto [t, table] : std::views::enumerate(tables_)) {
    std::vector<int64_t> ids;
    for (const TableIds& own : by_rank.first(table.requires_grad ? by_rank.size() : 0)) ids.append_range(own[t]);
    std::ranges::sort(ids);
    ids.erase(std::ranges::unique(ids).begin(), ids.end());
    if (table.requires_grad) sums.tables[table.name].ids = base::to_tensor(ids);
    sizes.push_back(std::ssize(ids) * table.table.width());
  }
  sums.all = parameters_.gradients.new_zeros({c10::sum_integers(sizes)});
  const auto parts = sums.all.split_with_sizes(sizes);
  if (holds_dense) sums.dense = parts[0];
  sums.loss = parts[1];
  for (const auto [t, table] : std::views::enumerate(tables_)) {
    if (table.requires_grad)
      sums.tables[table.name].values = parts[2 + t].view({sizes[2 + t] / table.table.width(), table.table.width()});
  }
  return sums;
}

void TrainStep::compute(const Step& step, const RowExchange& rows, Sums& sums) {
  for (const LocalBatch& batch : step.micro_batches) {
    Outcome outcome = run(batch, step.stories, rows);
    sums.loss.add_(outcome.loss);
    if (sums.dense.defined()) sums.dense.add_(parameters_.gradients);
    for (const models::LookupTable& table : tables_) {
      if (!table.requires_grad) continue;
      for (const std::string& input : table.inputs)
        add_rows(sums.tables.at(table.name), batch.ids.at(input), outcome.row_gradients[input]);
    }
  }
}

Gradients TrainStep::run(const Step& step, const Step* next, const checkpoint::Hook& maybe_checkpoint) {
  const dist::Group& group = task_.resources.group;
  if (!network_->is_training()) network_->train();
  const std::vector<TableIds> ids = ids_.take(step);
  const RowExchange rows(tables_, ids, task_.resources);
  const dist::Transfer next_ids = ids_.prepare(next);
  Sums sums = make_sums(ids);
  const dist::Transfer all_reduce = group.prepare_all_reduce(sums.all);

  // From here on a rank that fails goes on to the end of the transfers, and the others learn of it at the next check.
  group.check_in(maybe_checkpoint);
  std::exception_ptr failure;
  rows.transfer.start();
  next_ids.start();
  defer_failure(failure, rows.transfer.wait);
  if (!failure) defer_failure(failure, [&] { compute(step, rows, sums); });
  defer_failure(failure, next_ids.wait);
  if (overlaps_ || is_collective_) {
    // The pass has collectives of its own, in whose checks the other ranks may now be waiting.
    if (failure) std::rethrow_exception(failure);
    group.barrier();
  }
  all_reduce.start();
  defer_failure(failure, all_reduce.wait);
  if (failure) std::rethrow_exception(failure);

  if (sums.dense.defined()) parameters_.gradients.copy_(sums.dense);
  // On a GPU this is the step's only wait, so all that the host does above runs beside the pass.
  return {sums.loss.item<double>(), std::move(sums.tables)};
}

}  // namespace hearsay::train
