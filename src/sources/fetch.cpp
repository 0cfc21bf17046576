#include <algorithm>
#include <array>

#include "base/format.h"
#include "base/progress.h"
#include "base/text.h"
#include "corpus/writer.h"
#include "io/download.h"
#include "io/output.h"
#include "sources/import.h"

namespace hearsay::sources {
namespace {

constexpr std::string_view kGitHub = "https://raw.githubusercontent.com";
constexpr std::string_view kStories = "chunyuanY/RumorDetection/db497762e6254fa00207d70dc42f9a6a6ba9795a/dataset";
constexpr std::string_view kEvents = "jiayingwu19/PSA/b1c8be2c0d6278d66ed973a6cc804a0c7ea5bf76/data";
constexpr std::string_view kCredit =
    "The data belongs to its authors. Cite Ma, Gao and Wong (2017), and Yuan et al. (2019) for this copy and split.\n";

struct PinnedFile {
  std::string_view name;
  int64_t size;
  std::string_view sha256;
};

struct DataSet {
  std::string_view name;
  std::array<PinnedFile, 5> files;
  PinnedFile events;
};

constexpr DataSet kTwitter15{
    "twitter15",
    {{{"twitter15.train", 122454, "6dc8dbf7292e029678f93c49b1338980313df1d3f114b9c8e2ffed2569845678"},
      {"twitter15.dev", 17896, "a70f5bda4bd63d8e7aa5e20aba5cfc2b39ae0ef3b5d211d64ccb4ba957287420"},
      {"twitter15.test", 40367, "b4c26d53d6b6ac1f79bff1137fa09947dfed5a7247127f69b9af5a380627ecbe"},
      {"twitter15_graph.txt", 840984, "a18410249f9f709ed21129cd4497e9fd9126f3ebf607279dcfce60285be5f217"},
      {"replies.rar", 974288, "8726f4fdb6e900124a963b1eeda636e64426eba36b95c5aba575368cada76e28"}}},
    {"Twitter15/Twitter15_label_All.txt", 96325, "df9a941df2260225017a58d089a783e64cf8384ef5747f242b9de3471c1d918f"}};
constexpr DataSet kTwitter16{
    "twitter16",
    {{{"twitter16.train", 65508, "59dba9b2cd02a47267ac4cd6ef1f833fdb62d264bc942e07bb3827019535cbe4"},
      {"twitter16.dev", 10058, "86d1208f5ede3387a67ce618f883f3dbcb24d30985b59609583da1100c4a8049"},
      {"twitter16.test", 22248, "bc3f02d6041a8be97a2008236669e9647ed42e46948050eed519955dd4ac9952"},
      {"twitter16_graph.txt", 554017, "6119117e16a20eab971dfe6ebb4b404d5704e2e21bd61342ca117032a706c3c2"},
      {"replies.rar", 496422, "5af4ff577e434a318773c94396267a4608ace430ae4c87cc0e2378deffc593ef"}}},
    {"Twitter16/Twitter16_label_All.txt", 52424, "808849df5f482592b773ca63a0780e3fc9a1f954cd017b776016556d6d299257"}};
constexpr std::array kDataSets{kTwitter15, kTwitter16};

/// The authors' own upload: doi.org/10.6084/m9.figshare.6392078. Its size here is an upper bound.
constexpr std::string_view kFigshare = "https://ndownloader.figshare.com";
constexpr std::string_view kPhemePath = "files/11767817";
constexpr PinnedFile kPheme{"PHEME_veracity.tar.bz2", 64 << 20,
                            "079f6ffdbc0b367399262f101774372e5d19dd8278c33d6c97a84461a9bc58dd"};
constexpr std::string_view kPhemeCredit =
    "The data belongs to its authors. Cite Kochkina, Liakata and Zubiaga (2018).\n";

io::File download(const FetchOptions& options, std::string_view server, std::string_view path, const PinnedFile& file) {
  if (!options.mirror.empty()) server = options.mirror;
  if (server.ends_with('/')) server.remove_suffix(1);
  base::note("downloading {}", file.name);
  const auto store = io::Descriptor::temporary();
  store->append(io::download({.url = base::format("{}/{}", server, path),
                              .size = file.size,
                              .sha256 = std::string(file.sha256),
                              .timeout_seconds = options.timeout_seconds,
                              .retries = options.retries}));
  return {std::string(file.name), store, 0, store->size()};
}

std::string fetch_pheme(const FetchOptions& options) {
  io::ReadReport listing;
  const auto files = io::unpack(download(options, kFigshare, kPhemePath, kPheme), listing);
  const ImportOptions as_pheme{
      .format = "pheme", .input = "pheme9", .output = options.output, .labels = options.labels};
  return import_corpus(as_pheme, files).append(listing.text()).append(kPhemeCredit);
}

std::string fetch_twitter(const FetchOptions& options, const DataSet& set) {
  const auto get = [&](std::string_view folder, const PinnedFile& file) {
    return download(options, kGitHub, base::format("{}/{}", folder, file.name), file);
  };
  std::vector<io::File> files;
  files.reserve(set.files.size());
  for (const PinnedFile& file : set.files) files.push_back(get(base::format("{}/{}", kStories, set.name), file));
  const ImportOptions as_glan{
      .format = "glan", .input = set.name, .output = options.output, .events = get(kEvents, set.events)};
  return import_corpus(as_glan, files).append(kCredit);
}

}  // namespace

std::string fetch(const FetchOptions& options) {
  const auto* set = std::ranges::find(kDataSets, base::lower(options.name), &DataSet::name);
  const bool is_pheme = base::lower(options.name) == "pheme9" || base::lower(options.name) == "pheme-9";
  if (set == kDataSets.end() && !is_pheme)
    throw InputError("unknown data set \"{}\"; fetch knows twitter15, twitter16 and pheme9", options.name);
  if (!options.labels.empty() && (!is_pheme || (options.labels != "rumour" && options.labels != "veracity"))) {
    throw InputError("--labels takes rumour or veracity, and only for pheme9");
  }
  if (!(options.timeout_seconds > 0 && options.timeout_seconds <= 86400)) {
    throw InputError("--timeout takes seconds, above 0 and at most 86400, not {}", options.timeout_seconds);
  }
  if (options.retries < 0) throw InputError("--retries takes a number from 0 up, not {}", options.retries);
  // An output that cannot be written should fail before the download.
  io::OutputGuard("fetch", {}, options.force)
      .require_replaceable(options.output, std::bind_back(corpus::is_corpus_from, "import"));
  std::ignore = base::Draft(options.output).path();
  return is_pheme ? fetch_pheme(options) : fetch_twitter(options, *set);
}

}  // namespace hearsay::sources
