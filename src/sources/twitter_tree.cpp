#include <algorithm>
#include <map>

#include "base/format.h"
#include "base/text.h"
#include "sources/formats.h"
#include "sources/social.h"

namespace hearsay::sources {
namespace {

struct Node {
  std::string user;
  std::string tweet;
  double minutes = 0;
  Row parent = kNoRow;
  bool is_child = false;
};

/// Reposts reuse the id of the tweet that they repeat, so only the whole triple tells nodes apart.
class Tree {
 public:
  Tree(const File& file, ReadReport& report) {
    io::for_each_line(file, [&](std::string_view line, const Place& place) {
      const size_t arrow = line.find("->");
      if (arrow == std::string_view::npos) refuse(place);
      const Row parent = node(line.substr(0, arrow), place);
      const Row child = node(line.substr(arrow + 2), place);
      if (child == kNoRow) refuse(place);
      if (parent == kNoRow && root_ == kNoRow) root_ = child;
      const auto skip = [&](const char* what) { report.skip(what, file.path()); };
      if (parent == child) return skip("self loops");
      if (nodes_[child].is_child) return skip(nodes_[child].parent == parent ? "repeated lines" : "second parents");
      nodes_[child].is_child = true;
      nodes_[child].parent = parent;
    });
    if (root_ == kNoRow) Place{&file, 1}.refuse("the tree has no ROOT line");
  }

  void add_to(Cascade& cascade, const File& file) const {
    const corpus::Time start = tweet_time(cascade.story.id);
    const Row source = find_source(cascade.story.id);
    if (nodes_[root_].tweet != cascade.story.id) cascade.report.note("trees whose root is another tweet", file.path());
    if (std::ranges::any_of(nodes_, [](const Node& node) { return node.minutes < 0; })) {
      cascade.report.note("trees with posts from before the story", file.path());
    }
    const auto post_at = [&](Row row) {
      const Node& node = nodes_[row];
      const bool repeats =
          node.tweet == cascade.story.id || (node.parent != kNoRow && node.tweet == nodes_[node.parent].tweet);
      return corpus::Post{.id = std::string(keys_[row]),
                          .user = cascade.user(node.user),
                          .kind = repeats ? Kind::kRepost : Kind::kReply,
                          .time = minutes_after(start, node.minutes)};
    };
    cascade.add_source(post_at(source));
    for (Row row = 0; row < std::ssize(nodes_); ++row) {
      if (row != source) cascade.add(post_at(row), nodes_[row].parent == kNoRow ? "" : keys_[nodes_[row].parent], "");
    }
    cascade.link(file.path());
    cascade.story.time = start;
  }

 private:
  [[noreturn]] static void refuse(const Place& place) {
    place.refuse("expected ['user', 'tweet', 'minutes']->['user', 'tweet', 'minutes']");
  }

  /// Parses a node, adds it if it is new, and returns its row. Returns kNoRow for ROOT.
  Row node(std::string_view text, const Place& place) {
    const auto parts = base::split(text, '\'');
    if (parts.size() != 7 || base::trim(parts[6]) != "]") refuse(place);
    if (parts[1] == "ROOT") return kNoRow;
    const auto [row, is_new] = keys_.insert(base::format("{}/{}/{}", parts[3], parts[1], parts[5]));
    if (!is_new) return row;
    const auto minutes = base::parse_number<double>(parts[5]);
    if (!minutes || !(std::abs(*minutes) <= kLongestDelayMinutes)) {
      place.refuse("{} is not a delay in minutes", in_quotes(parts[5]));
    }
    nodes_.push_back({std::string(parts[1]), std::string(parts[3]), *minutes});
    return row;
  }

  /// Delays count from the story's own tweet, even where the root is an earlier one that the story answers.
  Row find_source(const std::string& story) const {
    if (nodes_[root_].tweet == story) return root_;
    const auto own =
        std::ranges::find_if(nodes_, [&](const Node& node) { return node.tweet == story && node.minutes == 0; });
    return own == nodes_.end() ? root_ : own - nodes_.begin();
  }

  base::Interner keys_;
  std::vector<Node> nodes_;
  Row root_ = kNoRow;
};

struct Entry {
  std::string label;
  std::string text;
  const File* tree = nullptr;
};

using Entries = std::map<std::string, Entry, std::less<>>;

void set_once(Entries& entries, std::string_view id, std::string Entry::* field, std::string_view value,
              const Place& place) {
  if (base::trim(id).empty()) place.refuse("the story has no id");
  std::string& known = entries[std::string(base::trim(id))].*field;
  if (!known.empty() && known != value) place.refuse("story {} differs from an earlier line", in_quotes(id));
  known = value;
}

}  // namespace

void read_twitter_tree(const std::vector<File>& files, Builder& builder) {
  const File* labels = only_file(files, "label.txt");
  const File* texts = only_file(files, "source_tweets.txt");
  if (texts == nullptr) return;
  Entries entries;
  io::for_each_line(*texts, [&](std::string_view line, const Place& place) {
    const size_t tab = line.find('\t');
    if (tab == std::string_view::npos) place.refuse("expected an id and a text, with a tab between them");
    set_once(entries, line.substr(0, tab), &Entry::text, line.substr(tab + 1), place);
  });
  const size_t with_text = entries.size();
  size_t trees = 0;
  for (const File& file : files) {
    if (file.name(1) != "tree" || file.extension() != ".txt") continue;
    claim(entries[std::string(file.stem())].tree, file);
    ++trees;
  }
  if (trees > 0 && entries.size() == with_text + trees) {
    Place{texts, 1}.refuse("none of its ids is the name of a file in tree/");
  }
  if (labels != nullptr) {
    io::for_each_line(*labels, [&](std::string_view line, const Place& place) {
      const size_t colon = line.rfind(':');
      if (colon == std::string_view::npos) place.refuse("expected label:id");
      const std::string_view id = base::trim(line.substr(colon + 1));
      if (!entries.contains(id)) return builder.report().skip("labels of unknown stories", place.text());
      set_once(entries, id, &Entry::label, base::trim(line.substr(0, colon)), place);
    });
  }

  builder.read_each(entries, "stories", [&](const std::string& id, const Entry& entry, Cascade& cascade) {
    cascade.story = {.id = id, .text = entry.text, .label = entry.label, .time = tweet_time(id)};
    if (entry.text.empty()) cascade.report.note("stories with no text", id);
    if (entry.tree == nullptr) return cascade.report.note("stories with no tree", id);
    builder.tolerate(cascade.report, [&] { Tree(*entry.tree, cascade.report).add_to(cascade, *entry.tree); });
  });
}

}  // namespace hearsay::sources
