#include "embed/metapath2vec.h"

#include <ATen/ops/from_blob.h>

#include <cmath>

#include "base/error.h"
#include "base/progress.h"
#include "base/tensors.h"
#include "embed/fold_in.h"
#include "embed/kernel.h"
#include "embed/kernel_blocks.h"

namespace hearsay::embed {

using base::Purpose;
using base::Random;
using graph::Node;

namespace {

/// Draws rows in proportion to their visits to the power of 0.75.
std::vector<graph::Slot> negatives_table(std::vector<graph::Edge> visits) {
  for (graph::Edge& edge : visits) edge.weight = std::pow(edge.weight, 0.75F);
  std::erase_if(visits, [](const graph::Edge& edge) { return edge.weight == 0; });
  std::vector<graph::Slot> slots(visits.size());
  graph::fill_alias_table(visits, true, slots.data());
  return slots;
}

}  // namespace

MetaPath2Vec::MetaPath2Vec(const graph::Graph& graph, Settings settings, int64_t epochs, int64_t seed,
                           const dist::Resources& resources)
    : MetaPath2Vec(graph, Partition(graph, resources.group.size()), std::move(settings), epochs, seed, resources) {}

MetaPath2Vec::MetaPath2Vec(const graph::Graph& graph, const Partition& partition, Settings settings, int64_t epochs,
                           int64_t seed, dist::Resources resources)
    : graph_(graph),
      settings_(std::move(settings)),
      epochs_(epochs),
      seed_(seed),
      resources_(std::move(resources)),
      walks_(graph, settings_.metapaths, settings_.weighted),
      input_(partition.placement(resources_.group), settings_.dimensions, resources_.device),
      context_(input_.zeros_like()),
      replicas_{Replicas(input_), Replicas(context_)} {
  if (settings_.metapaths.empty()) throw InputError("embed.metapaths: expected at least one");
  input_.randomise(Random(seed, Purpose::kTable), Table::Noise::kUniform, 0.5F / static_cast<float>(input_.width()));
  std::vector<int64_t> isolated;
  for (const Node node : input_.placement().held) {
    if (!walks_.is_linked[node]) isolated.push_back(node);
  }
  input_.held().index_fill_(0, input_.places(base::to_tensor(isolated)), 0);
  choose_starts(partition);
  choose_negatives();
  place_job();
}

int64_t MetaPath2Vec::bytes_needed(const graph::Graph& graph, int64_t dimensions, int extra_tables, int ranks) {
  const Partition partition(graph, ranks);
  const int64_t agreed_rows = 2 * std::ranges::count(partition.is_shared, true) / ranks;
  const int64_t rows = (2 + extra_tables) * partition.most_rows() + agreed_rows;
  // Every rank holds the alias tables, and about ten integers a node.
  return rows * dimensions * sizeof(float) + 2 * graph.spreaders.edges.size() * sizeof(graph::Slot) +
         10 * sizeof(Node) * graph.nodes();
}

void MetaPath2Vec::choose_starts(const Partition& partition) {
  for (Node node = 0; node < graph_.nodes(); ++node) {
    if (!walks_.can_start(node)) continue;
    ++all_starts_;
    if (partition.homes[node] == resources_.group.rank()) starts_.push_back(node);
  }
  Random(seed_, Purpose::kWalkOrder).shuffle(starts_);
  epoch_walks_ = std::min(all_starts_ * settings_.walks_per_node, settings_.max_walks.value_or(INT64_MAX));
}

// By place. Frequencies come from a sample of the walks; every node is also the start of its own.
std::vector<graph::Edge> MetaPath2Vec::count_visits(std::span<const Node> starts,
                                                    const dist::Placement& placement) const {
  std::vector<graph::Edge> visits(placement.held.size());
  for (Node place = 0; place < std::ssize(visits); ++place) visits[place].node = place;
  for (const Node node : starts) visits[placement.local[node]].weight = 1;
  const int64_t sample = std::min<int64_t>(std::ssize(starts), std::max<int64_t>(std::ssize(starts) / 32, 8192));
  const graph::WalkView view = walks_.view();
  for (const Node start : starts.first(sample)) {
    auto walker = graph::Walker::start(view, start, static_cast<uint32_t>(start), Random(seed_, Purpose::kWalkOrder));
    for (int64_t step = 1; step < settings_.walk_length && walker.step(view); ++step) {
      const int32_t place = placement.local[walker.node];
      if (place >= 0) visits[place].weight += static_cast<float>(starts.size()) / static_cast<float>(sample);
    }
  }
  return visits;
}

void MetaPath2Vec::choose_negatives() {
  std::vector<graph::Edge> visits = count_visits(starts_, input_.placement());
  for (int64_t place = 0; place < input_.placement().shared; ++place)
    shared_visits_.push_back(std::max(visits[place].weight, 1.0F));
  negatives_ = negatives_table(std::move(visits));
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
          .context = context_.held().data_ptr<float>(),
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
  job.epoch = Random(seed_, Purpose::kWalk).keyed(epoch);
  job.first_walk = own_walk(begin);
  job.walks = own_walk(end) - job.first_walk;
  job.first_rate = rate_at(begin);
  job.last_rate = rate_at(end);
  return job;
}

int64_t MetaPath2Vec::round_walks() const {
  if (settings_.round) return *settings_.round;
  // Alone, a round is only the time between chances to save.
  if (resources_.group.size() == 1) return resources_.device.is_cpu() ? 4096 * resources_.threads : 1 << 19;
  return std::max<int64_t>(input_.placement().shared / (resources_.group.size() == 2 ? 1 : 2), 64);
}

// Half of all visits are to stories, which are few. So their rows are merged several times a round, which costs little.
int64_t MetaPath2Vec::train_round(int64_t epoch, int64_t begin, int64_t end) {
  const int64_t stories = std::min<int64_t>(graph_.stories(), input_.placement().shared);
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
  base::Progress progress("embedding", "walks", epochs * epoch_walks_, effort_.walks);
  for (Replicas& replicas : replicas_) replicas.rebase();
  while (effort_.walks < epochs * epoch_walks_) {
    const base::Stopwatch clock;
    const int64_t begin = effort_.walks % epoch_walks_;
    const int64_t end = std::min(begin + round_walks(), epoch_walks_);
    const at::Tensor steps = base::to_tensor(std::vector{train_round(effort_.walks / epoch_walks_, begin, end)});
    group.all_reduce(steps);
    effort_.walks += end - begin;
    effort_.walk_steps += steps.item<int64_t>();
    effort_.seconds += clock.seconds();
    progress.reach(effort_.walks);
    maybe_checkpoint();
  }
  if (input_.held().numel() > 0) {
    // Sound vectors have entries below 10. A NaN fails the comparison too.
    const auto [least, most] = input_.held().aminmax();
    if (!(most.sub(least).item<float>() < 1e3)) throw Error("the embedding diverged; lower embed.lr");
  }
  settle(/*guests=*/true);
  finished_epochs_ = epochs;
}

// The sample that a single rank would draw.
std::vector<Node> MetaPath2Vec::sample_negatives() const {
  constexpr int kSample = 256;
  std::vector<graph::Slot> table;
  if (resources_.group.size() > 1) {
    std::vector<Node> starts;
    for (Node node = 0; node < graph_.nodes(); ++node) {
      if (walks_.can_start(node)) starts.push_back(node);
    }
    Random(seed_, Purpose::kWalkOrder).shuffle(starts);
    table = negatives_table(count_visits(starts, *Partition(graph_, 1).placement(dist::Group())));
  }
  const auto& slots = resources_.group.size() > 1 ? table : negatives_;
  const Random random(seed_, Purpose::kWalkOrder);
  std::vector<Node> nodes(slots.empty() ? 0 : kSample);
  for (size_t i = 0; i < nodes.size(); ++i)
    nodes[i] = graph::draw(slots.data(), static_cast<uint32_t>(slots.size()), random.at(i));
  return nodes;
}

at::Tensor MetaPath2Vec::fold_in(std::span<const std::vector<graph::Edge>> guests) {
  if (guests_negatives_.empty()) guests_negatives_ = sample_negatives();
  return embed::fold_in({graph_, walks_, context_, guests_negatives_}, guests, settings_, seed_, resources_.threads);
}

void MetaPath2Vec::settle(bool guests) {
  const dist::Group& group = resources_.group;
  const int64_t at_once = int64_t{128} * group.size();
  std::vector<Node> stories;
  for (Node story = 0; story < graph_.stories(); ++story) {
    if (graph_.is_held_out[story] == guests) stories.push_back(story);
  }
  for (int64_t first = 0; first < std::ssize(stories); first += at_once) {
    const auto [begin, end] = group.share(std::min(at_once, std::ssize(stories) - first));
    std::vector<std::vector<graph::Edge>> edges;
    std::vector<int64_t> targets;
    for (const Node story : std::span(stories).subspan(first + begin, end - begin)) {
      edges.emplace_back(graph_.spreaders.of(story).begin(), graph_.spreaders.of(story).end());
      targets.push_back(story);
      if (guests) targets.push_back(graph_.unseen_users(story));
    }
    const at::Tensor fitted = fold_in(edges).slice(0, 0, INT64_MAX, guests ? 1 : 2).contiguous();
    input_.assign(group.all_gather(base::to_tensor(targets)), group.all_gather(fitted));
  }
}

void MetaPath2Vec::persist(checkpoint::Archive& archive, const std::string& name) {
  input_.persist(archive, name + "/input");
  context_.persist(archive, name + "/context");
  archive.number(name + "/walks", effort_.walks);
  archive.number(name + "/walk_steps", effort_.walk_steps);
  archive.number(name + "/seconds", effort_.seconds);
  archive.number(name + "/finished_epochs", finished_epochs_);
}

}  // namespace hearsay::embed
