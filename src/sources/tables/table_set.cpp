#include "sources/tables/table_set.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/text.h"
#include "io/stream.h"
#include "io/workbook/workbook.h"
#include "sources/formats.h"

namespace hearsay::sources {
namespace {

const std::vector<std::string_view> kProfileColumns = [] {
  std::vector<std::string_view> names;
  corpus::for_each_column<corpus::User>([&](std::string_view name, auto) {
    if (name != "id") names.push_back(name);
  });
  return names;
}();

const Layout kStories{"stories", {"text"}, {"id", "label", "time", "event", "publisher", "tags", "rating", "split"}};
const Layout kPosts{"posts", {"story"}, {"id", "kind", "time", "text", "parent", "likes"}};
const Layout kThreads{
    "posts",
    {"id", "text"},
    {"parent", "story", "kind", "time", "likes", "label", "event", "publisher", "tags", "rating", "split"}};
const Layout kUsers{"users", {"id"}, kProfileColumns};
const Layout kFollows{"follows", {"follower", "followee"}};
const Layout kMentions{"mentions", {"post", "user"}};

Layout with(Layout layout, const std::vector<std::string_view>& more) {
  layout.optional.append_range(more);
  return layout;
}

/// Matches `posts`, and `posts` with a number or a date after it.
std::optional<Role> role_named(std::string_view name) {
  const std::string word = base::lower(name.substr(0, name.find_last_not_of("0123456789-_. ") + 1));
  const auto* found = std::ranges::find(kRoleNames, word);
  return found == kRoleNames.end() ? std::nullopt : std::optional(static_cast<Role>(found - kRoleNames.begin()));
}

std::optional<Role> role_of(const File& file) {
  const std::string& given = file.options().table;
  // Spark and Dask write a table as a folder of parts, such as posts.parquet/part-00000.parquet.
  const bool is_part = file.name().starts_with("part-") || file.name().starts_with("part.");
  if (given.empty()) return role_named(is_part ? file.name(1).substr(0, file.name(1).find('.')) : file.stem());
  if (std::ranges::contains(kRoleNames, given)) return role_named(given);
  throw InputError("{}: table takes one of {}, not {}", file.path(), base::join(kRoleNames, ", "), in_quotes(given));
}

/// The folder in which the user sees the file. A compressed file is unpacked as if it were a folder.
std::string_view folder_of(const File& file) {
  return file.folder(io::is_compressed(File(std::string(file.folder()))) ? 2 : 1);
}

/// A workbook or a .json file that has the name of another table is taken for a copy of it, or for notes on it.
std::vector<File> without_twins(const std::vector<File>& files, ReadReport& report) {
  const auto is_second_choice = [](const File& file) { return io::is_workbook(file) || file.extension() == ".json"; };
  const auto name_of = [](const File& file) { return std::pair(folder_of(file), base::lower(file.stem())); };
  std::map<std::pair<std::string_view, std::string>, const File*> first_choices;
  for (const File& file : files) {
    if (!is_second_choice(file) && !file.options().is_alone) claim(first_choices[name_of(file)], file);
  }
  std::vector<File> kept;
  for (const File& file : files) {
    if (is_second_choice(file) && !file.options().is_alone && first_choices.contains(name_of(file))) {
      report.skip("files that have the name of another table", file.path());
    } else {
      kept.push_back(file);
    }
  }
  return kept;
}

/// Gives each file the part that its name shows, if all have names such as train.csv and Constraint_Val.csv.
void name_split(std::vector<File>& files) {
  std::vector<Part> parts;
  for (const File& file : files) {
    std::string name(file.stem());
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalpha(c) == 0; }, ' ');
    std::set<Part> named;
    for (const std::string_view word : base::words(name)) named.insert(part_named(word).value_or(Part::kNone));
    named.erase(Part::kNone);
    if (named.size() != 1 || std::ranges::contains(file.options().constants | std::views::keys, "split")) return;
    parts.push_back(*named.begin());
  }
  if (!std::ranges::contains(parts, Part::kTrain) || std::ranges::count(parts, Part::kTrain) == std::ssize(parts))
    return;
  for (auto&& [file, part] : std::views::zip(files, parts)) {
    auto options = std::make_shared<io::PathOptions>(file.options());
    options->default_split = corpus::kPartNames[static_cast<size_t>(part)];
    file.set_options(options);
  }
}

std::string_view platform_of(const TableReader& table) {
  const auto has = [&](auto... names) { return (std::ranges::contains(table.header(), names) && ...); };
  if (has("data", "meta") || has("data", "includes") || has("referenced_tweets") ||
      has("referenced_tweets.retweeted.id") || has("id_str", "in_reply_to_status_id")) {
    return "x";
  }
  if (!table.is_json()) return "";
  if (has("thread") || has("feed") || has("uri", "record") || has("posts", "cursor")) return "bluesky";
  if (has("link_id", "parent_id") || has("selftext", "created_utc")) return "reddit";
  if (has("in_reply_to_id", "account") || has("ancestors", "descendants")) return "mastodon";
  return has("source", "comment") ? "ragcl" : "";
}

}  // namespace

bool has_profiles(const TableReader& table) {
  return std::ranges::any_of(kProfileColumns, [&](std::string_view column) { return table.has(column); });
}

std::vector<File> TableSet::unpack_tables(const std::vector<File>& files) {
  std::vector<File> found;
  for (const File& file : files) {
    const bool is_packed_table = io::is_compressed(file)
                                     ? TableReader::is_table(File(std::string(file.stem())))
                                     : role_named(file.name().substr(0, file.name().find('.'))).has_value();
    for (const File& member :
         io::is_archive(file) && is_packed_table ? io::unpack(file, builder_.report()) : std::vector{file}) {
      if (TableReader::is_table(member) || member.options().is_alone) {
        found.push_back(member);
      } else {
        builder_.report().skip("files that are not tables", member.path());
      }
    }
  }
  return without_twins(found, builder_.report());
}

TableReader* TableSet::load(const File& file, bool may_be_headerless) {
  TableOptions options = table_options(builder_);
  if (may_be_headerless && !builder_.options().columns.empty()) {
    options.columns = base::split(builder_.options().columns, ',') | std::ranges::to<std::vector<std::string>>();
  }
  TableReader& table = readers_.emplace_back(file, std::move(options));
  table.try_layout({"posts", {"text"}, {"id", "parent", "story"}}, builder_.columns());
  if (const std::string_view platform = platform_of(table); advice_.empty() && !platform.empty()) {
    advice_ = base::format("{} looks like the format {}; name that in place of tables, to read its threads and users",
                           file.path(), platform);
  }
  return &table;
}

void TableSet::assign_by_columns(const std::vector<File>& files) {
  std::vector<TableReader*> found;
  found.reserve(files.size());
  for (const File& file : files) found.push_back(load(file, true));
  // A folder of CSV files may also hold a meta.json, or a workbook of notes.
  const auto has_texts = [&](TableReader* table) {
    const bool in_posts = table->has("text") || table->has("story");
    const bool is_posts = table->has("parent") || table->has("story");
    if (!is_posts) table->try_layout(kStories, builder_.columns());
    return in_posts || table->has("text");
  };
  std::set<std::string> extensions;
  for (TableReader* table : found) {
    if (has_texts(table)) extensions.insert(table->file().extension());
  }
  std::erase_if(found, [&](const TableReader* table) {
    const File& file = table->file();
    const bool is_other = !extensions.empty() && !extensions.contains(file.extension()) && !file.options().is_alone;
    if (is_other) builder_.report().skip("tables of another kind, which have no column of texts", file.path());
    return is_other;
  });

  const auto any_has = [&](std::string_view column) {
    return std::ranges::any_of(found, [&](const TableReader* table) { return table->has(column); });
  };
  const auto is_plain = [](const TableReader* table) { return !table->has("parent") && !table->has("story"); };
  const bool has_both_kinds = any_has("story") && std::ranges::any_of(found, is_plain);
  const bool has_parents = any_has("parent");
  for (TableReader* table : found) {
    const bool is_posts = has_both_kinds ? !is_plain(table) : has_parents;
    tables(is_posts ? Role::kPosts : Role::kStories).push_back(table);
  }
}

void TableSet::open(const std::vector<File>& files) {
  std::array<std::vector<File>, kRoleNames.size()> named;
  std::vector<File> others;
  for (const File& file : unpack_tables(files)) {
    const auto role = role_of(file);
    (role ? named[static_cast<size_t>(*role)] : others).push_back(file);
  }
  const bool has_stories = !named[0].empty();
  const bool has_main = has_stories || !named[1].empty();
  for (size_t role = 0; role < named.size(); ++role) {
    for (const File& file : named[role]) by_role_[role].push_back(load(file, role == (has_stories ? 0 : 1)));
  }
  if (!has_main) {
    name_split(others);
    assign_by_columns(others);
  }
  for (const File& file : has_main ? others : std::vector<File>()) {
    if (file.options().is_alone) {
      throw InputError("{0}: its name does not say which table it is; write {0}:table=posts, or another of {1}",
                       file.path(), base::join(kRoleNames, ", "));
    }
    builder_.report().skip("files that are not a stories, posts, users, follows or mentions table", file.path());
  }
  // Posts that answer nothing are stories, whatever the file's name.
  const auto links = [](const TableReader* table) { return table->has("parent") || table->has("story"); };
  if (has_threads() && std::ranges::none_of(tables(Role::kPosts), links)) {
    std::swap(tables(Role::kStories), tables(Role::kPosts));
  }
  for (size_t role = 0; role < by_role_.size(); ++role) {
    for (TableReader* table : by_role_[role]) bind(*table, static_cast<Role>(role));
  }
}

void TableSet::bind(TableReader& table, Role role) {
  ColumnMap& map = builder_.columns();
  if (role > Role::kPosts) {
    return table.bind(role == Role::kUsers     ? kUsers
                      : role == Role::kFollows ? kFollows
                                               : kMentions,
                      map, builder_.report());
  }
  Layout layout = role == Role::kStories ? kStories : has_threads() ? kThreads : kPosts;
  const auto has_parents = [](const TableReader* posts) { return posts->has("parent"); };
  const bool needs_parents = has_threads() && std::ranges::none_of(tables(Role::kPosts), has_parents);
  // Posts, and the table of labels, refer to the stories by their ids.
  const bool needs_ids =
      role == Role::kStories && (!tables(Role::kPosts).empty() || !builder_.options().labels.empty());
  if (needs_parents || needs_ids) {
    layout.required.emplace_back(needs_ids ? "id" : "parent");
    std::erase(layout.optional, layout.required.back());
  }

  // A story has an author and a post has a user, but either name will do.
  const auto [usual, other] = role == Role::kStories ? std::pair("author", "user") : std::pair("user", "author");
  table.try_layout(with(with(layout, {usual, other}), kProfileColumns), map);
  const bool takes_other = !table.has(usual) && table.has(other);
  layout.optional.emplace_back(takes_other ? other : usual);
  // By themselves, these more likely describe the post than its author.
  const auto shows_profile = [&](std::string_view column) {
    const bool is_vague = column == "name" || column == "description" || column == "created";
    return table.has(column) && (!is_vague || table.is_renamed(column));
  };
  const bool has_user = table.has(usual) || table.has(other);
  if (has_user && std::ranges::any_of(kProfileColumns, shows_profile)) layout = with(layout, kProfileColumns);
  table.bind(layout, map, builder_.report());
}

const TableReader* TableSet::stories_of(const TableReader& posts) const {
  const auto key = [](const TableReader* table) {
    const std::string_view stem = table->file().stem();
    return std::pair(folder_of(table->file()), stem.substr(stem.find_last_not_of("0123456789-_. ") + 1));
  };
  const auto& stories = (*this)[Role::kStories];
  const auto found = std::ranges::find(stories, key(&posts), key);
  return std::ranges::count(stories, key(&posts), key) == 1 ? *found : nullptr;
}

}  // namespace hearsay::sources
