#include <algorithm>
#include <cmath>

#include "base/format.h"
#include "sources/synth/invent.h"
#include "sources/synth/synth.h"

namespace hearsay::sources {
namespace {

using corpus::Row;

/// Draws Chinese characters. One in six comes from a small set that depends on the label.
std::string sentence(base::Random& random, uint32_t length, bool rumour) {
  constexpr uint32_t kFirstCharacter = 0x4E00;
  std::string text;
  for (; length > 0; --length) {
    const uint32_t code = kFirstCharacter + (random.below(6) == 0 ? 3000 + (rumour ? 20 : 0) + random.below(30)
                                                                  : invent::zipf(random, 3000));
    for (const uint32_t byte : {0xE0 | code >> 12, 0x80 | (code >> 6 & 63), 0x80 | (code & 63)}) {
      text += static_cast<char>(byte);
    }
  }
  return text;
}

/// The first users are regulars, who spread two stories or more. Each of the others appears in one.
class Weibo {
 public:
  explicit Weibo(const SynthOptions& options)
      : random_(options.seed, base::Purpose::kSynth),
        stories_(std::max<int64_t>(std::llround(4664 * options.scale), 4)),
        posts_(stories_ * 3'805'656 / 4664),
        users_(stories_ * 2'746'818 / 4664),
        regulars_(users_ * 13 / 100) {}

  void write(corpus::Writer& writer) {
    for (Row row = 0; row < users_; ++row) {
      base::Random random = random_.keyed(0).keyed(row);
      writer.add(row < regulars_ ? invent::user(random, row, 0) : corpus::User{.id = base::format("u{}", row)});
    }
    const auto reposts = invent::sizes(random_.keyed(1), stories_, posts_ - stories_, 1.55, 240);
    for (int64_t number = 0; number < stories_; ++number) writer.add(thread(number, reposts[number]));
  }

 private:
  /// Counters give one post to each one-time user and two to each regular, so that the totals are exact.
  Row next_user(base::Random& random, const std::vector<corpus::Post>& earlier, bool rumour) {
    const int64_t one_time_users = users_ - regulars_;
    if (invent::is_among(drawn_++, one_time_users, posts_)) return regulars_ + one_time_users_drawn_++;
    if (invent::is_among(drawn_ - one_time_users_drawn_ - 1, 2 * regulars_, posts_ - one_time_users)) {
      // A prime stride visits every regular in a scattered order.
      constexpr int64_t kStride = 2'147'483'647;
      return regulars_drawn_++ % regulars_ * kStride % regulars_;
    }
    if (!earlier.empty() && random.below(2) == 0) return earlier[random.below(earlier.size())].user;
    // Regulars with odd rows mostly spread rumours.
    const bool odd = random.below(5) == 0 ? !rumour : rumour;
    return 2 * invent::popular(random, regulars_ / 2) + (odd ? 1 : 0);
  }

  corpus::Thread thread(int64_t number, int64_t reposts) {
    base::Random random = random_.keyed(2).keyed(number);
    const bool rumour = invent::is_among(number, 2313, 4664);
    corpus::Thread thread{.story = {.id = base::format("w{:016x}", random.next()),
                                    .text = sentence(random, 30 + random.below(110), rumour),
                                    .label = rumour ? "rumor" : "non-rumor",
                                    .author = next_user(random, {}, rumour),
                                    .time = invent::story_time(random),
                                    .split = invent::part(number / 2)}};
    auto& [story, posts] = thread;
    posts.push_back({.user = story.author, .time = story.time});
    for (; reposts > 0; --reposts) {
      posts.push_back({.user = next_user(random, posts, rumour),
                       .kind = corpus::Kind::kRepost,
                       .time = story.time + std::llround(invent::log_normal(random, 200, 2) * invent::kMinute),
                       .text = sentence(random, random.below(2) * (2 + random.below(14)), rumour)});
    }
    return thread;
  }

  base::Random random_;
  int64_t stories_;
  int64_t posts_;
  int64_t users_;
  int64_t regulars_;
  int64_t drawn_ = 0;
  int64_t one_time_users_drawn_ = 0;
  int64_t regulars_drawn_ = 0;
};

}  // namespace

void synth_weibo(const SynthOptions& options, corpus::Writer& writer) { Weibo(options).write(writer); }

}  // namespace hearsay::sources
