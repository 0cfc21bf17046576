#include "sources/thread_grouper.h"

#include "base/text.h"

namespace hearsay::sources {
namespace {

/// A spreadsheet may write a column of numeric ids as 1,234,567.
std::string without_digit_groups(std::string_view id) {
  std::string digits(id);
  if (id.find_first_not_of("0123456789,. '\u00A0\u202F") != std::string_view::npos) return digits;
  std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
  // A mark comes before each group of three digits, so 1.2 is no such number.
  const bool is_grouped = digits.size() > 3 && id.size() - id.find_last_not_of("0123456789") == 4;
  return is_grouped ? digits : std::string(id);
}

}  // namespace

Row ThreadGrouper::name(std::string_view id) {
  if (id.empty()) return kNoRow;
  const auto [number, is_new] = names_.insert(id);
  if (is_new) post_of_name_.push_back(kNoRow);
  return number;
}

Row ThreadGrouper::post_named(Row name) const {
  if (name == kNoRow) return kNoRow;
  if (post_of_name_[name] != kNoRow) return post_of_name_[name];
  const std::string respelled = without_digit_groups(without_reddit_prefix(names_[name]));
  const Row other = respelled.size() < names_[name].size() ? names_.find(respelled) : kNoRow;
  return other == kNoRow ? kNoRow : post_of_name_[other];
}

bool ThreadGrouper::add(LoosePost post) {
  const Row id = name(post.id);
  const bool is_new = post_of_name_[id] == kNoRow;
  if (!post.address.empty()) {
    const auto [address, is_new_address] = addresses_.insert(post.address);
    if (is_new_address) post_of_address_.push_back(is_new ? posts_.size() : post_of_name_[id]);
    if (Links* first = is_new_address ? nullptr : &links_[post_of_address_[address]]; first && first->id != id) {
      // This is another server's copy. Its replies on that server then find the first copy.
      post_of_name_[id] = post_of_address_[address];
      return !std::exchange(first->is_included, first->is_included && post.is_included) && !post.is_included;
    }
  }
  if (is_new) post_of_name_[id] = posts_.size();
  const Row index = post_of_name_[id];
  Links& links = is_new ? links_.emplace_back() : links_[index];
  const bool is_repeat = !is_new && !links.is_included && !post.is_included;
  if (!is_new && std::pair(!post.is_included, post.fetched) < std::pair(!links.is_included, links.fetched)) {
    return is_repeat;
  }
  if (post.story && links.story) keep_annotations(*links.story, *post.story);
  links = {.id = id,
           .parent = name(post.parent),
           .root = name(post.root),
           .story = std::move(post.story),
           .fetched = post.fetched,
           .place = post.place,
           .is_included = post.is_included};
  for (const std::string& user : post.mentions) {
    if (!user.empty()) links.mentions.push_back(static_cast<int32_t>(profiles_.number(user)));
  }
  posts_.set(index, {post.id, post.parent, post.text, profiles_.number(post.user), post.kind, post.time, post.likes});
  return is_repeat;
}

void ThreadGrouper::skip_orphan(const Place& place) {
  builder_.report().skip_at("replies and reposts whose story is absent", place);
}

std::vector<Row> ThreadGrouper::find_parents() {
  std::vector<Row> parents(links_.size(), kNoRow);
  // A table's `story` column may hold keys that are no post's id.
  std::unordered_map<Row, Row> source_of_key;
  for (Row post = 0; const Links& links : links_) {
    Row& parent = parents[post];
    for (const Row above : {post_named(links.parent), post_named(links.root)}) {
      if (parent == kNoRow && above != post) parent = above;
    }
    if (parent == kNoRow && links.story) {
      parent = post;
      if (links.root != kNoRow && links.root != links.id) source_of_key.emplace(links.root, post);
    }
    ++post;
  }
  for (Row post = 0; post < std::ssize(parents); ++post) {
    if (parents[post] != kNoRow) continue;
    Links& links = links_[post];
    if (const auto source = source_of_key.find(links.root); source != source_of_key.end()) {
      parents[post] = source->second;
    } else if (builder_.labels().names(names_[links.id])) {
      builder_.report().note("labelled replies whose story is absent, as stories", links.place.text());
      links.story = std::make_unique<corpus::Story>();
      parents[post] = post;
    }
  }
  return parents;
}

std::vector<Row> ThreadGrouper::find_sources(const std::vector<Row>& parents) {
  constexpr Row kUnseen = -2;
  constexpr Row kOnPath = -3;
  std::vector<Row> sources(parents.size(), kUnseen);
  std::vector<Row> path;
  for (Row post = 0; post < std::ssize(parents); ++post) {
    Row at = post;
    for (; at != kNoRow && sources[at] == kUnseen; at = parents[at]) {
      sources[at] = parents[at] == at ? at : kOnPath;
      path.push_back(at);
    }
    Row source = at == kNoRow ? kNoRow : sources[at];
    if (source == kOnPath) {
      io::attempt(builder_.on_damage(builder_.report(), "rows"), [&] {
        links_[post].place.refuse("the parents of post {} form a loop", in_quotes(names_[links_[post].id]));
      });
      source = kNoRow;
    }
    for (; !path.empty(); path.pop_back()) {
      // An ancestor may lead nowhere although this post names its story.
      const Row root = source == kNoRow ? post_named(links_[path.back()].root) : kNoRow;
      if (root != kNoRow && parents[root] == root) source = root;
      sources[path.back()] = source;
    }
  }
  return sources;
}

std::vector<corpus::Story> ThreadGrouper::assign_stories(const std::vector<Row>& sources) {
  std::vector<bool> is_wanted(sources.size());
  for (Row post = 0; post < std::ssize(sources); ++post) {
    if (sources[post] == kNoRow) continue;
    if (!links_[post].is_included || builder_.labels().names(names_[links_[post].id])) is_wanted[sources[post]] = true;
  }
  std::vector<corpus::Story> stories;
  std::vector<Row> story_of_source(sources.size(), kNoRow);
  for (Row post = 0; post < std::ssize(sources); ++post) {
    if (!is_wanted[post]) continue;
    story_of_source[post] = std::ssize(stories);
    stories.push_back(std::move(*std::exchange(links_[post].story, nullptr)));
    stories.back().id = names_[links_[post].id];
  }
  for (Row post = 0; post < std::ssize(sources); ++post) {
    const Row story = sources[post] == kNoRow ? kNoRow : story_of_source[sources[post]];
    posts_.set_story(post, story, sources[post] == post);
    if (story != kNoRow) continue;
    if (links_[post].is_included) {
      builder_.report().skip_at("posts that came only inside another, and are in no story's thread",
                                links_[post].place);
    } else {
      skip_orphan(links_[post].place);
    }
  }
  return stories;
}

Row ThreadGrouper::mentioned(Row number) {
  const std::string_view id = profiles_.id(number);
  if (!id.starts_with('@')) return number;
  if (!by_handle_) {
    by_handle_.emplace();
    for (Row user = 0; user < profiles_.size(); ++user) {
      if (const corpus::User* profile = profiles_.profile(user))
        by_handle_->emplace(base::lower(profile->handle), user);
    }
  }
  const auto found = by_handle_->find(base::lower(id.substr(1)));
  if (found != by_handle_->end()) return found->second;
  builder_.report().skip("mentions of a handle whose id is not known", id);
  return kNoRow;
}

void ThreadGrouper::write(const std::function<void(corpus::Post&)>& complete) {
  std::vector<corpus::Story> stories = assign_stories(find_sources(find_parents()));
  posts_.write(stories, [&](int64_t index, corpus::Post& post, std::string_view& parent) {
    if (const Row above = post_named(links_[index].parent); above != kNoRow) parent = names_[links_[above].id];
    post.user = profiles_.row(post.user, builder_);
    for (const Row number : links_[index].mentions) {
      if (const Row user = mentioned(number); user != kNoRow) post.mentions.push_back(profiles_.row(user, builder_));
    }
    if (complete) complete(post);
  });
}

}  // namespace hearsay::sources
