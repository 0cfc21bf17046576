#include "sweep/outline.h"

#include "base/error.h"
#include "base/format.h"
#include "io/json_file.h"

namespace hearsay::sweep {

namespace {
constexpr const char* kFile = "sweep.json";
}

void Outline::serialise(io::JsonFields json) {
  std::string metric_key = metric.key;
  HEARSAY_JSON_KEYS(json, averaged, candidates, grid, keys);
  json("metric", metric_key);
  metric = ranking_metric(metric_key);
}

bool is_sweep_folder(const base::Path& folder) { return std::filesystem::is_regular_file(folder / kFile); }

Outline Outline::read(const base::Path& folder) {
  io::Json json = io::read_json(folder / kFile);
  try {
    auto outline = io::from_json<Outline>(std::move(json));
    for (const Candidate& candidate : outline.candidates) {
      if (candidate.values.size() != outline.keys.size()) throw InputError("its values do not match its keys");
    }
    return outline;
  } catch (const std::exception& error) {
    throw InputError("{}: is damaged: {}. Running the sweep again mends it", (folder / kFile).string(), error.what());
  }
}

void Outline::write(const base::Path& folder) const {
  base::write_file(folder / kFile, io::with_checksum(io::to_json(*this), -1));
}

std::string Outline::describe(const Candidate& candidate) const {
  std::string text;
  for (size_t k = 0; k < keys.size(); ++k) {
    if (!candidate.values[k].empty())
      text += base::format("{}{}={}", text.empty() ? "" : " ", keys[k], candidate.values[k]);
  }
  return text.empty() ? "the base" : text;
}

}  // namespace hearsay::sweep
