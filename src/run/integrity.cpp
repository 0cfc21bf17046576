#include "run/integrity.h"

#include "io/output.h"

namespace hearsay::run {

namespace fs = std::filesystem;

io::Json checksums_of(const base::Path& folder) {
  io::Json checksums = io::Json::object();
  for (const char* name : {"config.yaml", "inputs.json", "split.csv", "predictions.csv", "log.jsonl"}) {
    if (fs::exists(folder / name)) checksums[name] = base::checksum(folder / name);
  }
  return checksums;
}

void require_intact(const base::Path& folder, const std::string& name) {
  if (!fs::exists(folder / "metrics.json") || !fs::exists(folder / name)) return;
  const io::Json checksums = io::read_json(folder / "metrics.json").value("files", io::Json::object());
  if (!checksums.contains(name) || checksums[name] == base::checksum(folder / name)) return;
  throw InputError("{}: is damaged: it is not as the run wrote it", (folder / name).string());
}

bool is_own_page(const base::Path& file) {
  return io::has_signature(file) ? io::is_signed(file)
                                   : base::read_file(file).contains("<footer>Made by Hearsay 0.2.0 ");
}

}  // namespace hearsay::run
