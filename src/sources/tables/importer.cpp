#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/text.h"
#include "io/markup.h"
#include "sources/formats.h"
#include "sources/tables/repeats.h"
#include "sources/tables/table_set.h"
#include "sources/thread_grouper.h"

namespace hearsay::sources {
namespace {

using Tables = std::vector<TableReader*>;
using Verdict = RepeatedRows::Verdict;
/// For each table, what goes before its ids to keep them apart from those of the other tables.
using Prefixes = std::map<const TableReader*, std::string>;

/// The files' names, or their paths if two have one name.
Prefixes prefixes_of(const Tables& tables) {
  Prefixes prefixes;
  for (int detail = 0; std::set(std::from_range, prefixes | std::views::values).size() < tables.size(); ++detail) {
    for (const auto [index, table] : std::views::enumerate(tables)) {
      const File& file = table->file();
      const std::string_view name = file.options().sheet.empty() ? file.stem() : file.options().sheet;
      prefixes[table] = detail == 0   ? base::format("{}:", name)
                        : detail == 1 ? base::format("{}/{}:", file.name(1), name)
                                      : base::format("{}-{}:", name, index + 1);
    }
  }
  return prefixes;
}

std::string prefixed(const std::string& prefix, std::string_view id) {
  return id.empty() ? "" : std::string(prefix).append(id);
}

corpus::User read_user(const TableRow& row, std::string_view id) {
  corpus::User user;
  corpus::for_each_column<corpus::User>([&]<class T>(std::string_view name, T corpus::User::* member) {
    if constexpr (std::is_same_v<T, std::string>) {
      user.*member = name == "id" ? id : row.optional_text(name);
    } else if constexpr (std::is_same_v<T, int8_t>) {
      user.*member = row.flag(name);
    } else {
      user.*member = name == "created" ? row.time(name) : row.count(name);
    }
  });
  return user;
}

/// The columns of a story, besides those that it has as a post.
corpus::Story read_annotations(const TableRow& row) {
  return {.label = row.name("label"),
          .event = row.optional_name("event"),
          .publisher = row.optional_name("publisher"),
          .tags = row.list("tags"),
          .rating = row.real("rating"),
          .split = row.part("split")};
}

Kind kind_of(const TableRow& row) {
  return row.kind("kind").value_or(base::trim(row.optional_text("text")).empty() ? Kind::kRepost : Kind::kReply);
}

/// Each reader of a row reads all its cells before it changes anything, so that a damaged row leaves no trace.
class TablesImporter {
 public:
  TablesImporter(const TableSet& tables, Builder& builder)
      : tables_(tables), builder_(builder), report_(builder.report()), posts_(builder), threads_(builder) {}

  void read() {
    // The first profile of a user is kept, so the latest table comes first.
    for (const TableReader* table : tables_[Role::kUsers] | std::views::reverse) read_users(*table);
    const Row profiles = builder_.users().size();
    tables_.has_threads() ? read_threads() : read_stories();
    if (!tables_.has_threads()) read_posts();
    for (const TableReader* table : tables_[Role::kMentions]) read_mentions(*table);
    for (const TableReader* table : tables_[Role::kFollows]) read_follows(*table);
    write();
    if (!tables_[Role::kUsers].empty() && builder_.users().size() > profiles) {
      report_.note("users that the users table lacks", builder_.users()[profiles], builder_.users().size() - profiles);
    }
  }

 private:
  struct Mentions {
    std::vector<Row> users;
    Place place;
    bool found = false;
  };

  void skip_unknown(const Place& place, const char* what, const char* thing, std::string_view id,
                    std::string_view table, int64_t count = 1) {
    // A damaged story that was left out takes its posts with it.
    if (!builder_.options().skip_unknown && !builder_.options().skip_damaged) {
      throw io::UnskippableError("{}: {} {} is not in {}; --skip-unknown leaves out such rows", place.text(), thing,
                                 in_quotes(id), table);
    }
    report_.skip_at(what, place, count);
  }

  void read_users(const TableReader& table) {
    const Row first = builder_.users().size();
    table.for_each([&](const TableRow& row) {
      const corpus::User user = read_user(row, row.id("id"));
      const Row known = builder_.users().find(user.id);
      if (known >= first) row.place().refuse("user {} is on an earlier line too", in_quotes(user.id));
      if (known != kNoRow) report_.skip_at("earlier rows of users who were fetched again", row.place());
      builder_.profile(user);
    });
  }

  /// A text that is wholly in HTML paragraphs, as Mastodon's and blogs' are, loses its markup.
  std::string plain_text(std::string_view text, const Place& place) {
    if (!text.starts_with("<p>") || !base::trim(text).ends_with("</p>")) return std::string(text);
    report_.note_at("texts in HTML, without their markup", place);
    return io::html_text(text);
  }

  Prefixes prefixes_if_ids_restart(const Tables& tables, bool constants_differ,
                                   const std::function<std::string(const TableRow&)>& key_of) {
    if (!RepeatedRows::ids_restart(tables, constants_differ, key_of)) return {};
    Prefixes prefixes = prefixes_of(tables);
    report_.note("files whose ids clash, with the file's name before each id",
                 base::format("{} as {}ID", tables[0]->file().path(), prefixes[tables[0]]), std::ssize(tables));
    return prefixes;
  }

  /// Visits the rows with the profile that each holds, if any. For `predict`, it copies the rows that `visit` names.
  void for_each_row(TableReader& table, const std::function<std::string(const TableRow&)>& visit) {
    const auto& prediction = builder_.options().prediction;
    OtherColumns* others =
        prediction && std::ranges::contains(tables_.main(), &table) ? prediction->other_columns : nullptr;
    std::vector<std::pair<size_t, size_t>> copies;
    if (others != nullptr) {
      table.bind_every_column();
      for (const auto& [name, index] : table.columns_besides({"id", "text"})) {
        // Each table's columns join those of the same name in the earlier ones.
        const size_t position = std::ranges::find(others->names, name) - others->names.begin();
        const bool is_new =
            position == others->names.size() || std::ranges::contains(copies | std::views::keys, position);
        copies.emplace_back(is_new ? others->names.size() : position, index);
        if (is_new) others->names.push_back(name);
      }
      for (auto& cells : others->rows | std::views::values) cells.resize(others->names.size());
    }
    const bool reads_profiles = has_profiles(table);
    table.for_each([&](const TableRow& row) {
      corpus::User profile = reads_profiles ? read_user(row, row.user()) : corpus::User();
      const std::string story = visit(row);
      threads_.profiles().add(std::move(profile));
      if (others == nullptr || story.empty()) return;
      auto& cells = others->rows[story] = std::vector<std::string>(others->names.size());
      for (const auto& [position, index] : copies) cells[position] = row.cell(index);
    });
  }

  void read_stories() {
    const Tables& tables = tables_[Role::kStories];
    story_prefixes_ =
        prefixes_if_ids_restart(tables, true, [](const TableRow& row) { return std::string(row.id("id")); });
    const Prefixes names = prefixes_of(tables);
    RepeatedRows repeats("story", report_);
    for (TableReader* table : tables) {
      const std::string row_prefix = (tables.size() > 1 ? names.at(table) : "") + "row-";
      const std::string& prefix = story_prefixes_[table];
      const bool has_ids = table->has("id");
      int64_t rows = 0;
      for_each_row(*table, [&](const TableRow& row) {
        ++rows;
        corpus::Story story = read_annotations(row);
        story.id = has_ids ? prefixed(prefix, row.id("id")) : row_prefix + std::to_string(rows);
        story.time = row.time("time");
        const auto [index, verdict] = repeats.add(row, story.id);
        story.text = plain_text(row.text("text"), row.place());
        story.author = builder_.user(row.user());
        if (!has_ids) report_.note("stories with no id column, under ids made from their rows", story.id);
        if (verdict == Verdict::kNew) {
          story_ids_.insert(story.id);
          return stories_.emplace_back(std::move(story)).id;
        }
        keep_annotations(stories_[index], story);
        return (stories_[index] = std::move(story)).id;
      });
    }
  }

  std::string story_prefix_of(const TableReader& posts) {
    if (story_prefixes_[tables_[Role::kStories][0]].empty()) return "";
    if (const TableReader* stories = tables_.stories_of(posts)) return story_prefixes_[stories];
    throw InputError(
        "{}: is ambiguous, since the stories tables use the same ids; put each posts table in a folder with its "
        "stories, or name them alike, as in stories-1.csv and posts-1.csv",
        posts.file().path());
  }

  void read_posts() {
    const Tables& tables = tables_[Role::kPosts];
    const Tables& stories = tables_[Role::kStories];
    std::map<const File*, std::string> story_prefixes;
    for (const TableReader* table : tables) story_prefixes[&table->file()] = story_prefix_of(*table);
    Prefixes prefixes = prefixes_if_ids_restart(tables, false, [&](const TableRow& row) {
      return base::format("{}{}/{}", story_prefixes[row.place().file], row.id("story"), row.id("id"));
    });
    RepeatedRows repeats("post", report_);
    std::vector<int64_t> index_of_key;
    for (TableReader* table : tables) {
      const std::string& story_prefix = story_prefixes[&table->file()];
      const std::string& prefix = prefixes[table];
      std::string key;
      for_each_row(*table, [&](const TableRow& row) {
        const std::string_view story_id = row.id("story");
        Row story = story_ids_.find(key.assign(story_prefix).append(story_id));
        if (story == kNoRow) story = story_ids_.find(prefixed(story_prefix, without_reddit_prefix(story_id)));
        if (story == kNoRow) {
          skip_unknown(row.place(), "posts on unknown stories", "story", story_id,
                       stories.size() == 1 ? stories[0]->file().name() : "the stories tables");
          return std::string();
        }
        const std::string id = prefixed(prefix, row.reference("id"));
        const std::string_view named = row.reference("parent");
        const std::string parent = prefixed(named == story_id && prefix != story_prefix ? story_prefix : prefix, named);
        PostFields post{
            .id = id, .parent = parent, .kind = kind_of(row), .time = row.time("time"), .likes = row.count("likes")};
        const std::string_view user = row.user();
        const std::string text = plain_text(row.optional_text("text"), row.place());
        int64_t index = posts_.size();
        if (!id.empty()) {
          const auto [number, verdict] = repeats.add(row, key.assign(std::to_string(story)).append("/").append(id));
          if (verdict == Verdict::kNew) index_of_key.push_back(index);
          index = index_of_key[number];
        }
        post.text = text;
        post.user = builder_.user(user);
        posts_.set(index, post, story);
        return std::string();
      });
    }
  }

  void read_threads() {
    const Tables& tables = tables_[Role::kPosts];
    Prefixes prefixes =
        prefixes_if_ids_restart(tables, false, [](const TableRow& row) { return std::string(row.id("id")); });
    RepeatedRows repeats("post", report_);
    for (TableReader* table : tables) {
      const std::string& prefix = prefixes[table];
      const bool has_own_labels = !std::ranges::contains(table->file().options().constants | std::views::keys, "label");
      for_each_row(*table, [&](const TableRow& row) {
        const std::string_view parent = row.reference("parent");
        // Some programs write 0 or -1 for no parent. If a post has that id, it is the parent after all.
        const bool may_start = parent.empty() || parent == row.id("id") || parent == "0" || parent == "-1";
        LoosePost post{.id = prefixed(prefix, row.id("id")),
                       .parent = parent == row.id("id") ? "" : prefixed(prefix, parent),
                       .root = prefixed(prefix, row.reference("story")),
                       .user = std::string(row.user()),
                       .kind = kind_of(row),
                       .time = row.time("time"),
                       .likes = row.count("likes"),
                       .story = may_start ? std::make_unique<corpus::Story>(read_annotations(row)) : nullptr,
                       .place = row.place()};
        repeats.add(row, post.id);
        post.text = plain_text(may_start ? row.text("text") : row.optional_text("text"), row.place());
        if (!may_start && has_own_labels && !row.optional_name("label").empty()) {
          report_.skip_at("labels of replies and reposts", row.place());
        }
        std::string story = may_start ? post.id : "";
        threads_.add(std::move(post));
        return story;
      });
    }
  }

  void read_mentions(const TableReader& table) {
    table.for_each([&](const TableRow& row) {
      const std::string_view user = row.id("user");
      const auto [number, is_new] = mentioning_.insert(row.id("post"));
      if (is_new) mentions_.push_back({.place = row.place()});
      const Row mentioned = builder_.user(user);
      auto& users = mentions_[number].users;
      // Two exports may both list a mention.
      if (mentions_[number].place.file != row.place().file) {
        mentions_[number].place = row.place();
        users.clear();
      }
      users.push_back(mentioned);
    });
  }

  void read_follows(const TableReader& table) {
    table.for_each([&](const TableRow& row) {
      const std::string_view followee = row.id("followee");
      const Row follower = builder_.user(row.id("follower"));
      builder_.follow(follower, builder_.user(followee));
    });
  }

  void write() {
    const auto add_mentions = [&](corpus::Post& post) {
      const Row number = mentions_.empty() ? kNoRow : mentioning_.find(post.id);
      if (number == kNoRow) return;
      post.mentions = mentions_[number].users;
      mentions_[number].found = true;
    };
    if (tables_.has_threads()) {
      threads_.write(add_mentions);
    } else {
      Profiles& profiles = threads_.profiles();
      for (Row number = 0; number < profiles.size(); ++number) {
        if (builder_.users().find(profiles.id(number)) != kNoRow) profiles.row(number, builder_);
      }
      posts_.write(stories_, [&](int64_t, corpus::Post& post, std::string_view&) { add_mentions(post); });
    }
    for (Row number = 0; number < mentioning_.size(); ++number) {
      const auto& [mentioned, place, found] = mentions_[number];
      if (found) continue;
      // A post that was left out, since its story is absent, takes its mentions with it.
      if (threads_.has(mentioning_[number])) {
        report_.skip_at("mentions in posts that were left out", place, std::ssize(mentioned));
      } else {
        skip_unknown(place, "mentions in unknown posts", "post", mentioning_[number], "the posts",
                     std::ssize(mentioned));
      }
    }
  }

  const TableSet& tables_;
  Builder& builder_;
  ReadReport& report_;
  // With a stories table.
  base::Interner story_ids_;
  std::vector<corpus::Story> stories_;
  Prefixes story_prefixes_;
  PostBuffer posts_;
  /// Without one. Its profiles serve both cases.
  ThreadGrouper threads_;
  base::Interner mentioning_;
  std::vector<Mentions> mentions_;
};

}  // namespace

void read_tables(const std::vector<File>& files, Builder& builder) {
  TableSet tables(builder);
  try {
    tables.open(files);
    if (tables.main().empty()) return;
    builder.columns().require_all_used();
    TablesImporter(tables, builder).read();
  } catch (const InputError& error) {
    if (tables.advice().empty()) throw;
    throw InputError("{}\n{}", error.what(), tables.advice());
  }
  if (!tables.advice().empty()) builder.report().note("files from a platform, as plain tables", tables.advice());
}

}  // namespace hearsay::sources
