#include "eval/result.h"

#include "eval/assessment.h"
#include "eval/classes.h"
#include "io/json_file.h"
#include "support/support.h"

namespace hearsay::eval {
namespace {

using corpus::Part;
using testing::ElementsAre;

RunResult small_result() {
  const Predictions predictions{.classes = {"true", "false"},
                                .ids = {"a", "b", "c", "d"},
                                .parts = {Part::kValidation, Part::kTest, Part::kTest, Part::kTest},
                                .labels = {0, 0, 1, 1},
                                .probabilities = {2, {0.9, 0.1, 0.6, 0.4, 0.25, 0.75, 0.8, 0.2}}};
  RunResult result;
  assess({predictions, {predictions}, {{"largest_class", predictions}, {"linear", predictions}}}, result);
  result.protocol.emplace("one hold-out");
  result.files = {{"split.csv", "1"}, {"config.yaml", "2"}};
  return result;
}

TEST(RunResult, IsReadAsItWasWritten) {
  const Scratch scratch;
  const std::string written = small_result().json();
  const RunResult read = RunResult::read(scratch.write("metrics.json", written));
  EXPECT_EQ(read.json(), written);
  EXPECT_THAT(read.test.class_names, ElementsAre("true", "false"));
  EXPECT_DOUBLE_EQ(read.test.accuracy, 2.0 / 3);
  EXPECT_TRUE(std::isnan(read.validation.auc));
}

TEST(RunResult, AFileMayLackAMetricButNotACount) {
  const Scratch scratch;
  io::Json json = io::to_json(small_result());
  json["test"].erase("brier");
  json["test"]["intervals"].erase("brier");
  const PartScores test = RunResult::read(scratch.write("older.json", json.dump())).test;
  EXPECT_TRUE(std::isnan(test.brier) && std::isnan(test.intervals->low.brier));
  json["test"].erase("count");
  EXPECT_THROW(RunResult::read(scratch.write("damaged.json", json.dump())), InputError);
}

TEST(Classes, AreMergedInOrderOfFirstAppearance) {
  std::vector<std::string> all{"b", "a"};
  EXPECT_THAT(merge_classes(all, std::vector<std::string>{"a", "c"}), ElementsAre(1, 2));
  EXPECT_THAT(merge_classes(all, std::vector<std::string>{"B"}, base::lower), ElementsAre(0));
  EXPECT_THAT(all, ElementsAre("b", "a", "c"));
}

}  // namespace
}  // namespace hearsay::eval
