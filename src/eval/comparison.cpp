#include "eval/comparison.h"

#include <ranges>

#include "base/random.h"
#include "eval/classes.h"
#include "metrics/permutation.h"

namespace hearsay::eval {
namespace {

using metrics::kTested;
using metrics::Scores;

/// One run's figures, in the order of Comparison::Row::scores.
std::vector<double> figures_of(const Scores& scores, const std::vector<std::string>& own_classes,
                               const std::vector<std::string>& all_classes) {
  std::vector<double> figures;
  figures.reserve(metrics::kHeadlines.size() + all_classes.size());
  for (const auto& metric : metrics::kHeadlines) figures.push_back(metric(scores));
  for (const std::string& name : all_classes) {
    const size_t c = find_class(own_classes, name);
    figures.push_back(c < scores.classes.size() ? scores.classes[c].f1 : NAN);
  }
  return figures;
}

Comparison::Row row_of(const std::string& name, const std::vector<std::vector<double>>& runs) {
  Comparison::Row row{name, std::ssize(runs)};
  for (size_t column = 0; column < runs[0].size(); ++column) {
    const auto values = runs | std::views::transform([&](const auto& run) { return run[column]; });
    row.scores.push_back(metrics::Spread::of(values | std::ranges::to<std::vector>()));
  }
  return row;
}

void add_model(Comparison& comparison, const ComparedModel& model) {
  std::vector<std::vector<double>> runs;
  for (const TestPredictions& run : model.runs) {
    Scores scores = run.scorer.all();
    if (!run.has_probabilities) scores.auc = scores.average_precision = NAN;
    runs.push_back(figures_of(scores, run.classes, comparison.classes));
  }
  comparison.rows.push_back(row_of(model.name, runs));
}

void add_baselines(Comparison& comparison, const ComparedModel& model) {
  comparison.baselines_of = model.name;
  for (const std::string& name : model.runs[0].baselines | std::views::keys) {
    // A baseline depends on the split but not on the seed, so each test set counts once.
    std::map<int64_t, std::vector<double>> by_test_set;
    for (const TestPredictions& run : model.runs) {
      if (!run.baselines.contains(name)) continue;
      const PartScores& test = run.baselines.at(name).test;
      by_test_set[run.test_set] = figures_of(test, test.class_names, comparison.classes);
    }
    comparison.rows.push_back(row_of(name, by_test_set | std::views::values | std::ranges::to<std::vector>()));
  }
}

/// A score's mean over the test sets and the seeds, and the same mean in each bootstrap resample.
struct MeanScore {
  double mean = 0;
  std::vector<double> resampled = std::vector<double>(metrics::kResamples);
};

/// Each resample draws the seeds too, so the intervals cover the variance of both the test set and the training.
std::array<MeanScore, kTested.size()> bootstrap(const ComparedModel& model, const Pairing& pairing,
                                                base::Random random) {
  std::array<MeanScore, kTested.size()> means;
  for (int64_t set = 0; set < std::ssize(pairing.test_sets); ++set) {
    std::vector<Scores> seeds;
    std::vector<std::vector<Scores>> resamples;
    for (const TestPredictions& run : model.runs) {
      if (run.test_set != set) continue;
      seeds.push_back(run.scorer.all());
      resamples.push_back(metrics::resample(run.scorer, pairing.test_sets[set]));
    }
    const double share = 1.0 / (seeds.size() * pairing.test_sets.size());
    for (const Scores& seed : seeds) {
      for (size_t m = 0; m < kTested.size(); ++m) means[m].mean += share * kTested[m](seed);
      for (int64_t r = 0; r < metrics::kResamples; ++r) {
        const Scores& drawn = resamples[random.below(seeds.size())].at(r);
        for (size_t m = 0; m < kTested.size(); ++m) means[m].resampled[r] += share * kTested[m](drawn);
      }
    }
  }
  return means;
}

/// Every test set has the same weight, which its runs share equally.
metrics::UnitCounts count_predictions(const ComparedModel& model, const Pairing& pairing,
                                      std::vector<std::string> classes) {
  metrics::UnitCounts counts(pairing.test_sets[0].count, std::ssize(classes));
  for (const TestPredictions& run : model.runs) {
    const metrics::Units& units = pairing.test_sets[run.test_set];
    const auto runs = std::ranges::count(model.runs, run.test_set, &TestPredictions::test_set);
    const double size = static_cast<double>(units.of_story.size()) / pairing.test_sets[0].of_story.size();
    counts.add(run.scorer, units, merge_classes(classes, run.classes), 1 / (size * static_cast<double>(runs)));
  }
  return counts;
}

void add_gains(Comparison& comparison, const Pairing& pairing) {
  const std::vector<ComparedModel>& models = comparison.models;
  const auto reference = bootstrap(models[0], pairing, base::Random().keyed(0));
  const auto reference_counts = count_predictions(models[0], pairing, comparison.classes);
  const auto has_seeds = [&](const ComparedModel& model) { return model.runs.size() > pairing.test_sets.size(); };
  std::array<std::vector<double>, kTested.size()> p_values;
  for (size_t i = 1; i < models.size(); ++i) {
    const auto own = bootstrap(models[i], pairing, base::Random().keyed(1));
    const auto permuted =
        paired_permutation_test(count_predictions(models[i], pairing, comparison.classes), reference_counts);
    for (size_t m = 0; m < kTested.size(); ++m) {
      // The permutation test ignores the variance between seeds. With several seeds, a gain must pass the bootstrap
      // too.
      const auto [interval, resampled] = metrics::Gain::of(own[m].resampled, reference[m].resampled);
      const double p = has_seeds(models[0]) || has_seeds(models[i]) ? std::max(permuted[m], resampled) : permuted[m];
      comparison.rows[i].gains.push_back({{own[m].mean - reference[m].mean, interval[0], interval[1]}, p});
      p_values[m].push_back(p);
    }
  }
  for (const std::vector<double>& family : p_values) {
    for (const auto [i, p] : std::views::enumerate(metrics::holm(family)))
      comparison.rows[i + 1].corrected_p.push_back(p);
  }
}

}  // namespace

void Comparison::compute() {
  for (const ComparedModel& model : models) {
    for (const TestPredictions& run : model.runs) merge_classes(classes, run.classes);
  }
  std::ranges::sort(classes);
  for (const ComparedModel& model : models) add_model(*this, model);
  const auto first = std::ranges::find_if(models, [](const auto& model) { return !model.runs[0].baselines.empty(); });
  if (first != models.end()) add_baselines(*this, *first);
  if (pairing) add_gains(*this, *pairing);
}

}  // namespace hearsay::eval
