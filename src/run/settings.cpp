#include "run/settings.h"

#include "base/error.h"
#include "run/upgrade.h"

namespace hearsay::run {

base::Schema Settings::schema(const base::Document& given) {
  base::Schema keys;
  keys.add_file("corpus", corpus, "The corpus file");
  keys.add("seed", seed, {0, 1e15}, "Seeds weights, walks, batches and dropout");
  keys.exempt(base::Stage::kBaselines, {"seed"});
  keys.add("cutoff", cutoff, "Keeps only what was known this long after each story appeared");
  keys.add("cutoff_from", cutoff_from, {"story", "first_share"},
           "Counts `cutoff` from the story's own time, or from its first share if it has one");
  keys.incidental([&] {
    keys.add_path("out", out, "The run's folder; by default `runs/` and the name of the config");
    dist.declare(keys);
    checkpoint.declare(keys);
  });
  split.declare(keys);
  model.declare(keys, given);
  train.declare(keys);
  return keys;
}

Settings Settings::from(const base::Document& given) {
  Settings settings;
  settings.document = upgraded(given);
  settings.schema(settings.document).read(settings.document);
  return settings;
}

Settings Settings::load(const std::string& config, const std::vector<std::string>& overrides) {
  Settings settings = from(base::load_document(config, overrides));
  settings.config = config;
  if (settings.corpus.empty()) throw InputError("{}: names no corpus; add corpus=FILE.h5", config);
  if (settings.out.empty()) settings.out = std::filesystem::absolute("runs" / base::Path(config).stem());
  return settings;
}

base::Document Settings::resolved() const { return Settings(*this).schema({}).resolved(); }

std::map<std::string, base::Setting> Settings::described() const { return Settings(*this).schema({}).describe(); }

}  // namespace hearsay::run
