#include "train/train_step.h"

#include <ATen/ops/cat.h>
#include <c10/core/AutogradState.h>
#include <c10/core/GradMode.h>

#include "base/gpu.h"
#include "base/tensors.h"
#include "base/upload.h"
#include "train/precision.h"

namespace hearsay::train {

using Kind = models::TableUse::Kind;

TrainStep::TrainStep(const models::Model& model, const models::Task& task, const Settings& settings)
    : model_(model),
      task_(task),
      tables_(model.tables()),
      label_smoothing_(settings.label_smoothing),
      class_weights_(task.split.learnable, 1),
      precision_(settings.precision) {
  const bool on_gpu = task.resources.device.is_cuda();
  // MPI moves data only while it is polled, so on the CPU an early start gains nothing.
  const int64_t bucket_kb = settings.bucket_kb.value_or(on_gpu ? 2048 : INT32_MAX);
  sum_ = std::make_unique<GradientReducer>(model.parameters(), task.resources.group, 1024 * bucket_kb);
  if (settings.graphs == Graphs::kAuto ? on_gpu : settings.graphs == Graphs::kOn) {
    replay_ = std::make_unique<CudaGraphRunner>([this](const Operands& operands) { return pass(operands); },
                                       model.parameters().gradients(), on_gpu ? base::gpu::record : CudaGraphRunner::Recorder());
  }
  if (!settings.balanced) return;
  const auto training = task.split.rows(corpus::Part::kTrain);
  std::vector<float> sizes(class_weights_.size());
  for (const corpus::Row story : training) ++sizes[task.split.labels[story]];
  for (size_t c = 0; c < sizes.size(); ++c) {
    class_weights_[c] =
        static_cast<float>(training.size()) / static_cast<float>(sizes.size()) / std::max(sizes[c], 1.0F);
  }
}

std::vector<at::Tensor> TrainStep::look_up(const models::Batch& batch) const {
  std::vector<at::Tensor> rows;
  rows.reserve(batch.lookups.size());
  for (const auto& [table, ids] : batch.lookups) rows.push_back(tables_[table].table.gather(ids));
  return rows;
}

at::Tensor TrainStep::forward(const LocalBatch& portion) const {
  const c10::NoGradGuard no_gradients;
  const auto rows = look_up(portion.batch);
  at::Tensor logits = at::empty({std::ssize(portion.stories), task_.split.learnable}, at::kFloat).zero_();
  if (!portion.own.empty()) {
    logits.index_copy_(0, base::to_tensor(portion.own), model_.forward(portion.batch, rows).to(logits.options()));
  }
  task_.resources.group.all_reduce(logits);
  return logits;
}

// The targets carry the smoothing, the class weights and the size of the whole batch, so the ranks' losses add up.
at::Tensor TrainStep::targets_of(const LocalBatch& portion) const {
  const int64_t classes = task_.split.learnable;
  std::vector<float> targets;
  for (const int64_t place : portion.own) {
    const int32_t label = task_.split.labels[portion.stories[place]];
    const double weight = class_weights_[label] / static_cast<double>(portion.stories.size());
    for (int64_t c = 0; c < classes; ++c) {
      const double target = label_smoothing_ / static_cast<double>(classes) + (c == label ? 1 - label_smoothing_ : 0);
      targets.push_back(static_cast<float>(-weight * target));
    }
  }
  return base::upload(base::to_tensor(targets).view({-1, classes}), task_.resources.device);
}

Outcome TrainStep::pass(const Operands& operands) const {
  model_.parameters().gradients().zero_();
  std::vector<at::Tensor> rows;
  rows.reserve(operands.rows.size());
  for (size_t i = 0; i < operands.rows.size(); ++i) {
    rows.push_back(
        operands.rows[i].detach().requires_grad_(tables_[operands.batch.lookups[i].table].kind == Kind::kTrained));
  }
  const at::Tensor logits = [&] {
    const PrecisionScope scope(precision_, task_.resources.device.type());
    return model_.forward(operands.batch, rows);
  }();
  const at::Tensor loss = logits.log_softmax(1, at::kFloat).flatten().dot(operands.targets.flatten());
  // A GPU's backward pass would otherwise run on a thread of its own, and its hooks would call MPI from there.
  c10::AutogradState::get_tls_state().set_multithreading_enabled(false);
  loss.backward();
  Outcome outcome{loss.detach()};
  for (const at::Tensor& leaf : rows) outcome.row_gradients.push_back(leaf.grad());
  return outcome;
}

RowGradients TrainStep::sum_rows(size_t table, const models::Batch& batch,
                              const std::vector<at::Tensor>& gradients) const {
  const dist::Group& group = task_.resources.group;
  const auto distinct = [](std::vector<int64_t> ids) {
    if (!std::ranges::is_sorted(ids)) std::ranges::sort(ids);
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    return base::to_tensor(ids);
  };
  std::vector<at::Tensor> own;
  for (const auto& lookup : batch.lookups) {
    if (lookup.table == table) own.push_back(lookup.ids);
  }
  const at::Tensor ids = distinct(base::to_vector<int64_t>(group.all_gather(at::cat(own))));
  const auto sorted = base::elements<const int64_t>(ids);
  const auto is_all = [&](const at::Tensor& some) {
    return std::ranges::equal(base::elements<const int64_t>(some), sorted);
  };
  if (group.size() == 1 && batch.lookups.size() == 1 && is_all(own[0]) && gradients[0].defined())
    return {ids, gradients[0].narrow(0, 0, ids.size(0))};
  const at::Tensor& held = tables_[table].table.held();
  const at::Tensor sums = held.new_zeros({ids.size(0), held.size(1)});
  for (size_t i = 0; i < gradients.size(); ++i) {
    if (batch.lookups[i].table != table || !gradients[i].defined()) continue;
    auto places = base::to_vector<int64_t>(batch.lookups[i].ids);
    for (int64_t& place : places) place = std::ranges::lower_bound(sorted, place) - sorted.begin();
    sums.index_add_(0, base::upload(base::to_tensor(places), held.device()),
                    gradients[i].narrow(0, 0, std::ssize(places)));
  }
  group.all_reduce(sums);
  return {ids, sums};
}

Gradients TrainStep::backward(const LocalBatch& portion) const {
  const Operands operands{portion.batch, look_up(portion.batch), targets_of(portion)};
  Outcome outcome;
  if (portion.own.empty()) {
    outcome.loss = model_.parameters().gradients().zero_().new_zeros({});
    sum_->now();
  } else if (portion.room) {
    outcome = replay_->run(portion, operands);
    sum_->now();
  } else {
    sum_->during([&] { outcome = pass(operands); });
  }
  task_.resources.group.all_reduce(outcome.loss);
  Gradients gradients{.tables = std::vector<RowGradients>(tables_.size())};
  for (size_t table = 0; table < tables_.size(); ++table) {
    if (tables_[table].kind == Kind::kTrained)
      gradients.tables[table] = sum_rows(table, portion.batch, outcome.row_gradients);
  }
  // On a GPU this is the step's only wait, so all that the host does above runs beside the pass.
  gradients.loss = outcome.loss.item<double>();
  return gradients;
}

}  // namespace hearsay::train
