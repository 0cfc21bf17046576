// Shows the peers and the test oracle what Hearsay works on.
//
//   hearsay-dump walks CONFIG corpus=C out=FILE.h5 …   the graph's edges, and each epoch's walks, padded with -1
//   hearsay-dump step CONFIG corpus=C out=FILE.h5 …    every story's record, the untrained model, and the logits and
//                                                      gradients of the first `train.batch` training stories
//   hearsay-dump epoch CONFIG corpus=C out=FILE.h5 …   the same, after one pass over the training stories in order
//   hearsay-dump model RUN/config.yaml out=FILE.h5     the same, with the weights that RUN/model holds

#include <ATen/ops/arange.h>

#include <set>

#include "base/error.h"
#include "base/format.h"
#include "base/tensors.h"
#include "cli/commands.h"
#include "dist/group.h"
#include "models/network.h"
#include "run/data.h"
#include "train/optimiser.h"
#include "train/train_step.h"

namespace hearsay {
namespace {

void put(io::H5File& file, const std::string& name, const at::Tensor& tensor) {
  const int64_t width = tensor.dim() > 1 ? tensor.size(1) : 0;
  if (tensor.is_floating_point()) {
    file.append(name, base::to_vector<float>(tensor.detach()), width);
  } else {
    file.append(name, base::to_vector<int64_t>(tensor.to(at::kLong)), width);
  }
}

void dump_walks(const run::Settings& settings, const models::Task& task, io::H5File& file) {
  const embed::Settings& own = settings.model.embed;
  const auto shared = std::make_shared<const graph::Graph>(
      embed::graph_for(own, task.corpus, task.split.parts, settings.model.graph, {}));
  const graph::Graph& graph = *shared;
  file.set_attribute("stories", graph.stories());
  file.set_attribute("users", graph.user_nodes);
  for (graph::Node story = 0; story < graph.stories(); ++story) {
    std::vector<int32_t> ends;
    std::vector<float> weights;
    for (const graph::Edge& edge : graph.spreaders.of(story)) {
      ends.insert(ends.end(), {story, edge.node});
      weights.push_back(edge.weight);
    }
    file.append("edges", ends, 2);
    file.append("weights", weights);
  }
  const embed::MetaPath2Vec embedding(
      std::make_shared<embed::Embedding>(shared, own, settings.seed, dist::Resources{task.resources.group}),
      own.walk_epochs());
  for (int64_t epoch = 0; epoch < own.walk_epochs(); ++epoch) {
    const embed::Job job = embedding.job(epoch, 0, embedding.epoch_walks());
    std::vector<graph::Node> nodes(job.walks * job.length, -1);
    for (int64_t walk = 0; walk < job.walks; ++walk) {
      graph::Walker walker = embed::start_walk(job, walk);
      int64_t position = 0;
      do {
        nodes[walk * job.length + position] = walker.node;
      } while (++position < job.length && walker.step(job.graph));
    }
    file.append("walks", nodes, job.length);
  }
}

/// Each tensor of the records, flattened and end to end, with the offsets of the stories.
void dump_records(train::RecordStore& store, int64_t stories, io::H5File& file) {
  std::map<std::string, std::vector<at::Tensor>> columns;
  for (corpus::Row story = 0; story < stories; ++story) {
    const auto record = store.read(story);
    for (const auto& [name, tensor] : *record) columns[name].push_back(tensor.flatten());
  }
  for (const auto& [name, tensors] : columns) {
    put(file, "records/" + name + "/values", at::cat(tensors));
    file.append_offsets("records/" + name + "/offsets",
                        {std::from_range, tensors | std::views::transform(&at::Tensor::numel)});
  }
}

/// In training mode, as the gradients were. Every rank computes the whole batch.
at::Tensor logits_of(std::span<const corpus::Row> stories, const models::Model& model, train::RecordStore& store,
                     const models::Task& task, base::Random noise) {
  const dist::Resources alone{.device = task.resources.device};
  train::DataLoader loader(store, *model.featuriser, alone, stories, {.batch = std::ssize(stories), .noise = noise});
  train::LocalBatch batch = loader.next().value().micro_batches[0];
  batch.inputs.merge(models::look_up(batch.ids, model.featuriser->tables()));
  return model.network->forward(batch.inputs);
}

void dump_step(const run::Settings& settings, const models::Task& task, const base::Path& weights, bool after_epoch,
               io::H5File& file) {
  const auto model = std::get<models::Model>(settings.model.recipe->prepare(task, settings.model));
  if (weights.empty()) {
    for (const auto& stage : model.embeddings) stage->before_epoch(0, {}, [] {});
  } else {
    const auto state = checkpoint::StateDict::open(weights);
    model.featuriser->load_state_dict(state);
    model.network->load_state_dict(state);
  }
  train::RecordStore store(settings.out + ".prepared", task, *model.featuriser);
  dump_records(store, task.corpus.counts().stories, file);

  auto stories = task.split.rows(corpus::Part::kTrain);
  const train::DataLoader::Options options{settings.train.batch, settings.train.micro_batches,
                                           base::Random(task.seed, base::Purpose::kDropout)};
  train::TrainStep train_step(model, task, settings.train);
  if (after_epoch) {
    train::Optimiser optimiser(train_step.parameters(), model.featuriser->tables(), settings.train);
    train::DataLoader loader(store, *model.featuriser, task.resources, stories, options);
    while (const auto step = loader.next()) optimiser.step(train_step.run(*step), settings.train.lr);
  }
  stories.resize(std::min(std::ssize(stories), settings.train.batch));
  const train::Gradients gradients =
      train_step.run(train::DataLoader(store, *model.featuriser, task.resources, stories, options).next().value());
  file.append("batch", stories);
  file.append("loss", std::vector{gradients.loss});
  put(file, "logits", logits_of(stories, model, store, task, options.noise));
  for (const auto& parameter : model.network->named_parameters()) {
    put(file, "parameters/" + parameter.key(), parameter.value());
    put(file, "gradients/" + parameter.key(), parameter.value().grad());
  }
  for (const models::LookupTable& table : model.featuriser->tables()) {
    const std::string prefix = "tables/" + table.name;
    put(file, prefix + "/values", table.table.gather(at::arange(table.table.placement().rows())));
    if (!table.requires_grad) continue;
    put(file, prefix + "/touched", gradients.tables.at(table.name).ids);
    put(file, prefix + "/gradients", gradients.tables.at(table.name).values);
  }
  task.resources.group.barrier();
  if (task.resources.group.rank() == 0) std::filesystem::remove_all(settings.out + ".prepared");
}

void dump(const std::vector<std::string>& words, const dist::Group& group) {
  cli::configure_process();
  if (words.size() < 2 || !std::set<std::string>{"walks", "step", "epoch", "model"}.contains(words[0])) {
    throw InputError("usage: hearsay-dump walks|step|epoch|model CONFIG corpus=FILE.h5 out=FILE.h5 [key=value...]");
  }
  const auto settings = run::Settings::load(words[1], {words.begin() + 2, words.end()});
  const corpus::Corpus corpus = run::open_corpus(settings, group);
  const split::Split split = run::make_splits(corpus, settings)[0];
  const models::Task task{corpus, split.blinded(), settings.seed, settings.train.epochs,
                          dist::Resources::acquire(settings.dist, group)};
  auto file = io::H5File::create(settings.out);
  std::vector<std::string> resolved;
  for (const auto& [key, entry] : settings.resolved()) {
    resolved.push_back(base::format("{}={}", key, base::join(entry.items, ",")));
  }
  file.append_labels("settings", resolved);
  file.append("labels", split.labels);
  file.append("parts", split.parts);
  if (words[0] == "walks") {
    dump_walks(settings, task, file);
  } else {
    dump_step(settings, task, words[0] == "model" ? base::Path(words[1]).parent_path() / "model" : "",
              words[0] == "epoch", file);
  }
  if (group.rank() == 0) file.commit();
}

}  // namespace
}  // namespace hearsay

int main(int argc, char** argv) {
  using namespace hearsay;
  return dist::run_world([&](const dist::Group& group) { dump({argv + 1, argv + argc}, group); });
}
