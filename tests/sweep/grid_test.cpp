#include "sweep/grid.h"

#include <algorithm>
#include <set>

#include "support/support.h"

namespace hearsay::sweep {
namespace {

using testing::ElementsAre;
using Lines = std::vector<std::string>;

class Grids : public testing::Test {
 protected:
  Grid load(std::string_view text, const Lines& overrides = {}) const {
    return Grid::load(scratch_.write("grids/grid.yaml", text), overrides);
  }
  Lines points(std::string_view text, const Lines& overrides = {}) const {
    Lines lines;
    for (const Point& point : load(text, overrides).points()) lines.push_back(describe(point));
    return lines;
  }

  Scratch scratch_;
};

TEST_F(Grids, AreUnionsOfProductsWithNestedKeysAndListsAsValues) {
  EXPECT_THAT(points("grid:\n  model: {windows: [[3], [3, 4]]}\n  seed: [0, 1]\n"),
              ElementsAre("model.windows=[3] seed=0", "model.windows=[3] seed=1", "model.windows=[3, 4] seed=0",
                          "model.windows=[3, 4] seed=1"));
  EXPECT_THAT(points("grid.seed: [5]\ngrid:\n  - {}\n  - {train.lr: 1, seed: 2}\n"),
              ElementsAre("seed=5", "train.lr=1 seed=2"));
}

TEST_F(Grids, TakeTheCommandLineOverAxesOverTheirOwnKeysOverTheBase) {
  scratch_.write("base.yaml", "{a: base, b: base, c: base, d: base}");
  const Grid grid = load("{base: ../base.yaml, b: own, c: own, d: own, grid: {c: [axis], d: [x, y]}}", {"d=given"});
  ASSERT_EQ(grid.points().size(), 1);
  Lines values;
  for (const auto& [key, entry] : grid.document(grid.points()[0])) values.push_back(entry.items[0]);
  EXPECT_THAT(values, ElementsAre("base", "own", "axis", "given"));
  EXPECT_THAT(points("grid: {seed: [0]}", {"grid.seed=[1,2]"}), ElementsAre("seed=1", "seed=2"));
}

TEST_F(Grids, DrawEvenlyInTheLogarithmAndTryEachDrawWithEverySeed) {
  const Grid grid =
      load("grid: {a: {log_uniform: [1e-4, 1]}, b: {int_uniform: [1, 3]}, seed: [0, 1]}", {"sweep.samples=2000"});
  const auto all = grid.points();
  ASSERT_EQ(all.size(), 4000);
  std::set<std::string> wholes;
  int small = 0;
  for (size_t i = 0; i < all.size(); i += 2) {
    EXPECT_EQ(all[i][0]->label, all[i + 1][0]->label);
    const double value = std::stod(all[i][0]->label);
    EXPECT_TRUE(value >= 1e-4 && value <= 1);
    small += value < 1e-3 ? 1 : 0;
    wholes.insert(all[i][1]->label);
  }
  EXPECT_NEAR(small, 500, 70);
  EXPECT_THAT(wholes, ElementsAre("1", "2", "3"));
}

TEST_F(Grids, KeepTheirDrawsWhenSamplesOrValuesAreAdded) {
  constexpr std::string_view kGrid = "{sweep.samples: 30, grid: {a: {uniform: [0, 1]}, b: [x, y]}}";
  const Lines before = points(kGrid);
  EXPECT_THAT(points(kGrid, {"sweep.samples=40"}), testing::IsSupersetOf(before));
  const Lines after = points(kGrid, {"grid.b=[new,x,y]"});
  EXPECT_NE(after, before);
  for (size_t i = 0; i < before.size(); ++i) EXPECT_TRUE(after[i] == before[i] || after[i].ends_with("b=new"));
  EXPECT_NE(points(kGrid, {"sweep.seed=1"}), before);
  EXPECT_EQ(points("{sweep.samples: 30, grid: {b: [x, y]}}").size(), 2);
}

TEST_F(Grids, NameThePlaceAndCauseOfASlip) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"base: demo\n", "has no \"grid:\""},
           {"grid:\n  seed: []\n", "grid.yaml:2: seed: has no values"},
           {"grid:\n  seed: [0]\n  seed: [1]\n", "grid.yaml:3: \"seed\" is already set"},
           {"grid:\n  out: [a, b]\n", "out cannot vary"},
           {"grid: [0, 1]\n", "grid takes lines"},
           {"grid:\n  a: {uniform: [0, 1]}\n", "grid.yaml:2: a: a distribution needs sweep.samples"},
           {"grid:\n  a: {loguniform: [1, 2]}\n", "expected one of uniform, log_uniform"},
           {"grid:\n  a: {log_uniform: [0, 1]}\n", "two numbers above 0"},
           {"grid: {a: 1}\nsweep.sample: 3\n", "did you mean \"sweep.samples\""},
           {"grid: {a: 1}\nsweep: {halving: 3, metric: auc}\n", "have no auc"}}) {
    EXPECT_THAT([&] { points(text); }, Refuses(message)) << text;
  }
}

}  // namespace
}  // namespace hearsay::sweep
