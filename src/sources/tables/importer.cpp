#include <algorithm>
#include <map>

#include "base/format.h"
#include "base/schema.h"
#include "base/text.h"
#include "sources/formats.h"
#include "sources/tables/post_buffer.h"

namespace hearsay::sources {
namespace {

Layout users_layout() {
  Layout layout{"users", {"id"}};
  corpus::for_each_column<corpus::User>([&](std::string_view name, auto) {
    if (name != "id") layout.optional.push_back(name);
  });
  return layout;
}

const Layout kStories{
    "stories", {"id", "text"}, {"label", "author", "time", "event", "publisher", "tags", "rating", "split"}};
const Layout kPosts{"posts", {"story", "kind"}, {"id", "user", "time", "text", "parent", "likes"}};
/// A posts table with no stories table beside it. The posts without a parent are then the stories.
const Layout kThreads{
    "posts",
    {"id", "text", "parent"},
    {"story", "kind", "user", "time", "likes", "label", "event", "publisher", "tags", "rating", "split"}};
const Layout kUsers = users_layout();
const Layout kFollows{"follows", {"follower", "followee"}};
const Layout kMentions{"mentions", {"post", "user"}};
const Layout kLabels{"labels", {"id", "label"}, {"event", "split"}};

DateStyle date_style(const std::string& name) {
  if (name.empty()) return DateStyle::kUnknown;
  try {
    return static_cast<DateStyle>(1 +
                                  base::Schema::choose(name, {io::kDateStyleNames.begin(), io::kDateStyleNames.end()}));
  } catch (const InputError& error) {
    throw InputError("--dates: {}", error.what());
  }
}

class TablesImporter {
 public:
  explicit TablesImporter(Builder& builder)
      : builder_(builder),
        options_(builder.options()),
        map_(options_.prediction ? ColumnMap(options_.map, options_.prediction->remembered_map)
                                 : ColumnMap(options_.map)),
        dates_(date_style(options_.dates)),
        posts_(builder) {}

  void read(const std::vector<File>& files) {
    auto named = find_tables(files);
    const auto open = [&](const File* file, const Layout& layout) {
      return file == nullptr ? std::nullopt
                             : std::optional(TableReader(*file, layout, map_, builder_.report(), dates_));
    };
    const auto stories = open(named["stories"], kStories);
    const auto posts = open(named["posts"], stories ? kPosts : kThreads);
    if (!stories && !posts) return;
    const auto users = open(named["users"], kUsers);
    const auto follows = open(named["follows"], kFollows);
    const auto mentions = open(named["mentions"], kMentions);
    const File labels_file(options_.labels);
    const auto labels = open(options_.labels.empty() ? nullptr : &labels_file, kLabels);
    map_.require_all_used();

    if (users) read_users(*users);
    const Row profiles = builder_.users().size();
    if (stories) stories->for_each([&](const TableRow& row) { add_story(row); });
    if (stories && posts) read_posts(*posts, *stories);
    if (!stories) read_threads(*posts);
    if (labels) read_labels(*labels);
    if (options_.prediction && options_.prediction->other_columns != nullptr)
      copy_other_columns(stories ? *stories : *posts, *options_.prediction->other_columns);
    if (mentions) read_mentions(*mentions);
    if (follows) read_follows(*follows);
    if (users && builder_.users().size() > profiles) {
      builder_.report().note("users that the users table lacks", builder_.users()[profiles],
                             builder_.users().size() - profiles);
    }
    posts_.write(stories_, [&](corpus::Post& post) {
      const Row number = mentions ? mentioning_.find(post.id) : kNoRow;
      if (number == kNoRow) return;
      post.mentions = mentions_[number].users;
      mentions_[number].found = true;
    });
    for (Row number = 0; number < mentioning_.size(); ++number) {
      const auto& [mentioned, place, found] = mentions_[number];
      if (!found)
        skip_unknown(place, "mentions in unknown posts", "post", mentioning_[number], "the posts",
                     std::ssize(mentioned));
    }
  }

 private:
  struct Mentions {
    std::vector<Row> users;
    Place place;
    bool found = false;
  };

  /// Finds the file of each table. If there is only one table, its file may have any name.
  std::map<std::string, const File*> find_tables(const std::vector<File>& files) {
    std::map<std::string, const File*> named{
        {"stories", {}}, {"posts", {}}, {"users", {}}, {"follows", {}}, {"mentions", {}}};
    for (const File& file : files) {
      if (io::is_archive(file) && named.contains(base::lower(file.name().substr(0, file.name().find('.'))))) {
        std::ranges::move(io::unpack(file, builder_.report()), std::back_inserter(unpacked_));
      } else {
        unpacked_.push_back(file);
      }
    }
    std::vector<const File*> others;
    for (const File& file : unpacked_) {
      std::error_code absent;
      if (files.size() > 1 && std::filesystem::equivalent(file.path(), options_.labels, absent)) continue;
      const auto slot = named.find(base::lower(file.stem()));
      if (slot != named.end() && TableReader::is_table(file)) {
        claim(slot->second, file);
      } else if (TableReader::is_table(file) || slot != named.end() || files.size() == 1) {
        others.push_back(&file);
      }
    }
    if (others.size() == 1 && named["stories"] == nullptr && named["posts"] == nullptr) {
      ColumnMap trial = map_;
      ReadReport unread;
      const bool has_parents =
          TableReader(*others[0], {"posts", {"id", "text"}, {"parent"}}, trial, unread).has("parent");
      named[has_parents ? "posts" : "stories"] = others[0];
      others.clear();
    }
    for (const File* file : others) {
      builder_.report().skip("files that are not a stories, posts, users, follows or mentions table", file->path());
    }
    return named;
  }

  void skip_unknown(const Place& place, const char* what, const char* thing, std::string_view id,
                    std::string_view table, int64_t count = 1) {
    if (!options_.skip_unknown)
      place.refuse("{} {} is not in {}; --skip-unknown leaves out such rows", thing, in_quotes(id), table);
    builder_.report().skip(what, place.text(), count);
  }

  void read_users(const TableReader& table) {
    table.for_each([&](const TableRow& row) {
      corpus::User user;
      corpus::for_each_column<corpus::User>([&]<class T>(std::string_view name, T corpus::User::* member) {
        if constexpr (std::is_same_v<T, std::string>) {
          user.*member = name == "id" ? row.id(name) : row.optional_text(name);
        } else if constexpr (std::is_same_v<T, int8_t>) {
          user.*member = row.flag(name);
        } else {
          user.*member = name == "created" ? row.time(name) : row.count(name);
        }
      });
      if (builder_.users().find(user.id) != kNoRow)
        row.place().refuse("user {} is on an earlier line too", in_quotes(user.id));
      builder_.profile(user);
    });
  }

  Row add_story(const TableRow& row) {
    const std::string_view id = row.id("id");
    const auto [index, is_new] = story_ids_.insert(id);
    if (!is_new) row.place().refuse("story {} is on an earlier line too", in_quotes(id));
    stories_.push_back({.id = std::string(id),
                        .text = std::string(row.text("text")),
                        .label = row.name("label"),
                        .author = builder_.user(row.reference("author")),
                        .time = row.time("time"),
                        .event = row.optional_name("event"),
                        .publisher = row.optional_name("publisher"),
                        .tags = row.list("tags"),
                        .rating = row.real("rating"),
                        .split = row.part("split")});
    if (stories_.back().text.empty()) builder_.report().note("stories with no text", row.place().text());
    return index;
  }

  /// Scrapers often save a post twice. Two different posts with one id are a mistake.
  bool is_repeat(const TableRow& row, std::string_view key) {
    const auto [number, is_new] = post_keys_.insert(key);
    if (is_new) {
      fingerprints_.push_back(row.fingerprint());
    } else if (fingerprints_[number] != row.fingerprint()) {
      row.place().refuse("post {} differs from an earlier line with that id", in_quotes(row.id("id")));
    } else {
      builder_.report().skip("repeated posts", row.place().text());
    }
    return !is_new;
  }

  void read_posts(const TableReader& table, const TableReader& stories) {
    table.for_each([&](const TableRow& row) {
      const std::string_view story_id = row.id("story");
      const Row story = story_ids_.find(story_id);
      if (story == kNoRow)
        return skip_unknown(row.place(), "posts on unknown stories", "story", story_id, stories.file().name());
      const auto kind = row.kind("kind");
      if (!kind) row.place().refuse("kind is empty; write share, repost or reply");
      const std::string_view id = row.reference("id");
      if (!id.empty() && is_repeat(row, base::format("{}/{}", story, id))) return;
      posts_.add(row, story, *kind, row.reference("parent"));
    });
  }

  /// The id of this post's parent, or nothing if the post is a story.
  std::string_view parent_of(const TableRow& row) const {
    const std::string_view id = row.id("id");
    const auto is_other_post = [&](std::string_view other) { return other != id && post_keys_.find(other) != kNoRow; };
    const std::string_view parent = row.reference("parent");
    if (is_other_post(parent)) return parent;
    // If the parent was deleted, a `story` column can still attach the post to the thread's first post.
    if (is_other_post(row.reference("story"))) return row.reference("story");
    return parent == id || parent == "0" || parent == "-1" ? "" : parent;
  }

  void read_threads(const TableReader& table) {
    std::vector<int64_t> lines;
    table.for_each([&](const TableRow& row) {
      if (!is_repeat(row, row.id("id"))) lines.push_back(row.place().line);
    });
    std::vector<Row> parents(lines.size(), kNoRow);
    // Each post's story once it is known, or kNoRow if its ancestors lead to none.
    std::vector<std::optional<Row>> stories(lines.size());
    table.for_each([&](const TableRow& row) {
      const Row post = post_keys_.find(row.id("id"));
      if (post < posts_.size()) return;
      const std::string_view parent = parent_of(row);
      if (parent.empty()) {
        stories[post] = add_story(row);
        return posts_.add(row, kNoRow, Kind::kShare, "", true);
      }
      parents[post] = post_keys_.find(parent);
      if (parents[post] == kNoRow) {
        skip_unknown(row.place(), "posts on unknown stories", "parent", parent, table.file().name());
        stories[post] = kNoRow;
      }
      const Kind by_text = base::trim(row.optional_text("text")).empty() ? Kind::kRepost : Kind::kReply;
      posts_.add(row, kNoRow, row.kind("kind").value_or(by_text), parent);
    });

    for (Row post = 0; post < posts_.size(); ++post) {
      const Place place{&table.file(), lines[post]};
      Row top = post;
      for (size_t steps = 0; !stories[top]; top = parents[top]) {
        if (++steps > lines.size()) place.refuse("the parents of post {} form a loop", in_quotes(post_keys_[post]));
      }
      for (Row at = post; !stories[at]; at = parents[at]) stories[at] = stories[top];
      if (stories[post] == kNoRow && parents[post] != kNoRow)
        builder_.report().skip("posts on unknown stories", place.text());
      posts_.set_story(post, *stories[post]);
    }
  }

  void read_labels(const TableReader& table) {
    std::map<Row, std::string> given;
    table.for_each([&](const TableRow& row) {
      const Row index = story_ids_.find(row.id("id"));
      if (index == kNoRow) return builder_.report().skip("labels of unknown stories", row.place().text());
      corpus::Story& story = stories_[index];
      const std::string label = base::is_missing_mark(row.name("label")) ? "" : row.name("label");
      std::string& earlier = given[index];
      if (!label.empty()) {
        if (!earlier.empty() && corpus::label_key(earlier) != corpus::label_key(label))
          row.place().refuse("story {} has another label on an earlier line", in_quotes(story.id));
        story.label = earlier = label;
      }
      if (const std::string event = row.optional_name("event"); !event.empty()) story.event = event;
      if (const Part part = row.part("split"); part != Part::kNone) story.split = part;
    });
    if (given.empty() && !stories_.empty()) {
      throw InputError("{}: names none of the stories, whose ids look like {}", table.file().path(),
                       in_quotes(stories_[0].id));
    }
  }

  void copy_other_columns(const TableReader& table, OtherColumns& others) const {
    const TableReader whole = table.with_every_column();
    const auto columns = whole.columns_besides({"id", "text"});
    for (const auto& [name, index] : columns) others.names.push_back(name);
    whole.for_each([&](const TableRow& row) {
      const std::string id(row.id("id"));
      if (story_ids_.find(id) == kNoRow || others.rows.contains(id)) return;
      for (const auto& [name, index] : columns) others.rows[id].push_back(row.cell(index));
    });
  }

  void read_mentions(const TableReader& table) {
    table.for_each([&](const TableRow& row) {
      const auto [number, is_new] = mentioning_.insert(row.id("post"));
      if (is_new) mentions_.push_back({.place = row.place()});
      mentions_[number].users.push_back(builder_.user(row.id("user")));
    });
  }

  void read_follows(const TableReader& table) {
    table.for_each([&](const TableRow& row) {
      const Row follower = builder_.user(row.id("follower"));
      builder_.follow(follower, builder_.user(row.id("followee")));
    });
  }

  Builder& builder_;
  const ImportOptions& options_;
  ColumnMap map_;
  DateStyle dates_;
  std::vector<File> unpacked_;
  base::Interner story_ids_;
  std::vector<corpus::Story> stories_;
  PostBuffer posts_;
  base::Interner post_keys_;
  std::vector<uint64_t> fingerprints_;
  base::Interner mentioning_;
  std::vector<Mentions> mentions_;
};

}  // namespace

void read_tables(const std::vector<File>& files, Builder& builder) { TablesImporter(builder).read(files); }

}  // namespace hearsay::sources
