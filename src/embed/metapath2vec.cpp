#include "embed/metapath2vec.h"

#include <ATen/ops/from_blob.h>

#include <algorithm>

#include "base/error.h"
#include "base/progress.h"
#include "base/tensors.h"
#include "embed/embedding.h"
#include "embed/factorisation.h"
#include "embed/kernel.h"

namespace hearsay::embed {

using base::Purpose;
using base::Random;
using graph::Node;

MetaPath2Vec::MetaPath2Vec(std::shared_ptr<Embedding> embedding, int64_t epochs, bool needs_users)
    : embedding_(std::move(embedding)), epochs_(epochs), needs_users_(needs_users) {
  if (settings_.init == Init::kRandom) randomise();
  if (epochs_ == 0) return;
  choose_starts();
  choose_negatives();
  place_job();
}

void MetaPath2Vec::randomise() const {
  const float bound = 0.5F / static_cast<float>(input_.width());
  input_.randomise(Random(embedding_->seed, Purpose::kTable), Table::Noise::kUniform, bound);
  std::vector<int64_t> isolated;
  for (const Node node : input_.placement().held) {
    if (!walks_.is_linked[node]) isolated.push_back(node);
  }
  input_.held().index_fill_(0, input_.places(base::to_tensor(isolated)), 0);
}

void MetaPath2Vec::start_from_factorisation() {
  const base::Stopwatch clock;
  const auto projection = factorise(*embedding_, /*stories_only=*/!needs_users_ && epochs_ == 0);
  if (epochs_ == 0) embedding_->projection = projection;
  base::note("embedding: factorised the graph in {:.2f} s", clock.seconds());
}

void MetaPath2Vec::choose_starts() {
  for (Node node = 0; node < embedding_->graph->nodes(); ++node) {
    if (!walks_.can_start(node)) continue;
    ++all_starts_;
    if (embedding_->partition.homes[node] == resources_.group.rank()) starts_.push_back(node);
  }
  Random(embedding_->seed, Purpose::kWalkOrder).shuffle(starts_);
  epoch_walks_ = std::min(all_starts_ * settings_.walks_per_node, settings_.max_walks.value_or(INT64_MAX));
}

void MetaPath2Vec::choose_negatives() {
  const auto visits = count_visits(walks_, starts_, input_.placement(), settings_, embedding_->seed);
  for (const float count : std::span(visits).first(input_.placement().shared))
    shared_visits_.push_back(std::max(count, 1.0F));
  negatives_ = negatives_table(visits);
}

void MetaPath2Vec::place_job() {
  const auto place = [&]<class T>(const std::vector<T>& values) {
    const auto bytes = static_cast<int64_t>(values.size() * sizeof(T));
    on_device_.push_back(at::from_blob(const_cast<T*>(values.data()), {bytes}, at::kByte).to(resources_.device));
    return static_cast<const T*>(on_device_.back().const_data_ptr());
  };
  job_ = {.graph = walks_.view(),
          .starts = place(starts_),
          .start_count = std::ssize(starts_),
          .row_of = place(input_.placement().local),
          .negatives = place(negatives_),
          .negative_slots = static_cast<uint32_t>(negatives_.size()),
          .input = input_.held().data_ptr<float>(),
          .context = embedding_->contexts.held().data_ptr<float>(),
          .width = static_cast<int32_t>(settings_.dimensions),
          .input_touched = replicas_[0].touched(),
          .context_touched = replicas_[1].touched(),
          .shared_rows = static_cast<int32_t>(input_.placement().shared),
          .walks_per_node = static_cast<int32_t>(settings_.walks_per_node),
          .length = static_cast<int32_t>(settings_.walk_length),
          .window = static_cast<int32_t>(settings_.context - 1),
          .negatives_per_pair = static_cast<int32_t>(settings_.negatives),
          .shared_negatives = static_cast<int32_t>(settings_.shared_negatives)};
  job_.graph.offsets = place(walks_.offsets);
  job_.graph.slots = place(walks_.slots);
  job_.graph.hops = place(walks_.hops);
}

Job MetaPath2Vec::job(int64_t epoch, int64_t begin, int64_t end) const {
  // Under `max_walks`, an epoch's sample goes on from where the last one's ended.
  const auto own_walk = [&](int64_t walk) {
    const int64_t reached = epoch * epoch_walks_ + walk;
    return reached / all_starts_ * job_.start_count + reached % all_starts_ * job_.start_count / all_starts_;
  };
  const auto rate_at = [&](int64_t walk) {
    const double done = static_cast<double>(epoch * epoch_walks_ + walk) / static_cast<double>(epochs_ * epoch_walks_);
    return static_cast<float>(settings_.lr * (1 - done));
  };
  Job job = job_;
  job.epoch = Random(embedding_->seed, Purpose::kWalk).keyed(epoch);
  job.first_walk = own_walk(begin);
  job.walks = own_walk(end) - job.first_walk;
  job.first_rate = rate_at(begin);
  job.last_rate = rate_at(end);
  return job;
}

int64_t MetaPath2Vec::round_walks() const {
  if (settings_.round) return *settings_.round;
  // A single rank merges nothing, so its rounds only set how often it can take a checkpoint.
  if (resources_.group.size() == 1) return resources_.device.is_cpu() ? 4096 * resources_.threads : 1 << 19;
  return std::max<int64_t>(input_.placement().shared / (resources_.group.size() == 2 ? 1 : 2), 64);
}

// Half of all visits are to stories, which are few. So their rows are merged several times a round, which costs little.
int64_t MetaPath2Vec::train_round(int64_t epoch, int64_t begin, int64_t end) {
  const int64_t stories = std::min<int64_t>(walks_.stories, input_.placement().shared);
  const int64_t parts = stories == 0 ? 1 : 1 + (end - begin) * resources_.group.size() / (16 * stories);
  int64_t steps = 0;
  float round_step = 0;
  for (int64_t i = 0; i < parts; ++i) {
    const Job part = job(epoch, begin + (end - begin) * i / parts, begin + (end - begin) * (i + 1) / parts);
    steps += resources_.device.is_cpu() ? train_on_cpu(part, resources_.threads) : train_on_gpu(part, input_.held());
    const float step = part.first_rate * static_cast<float>(end - begin) / static_cast<float>(parts * all_starts_);
    for (Replicas& replicas : replicas_) replicas.merge(0, std::span(shared_visits_).first(stories), step);
    round_step += step;
  }
  for (Replicas& replicas : replicas_) replicas.merge(stories, std::span(shared_visits_).subspan(stories), round_step);
  return steps;
}

void MetaPath2Vec::train_until(int64_t epochs, const checkpoint::Hook& maybe_checkpoint) {
  if (has_trained(epochs)) return;
  const dist::Group& group = resources_.group;
  if (settings_.init == Init::kFactorisation && effort_.walks == 0) start_from_factorisation();
  base::Progress progress("embedding", "walks", epochs * epoch_walks_, effort_.walks);
  for (Replicas& replicas : replicas_) replicas.rebase();
  while (effort_.walks < epochs * epoch_walks_) {
    const base::Stopwatch clock;
    const int64_t begin = effort_.walks % epoch_walks_;
    const int64_t end = std::min(begin + round_walks(), epoch_walks_);
    const auto steps = static_cast<double>(train_round(effort_.walks / epoch_walks_, begin, end));
    effort_.walks += end - begin;
    effort_.walk_steps += static_cast<int64_t>(group.sum({steps})[0]);
    effort_.seconds += clock.seconds();
    progress.reach(effort_.walks);
    maybe_checkpoint();
  }
  if (effort_.walks > 0 && input_.held().numel() > 0) {
    // Sound vectors have entries below 10. A NaN fails the comparison too.
    const auto [least, most] = input_.held().aminmax();
    if (!(most.sub(least).item<float>() < 1e3)) throw Error("the embedding diverged; lower embed.lr");
  }
  embedding_->fold_in_stories(/*held_out=*/true);
  finished_epochs_ = epochs;
}

checkpoint::StateDict MetaPath2Vec::state_dict() const {
  checkpoint::StateDict state{{"walks", effort_.walks},
                              {"walk_steps", effort_.walk_steps},
                              {"seconds", effort_.seconds},
                              {"finished_epochs", finished_epochs_}};
  state.add(embedding_->state_dict());
  return state;
}

void MetaPath2Vec::load_state_dict(const checkpoint::StateDict& state) {
  embedding_->load_state_dict(state);
  effort_ = {state.get<int64_t>("walks"), state.get<int64_t>("walk_steps"), state.get<double>("seconds")};
  finished_epochs_ = state.get<int64_t>("finished_epochs");
}

}  // namespace hearsay::embed
