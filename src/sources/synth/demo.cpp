#include <algorithm>
#include <array>
#include <cmath>

#include "base/format.h"
#include "sources/synth/invent.h"
#include "sources/synth/synth.h"

namespace hearsay::sources {
namespace {

using corpus::Kind;
using corpus::Row;

constexpr int kClasses = 4;
constexpr std::array<const char*, kClasses> kLabels{"false", "non-rumor", "true", "unverified"};
using Cues = std::array<std::array<const char*, 4>, kClasses>;
constexpr Cues kTextCues{{{"shocking", "secret", "miracle", "banned"},
                          {"weather", "schedule", "recipe", "concert"},
                          {"official", "statement", "police", "announced"},
                          {"reportedly", "allegedly", "rumoured", "claims"}}};
constexpr Cues kReplyCues{{{"fake", "hoax", "debunked", "nonsense"},
                           {"lovely", "thanks", "congratulations", "enjoy"},
                           {"confirmed", "correct", "witnessed", "accurate"},
                           {"source", "unclear", "evidence", "doubtful"}}};

enum Signal { kText, kReplies, kSpreaders };
constexpr std::array<const char*, 3> kSignals{"text", "replies", "spreaders"};

constexpr int64_t kCells = kClasses * kSignals.size();
constexpr int64_t kEventSize = 3;
constexpr uint32_t kFillerWords = 60;

/// The users form one community for each class, followed by a crowd that spreads stories of any class.
class Demo {
 public:
  explicit Demo(const SynthOptions& options)
      : random_(options.seed, base::Purpose::kSynth),
        stories_(std::max<int64_t>(std::llround(600 * options.scale), kCells)),
        community_(static_cast<uint32_t>(std::max(30 * options.scale, 8.0))),
        crowd_(8 * community_) {}

  void write(corpus::Writer& writer) const {
    for (Row row = 0; row < kClasses * community_ + crowd_; ++row) {
      base::Random random = random_.keyed(0).keyed(row);
      const int group = static_cast<int>(std::min<Row>(row / community_, kClasses));
      writer.add(invent::user(random, row, group == kClasses ? 0 : 1.2 * (group - 1.5)));
      for (int i = 0; i < 5; ++i) {
        const Row followee = group == kClasses ? crowd_member(random) : community_member(random, group);
        if (followee != row) writer.follow(row, followee);
      }
    }
    for (int64_t number = 0; number < stories_; ++number) writer.add(thread(number));
  }

 private:
  Row community_member(base::Random& random, int label) const {
    return Row{label} * community_ + random.below(community_);
  }
  Row crowd_member(base::Random& random) const { return Row{kClasses} * community_ + random.below(crowd_); }

  static std::string sentence(base::Random& random, uint32_t fillers, const Cues& cues, int label, int cue_count) {
    std::vector<std::string> words(fillers + random.below(fillers));
    for (std::string& word : words) word = invent::word(79 * random.below(kFillerWords));
    for (int i = 0; i < cue_count; ++i) words.emplace_back(cues[label][random.below(cues[label].size())]);
    random.shuffle(words);
    return base::join(words, " ");
  }

  corpus::Thread thread(int64_t number) const {
    base::Random random = random_.keyed(1).keyed(number);
    // Every pair of label and signal is equally common, in each part of the split too.
    const int64_t round = number / kCells;
    const auto label = static_cast<int>(number % kClasses);
    const auto signal = static_cast<Signal>(number % kCells / kClasses);
    const int64_t event = round / kEventSize * kCells + number % kCells;
    base::Random event_random = random_.keyed(2).keyed(event);
    // In one round of fifty a story lacks its text, replies or spreaders, unless those carry its label.
    const auto lacks = [&](Signal thing, int64_t when) { return signal != thing && round % 50 == when; };
    const auto spreader = [&] { return signal == kSpreaders ? community_member(random, label) : crowd_member(random); };

    corpus::Thread thread;
    corpus::Story& story = thread.story;
    story = {.id = base::format("s{:016x}", random.next()),
             .text = sentence(random, 6, kTextCues, label, signal == kText ? 4 : 0),
             .label = kLabels[label],
             .time = invent::story_time(event_random) + random.below(24 * 60) * invent::kMinute,
             .event = base::format("e{}", event),
             .publisher = base::format("outlet-{}", random.below(12)),
             .tags = {kSignals[signal]},
             .split = invent::part(round)};
    if (lacks(kText, 1)) story.text.clear();
    if (lacks(kText, 3)) story.text.resize(story.text.find(' '));

    const auto post = [&](Kind kind, Row user, double minutes) -> corpus::Post& {
      return thread.posts.emplace_back(corpus::Post{.id = base::format("{}-{}", story.id, thread.posts.size()),
                                                    .user = user,
                                                    .kind = kind,
                                                    .time = story.time + std::llround(minutes * invent::kMinute),
                                                    .likes = invent::zipf(random, 50)});
    };
    const bool has_users = !lacks(kSpreaders, 5);
    if (has_users) {
      story.author = spreader();
      post(Kind::kShare, story.author, 0).text = story.text;
      for (uint32_t left = 8 + random.below(10); left > 0; --left) {
        const Row user = spreader();
        post(Kind::kRepost, user, invent::log_normal(random, 10, 1.8));
      }
    }
    for (uint32_t left = lacks(kReplies, 6) ? 0 : 3 + random.below(5); left > 0; --left) {
      const Row user = has_users ? spreader() : corpus::kNoRow;
      corpus::Post& reply = post(Kind::kReply, user, invent::log_normal(random, 30, 1.5));
      reply.text = sentence(random, 3, kReplyCues, label, signal == kReplies ? 2 : 0);
      if (has_users && random.below(3) == 0) reply.mentions = {story.author};
    }
    return thread;
  }

  base::Random random_;
  int64_t stories_;
  uint32_t community_;
  uint32_t crowd_;
};

}  // namespace

void synth_demo(const SynthOptions& options, corpus::Writer& writer) { Demo(options).write(writer); }

}  // namespace hearsay::sources
