#include "run/other_corpus.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "base/progress.h"
#include "base/text.h"
#include "corpus/labels.h"
#include "eval/classes.h"
#include "run/folder/finished.h"
#include "sources/tables/split_file.h"
#include "text/tokeniser.h"

namespace hearsay::run {
namespace {

namespace fs = std::filesystem;
using corpus::Part;

int64_t key_of_id(const std::string& id) { return static_cast<int64_t>(base::hash("id " + id)); }

/// A story is known by its text, or by its id if it has no words.
int64_t key_of(uint64_t fingerprint, const std::string& id) {
  return fingerprint != 0 ? static_cast<int64_t>(fingerprint) : key_of_id(id);
}

int64_t key_of(const corpus::Story& story) { return key_of(text::fingerprint(text::words_of(story.text)), story.id); }

/// The stories that some models learnt from.
class Learnt {
 public:
  explicit Learnt(const Trained& trained) {
    for (const base::Path& model : trained.folders) {
      const auto state = checkpoint::StateDict::open(model);
      if (state.contains(kLearntStories)) {
        keys_.insert_range(state.get<checkpoint::StateDict::Integers>(kLearntStories));
      } else {
        add_from_run(model.parent_path());
      }
    }
  }

  bool contains(const corpus::Story& story) const { return keys_.contains(key_of(story)) || ids_.contains(story.id); }

 private:
  /// A model of 0.2.0 keeps no texts, but its run names the stories and their corpus.
  void add_from_run(const base::Path& run) {
    if (!fs::exists(run / "split.csv") || !fs::exists(run / "metrics.json")) {
      return base::note("{}: has no split.csv, so stories that the model learnt from cannot be left out", run.string());
    }
    std::unordered_set<std::string> ids;
    for (const auto& [id, part] : sources::read_split_file(run / "split.csv").parts) {
      if (part == Part::kTrain || part == Part::kValidation) ids.insert(id);
    }
    const auto corpus = FinishedRun::read(run).find_corpus("");
    if (!corpus) {
      base::note("{}: its corpus is gone, so the stories that the model learnt from are known only by id",
                 run.string());
      return ids_.merge(ids);
    }
    for (const corpus::Story& story : corpus->stories(0, corpus->counts().stories, corpus::Detail::kAll)) {
      if (ids.contains(story.id)) keys_.insert(key_of(story));
    }
  }

  std::unordered_set<int64_t> keys_;
  std::unordered_set<std::string> ids_;
};

/// Data sets spell one class as rumor, rumour and rumours.
std::string class_key(const std::string& name) {
  std::string key = corpus::label_key(name);
  for (const std::string_view spelling : {"rumours", "rumors", "rumor"}) {
    if (key.ends_with(spelling)) return key.substr(0, key.size() - spelling.size()) + "rumour";
  }
  return key;
}

}  // namespace

std::vector<int64_t> learnt_stories(const split::Split& split) {
  std::vector<int64_t> keys;
  for (const Part part : {Part::kTrain, Part::kValidation}) {
    for (const corpus::Row row : split.rows(part)) keys.push_back(key_of(split.grouping->texts[row], split.ids[row]));
  }
  return keys;
}

OtherCorpus::OtherCorpus(const Trained& trained, const corpus::Corpus& corpus,
                         const std::vector<std::string>& model_classes) {
  const split::Settings& settings = trained.settings.split;
  const auto add_class = [&](const std::string& name) {
    return eval::merge_classes(split.classes, {&name, 1}, class_key)[0];
  };
  for (const std::string& name : model_classes) {
    // If split.merge maps to one of the model's own classes, it is meant for the corpus's labels and not the model's.
    const std::string& merged = settings.merged(name);
    columns.push_back(
        add_class(eval::find_class(model_classes, merged, class_key) < std::ssize(model_classes) ? name : merged));
  }
  split.learnable = std::ssize(split.classes);

  const Learnt learnt(trained);
  std::map<std::string, int64_t> class_of_label;
  for (corpus::Story& story : corpus.stories(0, corpus.counts().stories, corpus::Detail::kAll)) {
    const bool is_scored = !story.label.empty() && !learnt.contains(story);
    left_out += !story.label.empty() && !is_scored ? 1 : 0;
    if (is_scored && !class_of_label.contains(story.label))
      class_of_label[story.label] = add_class(settings.merged(story.label));
    split.parts.push_back(is_scored ? Part::kTest : Part::kTrain);
    split.labels.push_back(is_scored ? class_of_label[story.label] : split::kNoLabel);
    split.ids.push_back(std::move(story.id));
  }
  const std::string path = corpus.path();
  if (class_of_label.empty()) {
    throw InputError("{}: has no labelled story that is new to the model{}", path,
                     left_out > 0 ? base::format(": it learnt from the texts of all {}", left_out) : "");
  }
  const auto is_known = [&](int64_t place) { return place < split.learnable; };
  if (std::ranges::none_of(class_of_label | std::views::values, is_known)) {
    throw InputError("{}: none of its classes ({}) is one of the model's ({}). Say which is which, as in {}", path,
                     base::join(class_of_label | std::views::keys, ", "), base::join(model_classes, ", "),
                     base::shell_word("split.merge." + class_of_label.begin()->first + "=" + model_classes[0]));
  }
  for (const std::string& name : split.classes | std::views::drop(split.learnable)) {
    base::note(
        "the model has no class \"{0}\", so each such story counts as a mistake; 'split.merge.{0}=CLASS' names "
        "the model's class for it",
        name);
  }
}

metrics::Probabilities OtherCorpus::matched(const metrics::Probabilities& probabilities) const {
  metrics::Probabilities sums{split.learnable, std::vector<double>(probabilities.size() * split.learnable)};
  for (int64_t story = 0; story < probabilities.size(); ++story) {
    for (const auto [column, value] : std::views::zip(columns, probabilities.of(story)))
      sums.values[story * sums.classes + column] += value;
  }
  return sums;
}

}  // namespace hearsay::run
