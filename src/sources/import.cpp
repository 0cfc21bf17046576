#include "sources/import.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "base/format.h"
#include "base/text.h"
#include "io/output.h"
#include "sources/formats.h"

namespace hearsay::sources {
namespace {

struct Format {
  std::string_view name;
  void (*read)(const std::vector<File>&, Builder&);
  /// What the user's path should hold.
  std::string_view layout;
};

constexpr std::array kFormats{
    Format{"glan", read_glan, "NAME.train, NAME.dev, NAME.test and NAME_graph.txt"},
    Format{"tables", read_tables, "a stories table, or a posts table with a parent column, with at least one row"},
    Format{"twitter-tree", read_twitter_tree, "label.txt, source_tweets.txt and tree/ID.txt"},
    Format{"weibo", read_weibo, "Weibo/ID.json, and Weibo.txt or weibo_id_label.txt"},
    Format{"ced", read_ced, "original-microblog/, rumor-repost/ and non-rumor-repost/"},
    Format{"pheme", read_pheme, "folders of threads, each with source-tweet/ or source-tweets/"},
    Format{"fakehealth", read_fakehealth, "content/SET/, reviews/SET.json and engagements/SET/"},
};

const Format& find_format(const std::string& name) {
  const auto* found = std::ranges::find(kFormats, base::lower(name), &Format::name);
  if (found != kFormats.end()) return *found;
  throw InputError("unknown format \"{}\"{}; the formats are {}", name, base::suggestion(name, format_names()),
                   base::join(format_names(), ", "));
}

void refuse_inapplicable_options(const ImportOptions& options, std::string_view format) {
  const auto refuse_if = [&](bool inapplicable, const char* option) {
    if (inapplicable) throw InputError("{} does not apply to the format {}", option, format);
  };
  const bool tables = format == "tables";
  refuse_if(!tables && !options.map.empty(), "--map");
  refuse_if(!tables && !options.dates.empty(), "--dates");
  refuse_if(!tables && options.skip_unknown, "--skip-unknown");
  refuse_if(!tables && format != "pheme" && !options.labels.empty(), "--labels");
  refuse_if((tables || format == "glan") && options.skip_damaged, "--skip-damaged");
  if (options.threads < 0 || options.threads > 1024) {
    throw InputError("--threads takes 0 to 1024, not {}", options.threads);
  }
}

void require_replaceable_output(const ImportOptions& options) {
  std::vector<base::Path> inputs{options.input, options.labels};
  if (options.events) inputs.emplace_back(options.events->path());
  io::OutputGuard("import", std::move(inputs), options.force)
      .require_replaceable(options.output, std::bind_back(corpus::is_corpus_from, "import"));
}

void keep_set(const ImportOptions& options, std::vector<File>& files) {
  const std::string folder = base::lower(base::format("/{}/", options.set));
  std::erase_if(files, [&](const File& file) { return !base::lower("/" + file.path()).contains(folder); });
  if (files.empty()) throw InputError("{}: has no folder named {}", options.input.string(), in_quotes(options.set));
}

std::string build(const Format& format, const std::vector<File>& files, Builder& builder) {
  const ImportOptions& options = builder.options();
  format.read(files, builder);
  if (builder.stories() == 0) {
    const std::string message = base::format("{}: holds no stories; the format {} needs {}\n{}", options.input.string(),
                                             format.name, format.layout, builder.report().text());
    throw InputError("{}", base::trim(message));
  }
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

std::string import_corpus(const ImportOptions& options) {
  const Format& format = find_format(options.format);
  refuse_inapplicable_options(options, format.name);
  require_replaceable_output(options);
  ReadReport listing;
  std::vector<File> files = io::list_files(options.input, listing);
  // FakeHealth's sets share their folders of users, so that importer applies --set itself.
  if (!options.set.empty() && format.name != "fakehealth") keep_set(options, files);
  Builder builder(options);
  builder.report().merge(listing);
  return build(format, files, builder);
}

std::string import_corpus(const ImportOptions& options, const std::vector<File>& files) {
  Builder builder(options);
  return build(find_format(options.format), files, builder);
}

}  // namespace hearsay::sources
