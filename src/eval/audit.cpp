#include "eval/audit.h"

#include <nlohmann/json.hpp>
#include <set>

#include "base/format.h"

namespace hearsay::eval {
namespace {

std::string listed(const Audit::Tally& tally) {
  std::vector<std::string> items;
  for (const auto& [name, count] : tally) items.push_back(base::format("{} {}", name, count));
  return items.empty() ? "none" : base::join(items, ", ");
}

}  // namespace

Audit audit(const corpus::Corpus& corpus) {
  Audit result{.counts = corpus.counts()};
  std::set<std::string> events;
  std::vector<corpus::Story> stories;
  std::array<int64_t, corpus::kKindNames.size()> kinds{};
  corpus.scan(0, result.counts.stories, corpus::Detail::kAll, [&](corpus::Row, std::vector<corpus::Thread>& threads) {
    for (corpus::Thread& thread : threads) {
      auto& [story, posts] = thread;
      story.time = thread.origin();
      ++(story.label.empty() ? result.unlabelled : result.labels[story.label]);
      if (story.split != corpus::Part::kNone) {
        ++result.splits[std::string(corpus::kPartNames[static_cast<size_t>(story.split)])];
      }
      if (!story.event.empty()) events.insert(story.event);
      for (const corpus::Post& post : posts) {
        ++kinds[static_cast<size_t>(post.kind)];
        result.untimed_posts += post.time == corpus::kNoTime ? 1 : 0;
      }
      stories.push_back(std::move(story));
    }
  });
  result.events = std::ssize(events);
  for (size_t i = 0; i < kinds.size(); ++i) result.kinds[std::string(corpus::kKindNames[i])] = kinds[i];
  // Reading the rest verifies its checksums, so a corpus that inspect accepts is whole.
  constexpr corpus::Row kBlock = 1 << 13;
  for (corpus::Row begin = 0; begin < result.counts.users; begin += kBlock) {
    const corpus::Row end = std::min(begin + kBlock, result.counts.users);
    corpus.users(begin, end);
    corpus.followees(begin, end);
    corpus.followers(begin, end);
  }
  result.warnings = find_warnings(std::move(stories));
  return result;
}

std::string Audit::text() const {
  std::string lines;
  const auto line = [&](const char* name, const auto& value) { lines += base::format("{:<12}{}\n", name, value); };
  line("stories", counts.stories);
  line("labels", listed(labels));
  line("unlabelled", unlabelled);
  line("split", listed(splits));
  line("events", events);
  line("posts", base::format("{} ({}; {} with no time)", counts.posts, listed(kinds), untimed_posts));
  line("users", counts.users);
  line("follows", counts.follows);
  line("mentions", counts.mentions);
  for (const Warning& warning : warnings) lines += base::format("warning: {}\n", warning.message);
  return lines;
}

std::string Audit::json() const {
  nlohmann::ordered_json object{{"stories", counts.stories},
                                {"posts", counts.posts},
                                {"users", counts.users},
                                {"follows", counts.follows},
                                {"mentions", counts.mentions},
                                {"labels", labels},
                                {"unlabelled", unlabelled},
                                {"splits", splits},
                                {"events", events},
                                {"kinds", kinds},
                                {"untimed_posts", untimed_posts},
                                {"warnings", nlohmann::ordered_json::array()}};
  for (const auto& [kind, message] : warnings) object["warnings"].push_back({{"kind", kind}, {"message", message}});
  return object.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
}

}  // namespace hearsay::eval
