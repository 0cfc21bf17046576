#include "support/fuzz.h"

#include "sweep/grid.h"

namespace hearsay::sweep {
namespace {

void expand(const Grid& grid) {
  // A request for a million samples is valid, and would take the time of all other rounds.
  if (grid.settings.samples > 1000) return;
  const std::vector<Point> points = grid.points();
  ASSERT_FALSE(points.empty());
  for (const auto& [key, entry] : grid.document(points.back())) EXPECT_FALSE(entry.origin.empty()) << key;
}

TEST(Fuzz, Grids) {
  const Scratch scratch;
  const std::string plain = "base: demo\ngrid:\n  train.lr: [0.001, 0.0003]\n  seed: [0, 1, 2]\n";
  fuzz(
      200,
      {plain,
       "base: [glan, mglan]\nsweep: {samples: 3, over: [seed]}\ngrid:\n  train: {lr: {log_uniform: [1e-4, 0.1]}}\n"
       "  model.filters: {int_uniform: [4, 16]}\n  embed.context: {int_log_uniform: [2, 9]}\n",
       "base: demo\nseed: 4\ngrid:\n- model.windows: &w [[2], [3, 4]]\n- split: [{kind: time}, {folds: 5}]\n  x: *w\n"},
      [&](const std::string& text) { expand(Grid::load(overwrite(scratch / "grid.yaml", text), {})); });
  fuzz(200, {"grid.seed=[5, 6]", "sweep.samples=2", "grid.train.lr={uniform: [0.1, 0.2]}", "base=[glan, mglan]"},
       [&](const std::string& text) {
         expand(Grid::load(overwrite(scratch / "grid.yaml", plain), {"sweep.samples=4", text}));
       });
}

}  // namespace
}  // namespace hearsay::sweep
