#include "sweep/outline.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/format.h"
#include "io/json_file.h"

namespace hearsay::sweep {

namespace {
constexpr const char* kFile = "sweep.json";
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Candidate, values, contest, trials)

bool is_sweep_folder(const base::Path& folder) { return std::filesystem::is_regular_file(folder / kFile); }

Outline Outline::read(const base::Path& folder) {
  const nlohmann::json json = io::read_json(folder / kFile);
  try {
    Outline outline{json.at("grid"), static_cast<Metric>(base::Schema::choose(json.at("metric"), kMetrics)),
                    json.at("keys"), json.at("averaged"), json.at("candidates")};
    for (const Candidate& candidate : outline.candidates) {
      if (candidate.values.size() != outline.keys.size()) throw InputError("its values do not match its keys");
    }
    return outline;
  } catch (const std::exception& error) {
    throw InputError("{}: is damaged: {}. Running the sweep again mends it", (folder / kFile).string(), error.what());
  }
}

void Outline::write(const base::Path& folder) const {
  const nlohmann::json json{{"grid", grid},
                            {"metric", kMetrics[static_cast<size_t>(metric)]},
                            {"keys", keys},
                            {"averaged", averaged},
                            {"candidates", candidates}};
  base::write_file(folder / kFile, io::with_checksum(json, -1));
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
