#include "support/fuzz.h"

#include "base/built_in.h"
#include "graph/metapath.h"
#include "run/settings.h"

namespace hearsay::run {
namespace {

TEST(Fuzz, Durations) {
  fuzz(5000, {"0", "500ms", "1.5h", "2d 1h30min"}, [](const std::string& text) {
    const auto duration = base::parse_duration(text);
    if (duration) EXPECT_EQ(base::parse_duration(base::format_duration(*duration)), duration);
  });
}

TEST(Fuzz, Metapaths) {
  fuzz(2000, {"user -spread- story -spread- user", "story -spread- user -follow- user -followed- user -spread- story"},
       [](const std::string& text) {
         const std::string written = graph::Metapath::parse(text).text();
         EXPECT_EQ(graph::Metapath::parse(written).text(), written);
       });
}

/// A run reads its own config.yaml back when it resumes, and must find the same run there.
void expect_round_trip(const base::Document& document, const Scratch& scratch) {
  const std::string written = base::to_yaml(Settings::from(document).resolved());
  const auto reread = [&] { return Settings::from(base::load_document(overwrite(scratch / "out.yaml", written))); };
  EXPECT_NO_THROW(EXPECT_EQ(base::to_yaml(reread().resolved()), written));
}

TEST(Fuzz, Configs) {
  const Scratch scratch;
  std::vector<std::string> samples{"extends: demo\nsplit: {merge: {a: b}, at: 2020-01-02}\ncutoff: 1h\nseed: 3\n"};
  for (const auto& [name, text] : base::presets()) {
    samples.push_back(base::to_yaml(base::load_document(name)));
  }
  fuzz(200, samples, [&](const std::string& text) {
    expect_round_trip(base::load_document(overwrite(scratch / "in.yaml", text)), scratch);
  });
}

TEST(Fuzz, Overrides) {
  const Scratch scratch;
  fuzz(200,
       {"train.lr=0.5", "model.windows=[2, 3]", "split={folds: 5, fold: 1}", "split.merge.a b=c", "cutoff=90s",
        "corpus=a #1: b.h5", "graph.spread=share,reply", "embed.metapaths=user -follow- user"},
       [&](const std::string& text) { expect_round_trip(base::load_document("demo", {text}), scratch); });
}

}  // namespace
}  // namespace hearsay::run
