#include "run/integrity.h"

#include "base/output.h"

namespace hearsay::run {

namespace fs = std::filesystem;

base::Json checksums_of(const base::Path& folder) {
  base::Json checksums = base::Json::object();
  for (const char* name : {"config.yaml", "inputs.json", "split.csv", "predictions.csv", "log.jsonl"}) {
    if (fs::exists(folder / name)) checksums[name] = base::checksum(folder / name);
  }
  return checksums;
}

void require_intact(const base::Path& folder, const std::string& name) {
  if (!fs::exists(folder / "metrics.json") || !fs::exists(folder / name)) return;
  const base::Json checksums = base::read_json(folder / "metrics.json").value("files", base::Json::object());
  if (!checksums.contains(name) || checksums[name] == base::checksum(folder / name)) return;
  throw InputError("{}: is damaged: it is not as the run wrote it", (folder / name).string());
}

bool is_own_page(const base::Path& file) {
  return base::has_signature(file) ? base::is_signed(file)
                                   : base::read_file(file).contains("<footer>Made by Hearsay 0.2.0 ");
}

}  // namespace hearsay::run
