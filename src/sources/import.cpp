#include "sources/import.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "base/format.h"
#include "base/text.h"
#include "io/output.h"
#include "sources/formats.h"
#include "sources/inputs.h"

namespace hearsay::sources {
namespace {

enum class Family {
  /// A published data set, in a layout of its own.
  kDataSet,
  /// Like kDataSet, but a path may give its stories a label, an event or a split.
  kStoryFiles,
  /// Exports of a platform. They are streamed in order, and also take such constants.
  kPlatform,
  kTables,
};

struct Format {
  std::string_view name;
  void (*read)(const std::vector<File>&, Builder&);
  /// What the user's path should hold.
  std::string_view layout;
  Family family = Family::kDataSet;
};

constexpr std::array kFormats{
    Format{"glan", read_glan, "NAME.train, NAME.dev, NAME.test and NAME_graph.txt"},
    Format{"tables", read_tables, "a stories table, or a posts table with a parent column, with at least one row",
           Family::kTables},
    Format{"twitter-tree", read_twitter_tree, "label.txt, source_tweets.txt and tree/ID.txt"},
    Format{"weibo", read_weibo, "Weibo/ID.json, and Weibo.txt or weibo_id_label.txt"},
    Format{"ced", read_ced, "original-microblog/, rumor-repost/ and non-rumor-repost/"},
    Format{"pheme", read_pheme, "folders of threads, each with source-tweet/ or source-tweets/"},
    Format{"fakehealth", read_fakehealth, "content/SET/, reviews/SET.json and engagements/SET/"},
    Format{"ragcl", read_ragcl, "a file ID.json for each story", Family::kStoryFiles},
    Format{"rumoureval", read_rumoureval, "folders of threads, each with source-tweet/ and replies/"},
    Format{"x", read_x, "JSON or CSV from twarc2, with a tweet that is not a reply", Family::kPlatform},
    Format{"bluesky", read_bluesky, "JSON of threads, feeds or searches, with a post that is not a reply",
           Family::kPlatform},
    Format{"reddit", read_reddit, "a dump of submissions, besides any of comments", Family::kPlatform},
    Format{"mastodon", read_mastodon, "JSON of statuses and contexts, with a status that is not a reply",
           Family::kPlatform},
};

const Format& find_format(const std::string& name) {
  const auto* found = std::ranges::find(kFormats, base::lower(name), &Format::name);
  if (found != kFormats.end()) return *found;
  throw InputError("unknown format \"{}\"{}; the formats are {}", name, base::suggestion(name, format_names()),
                   base::join(format_names(), ", "));
}

bool has_label_table(const ImportOptions& options) {
  // PHEME has two kinds of label of its own, which --labels chooses between.
  const bool is_choice = base::lower(options.format) == "pheme" && !options.labels.contains('.') &&
                         !std::filesystem::is_regular_file(options.labels);
  return !options.labels.empty() && !is_choice;
}

void refuse_inapplicable_options(const ImportOptions& options, std::string_view format) {
  const auto refuse_if = [&](bool inapplicable, const char* option) {
    if (inapplicable) throw InputError("{} does not apply to the format {}", option, format);
  };
  const bool tables = format == "tables";
  refuse_if(!tables && format != "x" && !has_label_table(options) && !options.map.empty(), "--map");
  refuse_if(!tables && format != "x" && !options.dates.empty(), "--dates");
  refuse_if(!tables && !options.columns.empty(), "--columns");
  refuse_if(!tables && options.skip_unknown, "--skip-unknown");
  refuse_if(format == "glan" && options.skip_damaged, "--skip-damaged");
  if (options.threads < 0 || options.threads > 1024) {
    throw InputError("--threads takes 0 to 1024, not {}", options.threads);
  }
}

void check_path_options(const InputPath& input, const Format& format) {
  if (format.family == Family::kTables) return;
  const auto refuse = [&](std::string_view key) {
    throw InputError("{}: {}= does not apply to the format {}", input.path.string(), key, format.name);
  };
  if (!input.options.sheet.empty()) refuse("sheet");
  if (!input.options.table.empty()) refuse("table");
  for (const std::string& key : input.options.constants | std::views::keys) {
    if (format.family == Family::kDataSet || (key != "label" && key != "event" && key != "split")) refuse(key);
  }
}

void keep_set(const ImportOptions& options, std::vector<File>& files, ReadReport& report) {
  const std::string folder = base::lower(base::format("/{}/", options.set));
  std::erase_if(files, [&](const File& file) {
    const bool is_outside = !base::lower("/" + file.path()).contains(folder);
    if (is_outside) report.skip("files outside the chosen set", file.path());
    return is_outside;
  });
  if (files.empty()) throw InputError("{}: has no folder named {}", options.input.string(), in_quotes(options.set));
}

/// The files of the data. A folder of them may also hold the table of labels, the events, or the last output.
std::vector<File> list_data(const ImportOptions& options, const Format& format, ReadReport& report) {
  std::vector<base::Path> others = input_paths(options);
  others.erase(others.begin(), others.begin() + 1 + std::ssize(options.more_inputs));
  others.push_back(options.output);
  const auto is_other = [&](const File& file) {
    return std::ranges::any_of(others, [&](const base::Path& other) {
      std::error_code absent;
      return other.native().ends_with(file.name()) && std::filesystem::equivalent(file.path(), other, absent);
    });
  };
  std::vector<File> files;
  for (const InputPath& input : data_paths(options)) {
    check_path_options(input, format);
    std::vector<File> listed = list_input(input, report, format.family == Family::kPlatform);
    if (listed.size() > 1) std::erase_if(listed, is_other);
    if (format.family == Family::kPlatform || format.family == Family::kTables) sort_naturally(listed);
    files.append_range(std::views::as_rvalue(listed));
  }
  // FakeHealth's sets share their folders of users, so that importer applies --set itself.
  if (!options.set.empty() && format.name != "fakehealth") keep_set(options, files, report);
  return files;
}

std::string build(const Format& format, const std::vector<File>& files, Builder& builder) {
  const ImportOptions& options = builder.options();
  if (has_label_table(options)) builder.labels().read(options.labels, builder);
  format.read(files, builder);
  if (format.family != Family::kTables) report_unread(files, format.name, builder.report());
  if (builder.stories() == 0) {
    const std::string message = base::format("{}: holds no stories; the format {} needs {}\n{}", options.input.string(),
                                             format.name, format.layout, builder.report().text());
    throw InputError("{}", base::trim(message));
  }
  builder.columns().require_all_used();
  const corpus::Counts counts = builder.finish();
  return corpus::describe(options.prediction ? options.input : options.output, counts) + builder.report().text();
}

}  // namespace

void claim(const File*& slot, const File& file) {
  if (slot != nullptr) {
    throw InputError("{} and {} give the same thing twice; remove one, or choose a folder with --set NAME",
                     slot->path(), file.path());
  }
  slot = &file;
}

const File* only_file(const std::vector<File>& files, std::string_view name) {
  const File* found = nullptr;
  for (const File& file : files) {
    if (base::lower(file.name()) == name) claim(found, file);
  }
  return found;
}

std::vector<std::string> format_names() {
  return kFormats | std::views::transform(&Format::name) | std::ranges::to<std::vector<std::string>>();
}

std::vector<base::Path> input_paths(const ImportOptions& options) {
  std::vector paths(std::from_range, data_paths(options) | std::views::transform(&InputPath::path));
  if (has_label_table(options)) paths.push_back(parse_path(options.labels, options.encoding).path);
  if (options.events) paths.emplace_back(options.events->path());
  return paths;
}

std::string import_corpus(const ImportOptions& options) {
  const Format& format = find_format(options.format);
  refuse_inapplicable_options(options, format.name);
  io::OutputGuard("import", input_paths(options), options.force)
      .require_replaceable(options.output, std::bind_back(corpus::is_corpus_from, "import"));
  ReadReport listing;
  const std::vector<File> files = list_data(options, format, listing);
  Builder builder(options);
  builder.report().merge(listing);
  return build(format, files, builder);
}

std::string import_corpus(const ImportOptions& options, const std::vector<File>& files) {
  Builder builder(options);
  return build(find_format(options.format), files, builder);
}

}  // namespace hearsay::sources
