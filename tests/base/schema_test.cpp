#include "base/schema.h"

#include "support/support.h"

namespace hearsay::base {
namespace {

enum class Colour { kRed, kGreen };

struct SchemaTest : testing::Test {
  SchemaTest() {
    schema.add("train.epochs", epochs, {1}, "");
    schema.add("train.lr", lr, {0, 1}, "");
    schema.add("train.widths", widths, {1, 9}, "");
    schema.add("train.merge", merge, "");
    schema.add("colour", colour, {"red", "green"}, "");
    schema.add("name", name, "");
    schema.add("cutoff", cutoff, "");
  }

  void read(const std::string& yaml, const std::vector<std::string>& overrides = {}) {
    schema.read(load_document(scratch.write("my.yaml", yaml), overrides));
  }

  Scratch scratch;
  Schema schema;
  int64_t epochs = 1;
  double lr = 0.5;
  std::vector<int64_t> widths;
  std::map<std::string, std::string> merge;
  Colour colour = Colour::kRed;
  std::string name;
  std::optional<Duration> cutoff;
};

TEST_F(SchemaTest, OverridesBeatTheFileWhichBeatsWhatItExtends) {
  scratch.write("parent.yaml", "train: {epochs: 3, lr: 0.1}\ncolour: Green\n");
  read("extends: parent.yaml\ntrain:\n  epochs: 4\n  lr: 0.2\n", {"train.lr=3e-1", "name=a: #b", "train.widths=3,4"});
  EXPECT_EQ(colour, Colour::kGreen);
  EXPECT_EQ(epochs, 4);
  EXPECT_EQ(lr, 0.3);
  EXPECT_EQ(name, "a: #b");
  EXPECT_THAT(widths, testing::ElementsAre(3, 4));
}

TEST_F(SchemaTest, ResolvedSettingsReadBackTheSame) {
  read("", {"name=null", "cutoff=1h30m", "train.merge={a.b: c}", "train.widths=[2]", "train.lr=1e-7"});
  const std::string written = to_yaml(schema.resolved());
  name = "";
  merge.clear();
  cutoff.reset();
  read(written);
  EXPECT_EQ(name, "null");
  EXPECT_EQ(cutoff, std::chrono::minutes(90));
  EXPECT_EQ(merge.at("a.b"), "c");
  EXPECT_EQ(to_yaml(schema.resolved()), written);
}

TEST_F(SchemaTest, ErrorsNameThePlaceAndTheCause) {
  EXPECT_THAT([&] { read("name: x\ntrain:\n  epoch: 3\n"); },
              Refuses("my.yaml:3: unknown key \"train.epoch\" (did you mean \"train.epochs\"?)"));
  EXPECT_THAT([&] { read("train.epochs: 2.5"); }, Refuses("my.yaml:1: train.epochs: expected a whole number"));
  EXPECT_THAT([&] { read("", {"train.lr=nan"}); }, Refuses("command line: train.lr: expected a number from 0 to 1"));
  EXPECT_THAT([&] { read("cutoff: 8"); }, Refuses("with its unit"));
  EXPECT_THAT([&] { read("colour: blue"); }, Refuses("one of red, green"));
  EXPECT_THAT([&] { read("name: a\nname: b"); }, Refuses("my.yaml:2: \"name\" is already set"));
  EXPECT_THAT([&] { read("name: [a"); }, Refuses("not valid YAML"));
  EXPECT_THAT([&] { read("name: a\ntrain:\n\tepochs: 3\n\tlr: 1\n"); }, Refuses("spaces, not tabs"));
  EXPECT_THAT([&] { read("name:\u00a0a\ncolour: red\n"); }, Refuses("no-break spaces"));
  EXPECT_THAT([&] { read("extends: my.yaml"); }, Refuses("in a circle"));
  EXPECT_THAT([&] { read("", {"name"}); }, Refuses("expected key=value"));
}

}  // namespace
}  // namespace hearsay::base
