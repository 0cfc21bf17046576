#include "base/error.h"
#include "sources/download.h"
#include "sources/rows.h"

// In a lean build, this takes the place of arrow_*.cpp and download.cpp.

namespace hearsay::sources {
namespace {

[[noreturn]] void refuse(std::string_view task) {
  // Not an InputError, which the search for a header would take for a bad line.
  throw Error(InputError::kStatus,
              fmt::format("this lean build cannot {}; make the corpus file with a full build, and copy it here", task));
}

}  // namespace

void scan_delimited(std::string_view, char, Place, const VisitRow&) { refuse("read CSV or TSV"); }
std::vector<std::string> parquet_columns(const File&) { refuse("read Parquet"); }
void scan_parquet(const File&, const std::vector<std::string>&, const VisitRow&) { refuse("read Parquet"); }
std::string download(const Download&) { refuse("download"); }

}  // namespace hearsay::sources
