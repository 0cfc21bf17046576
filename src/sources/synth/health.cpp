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

constexpr int64_t kArticles = 1690;
constexpr int64_t kFakes = 472;
constexpr std::array<int64_t, 3> kPostsOfKind{384'073, 120'709, 27'601};
constexpr int64_t kUsers = 60'000;
constexpr double kMeanFollowees = 500;

/// Draws from [0, count). With probability `strength`, the result is odd for fake news and even for real news.
Row leaning(base::Random& random, Row count, bool fake, float strength) {
  const bool odd = random.uniform() < strength ? fake : random.below(2) == 0;
  return 2 * invent::popular(random, count / 2) + (odd ? 1 : 0);
}

std::string sentence(base::Random& random, uint32_t length, bool fake) {
  std::string text;
  for (; length > 0; --length) text += invent::word(leaning(random, 8000, fake, 0.1F)) + (length > 1 ? " " : "");
  return text;
}

/// Steps through the user rows with growing strides, so that followees are distinct and the first users become hubs.
void add_followees(base::Random& random, Row follower, Row users, corpus::Writer& writer) {
  const double mean = std::min(kMeanFollowees, static_cast<double>(users) / 20);
  const double count = std::min(invent::log_normal(random, mean * std::exp(-0.5), 1), static_cast<double>(users) / 4);
  Row followee = -1;
  for (int step = 0; step + 0.5 < count; ++step) {
    const double place = (step + random.uniform()) / std::round(count);
    followee = std::max(followee + 1, static_cast<Row>(place * place * static_cast<double>(users)));
    if (followee % 2 != follower % 2 && random.below(2) == 0) ++followee;
    if (followee != follower && followee < users) writer.follow(follower, followee);
  }
}

corpus::Story article(base::Random& random, int64_t number, bool fake) {
  corpus::Story story{.id = base::format("h{:016x}", random.next()),
                      .text = sentence(random, 200 + random.below(400), fake),
                      .label = fake ? "fake" : "real",
                      .publisher = base::format("outlet-{}", leaning(random, 80, fake, 0.5F)),
                      .rating = static_cast<float>((fake ? 0 : 3) + random.below(3)),
                      .split = invent::part(number)};
  for (uint32_t left = random.below(5); left > 0; --left) story.tags.push_back(invent::word(invent::zipf(random, 300)));
  return story;
}

}  // namespace

void synth_health(const SynthOptions& options, corpus::Writer& writer) {
  const base::Random root(options.seed, base::Purpose::kSynth);
  const int64_t stories = std::max<int64_t>(std::llround(kArticles * options.scale), 4);
  const Row users = stories * kUsers / kArticles;
  for (Row row = 0; row < users; ++row) {
    base::Random random = root.keyed(0).keyed(row);
    writer.add(invent::user(random, row, row % 2 == 0 ? 0.4 : -0.4));
    add_followees(random, row, users, writer);
  }

  // One stream for all three kinds, so that a story that is often shared is often reposted too.
  std::array<std::vector<int64_t>, 3> sizes;
  for (size_t kind = 0; kind < sizes.size(); ++kind) {
    sizes[kind] = invent::sizes(root.keyed(1), stories, stories * kPostsOfKind[kind] / kArticles, 1.2, 60);
  }
  for (int64_t number = 0; number < stories; ++number) {
    base::Random random = root.keyed(2).keyed(number);
    const bool fake = invent::is_among(number, kFakes, kArticles);
    corpus::Thread thread{.story = article(random, number, fake)};
    const corpus::Time start = invent::story_time(random);
    // As in FakeHealth, many articles have no date.
    if (random.below(3) > 0) thread.story.time = start;
    for (const Kind kind : {Kind::kShare, Kind::kRepost, Kind::kReply}) {
      const double median_minutes = kind == Kind::kShare ? 240 : 480;
      for (int64_t left = sizes[static_cast<size_t>(kind)][number]; left > 0; --left) {
        thread.posts.push_back(
            {.user = leaning(random, users, fake, 0.15F),
             .kind = kind,
             .time = start + std::llround(invent::log_normal(random, median_minutes, 1.8) * invent::kMinute),
             .text = sentence(random, 6 + random.below(16), fake),
             .likes = invent::zipf(random, 20)});
      }
    }
    writer.add(std::move(thread));
  }
}

}  // namespace hearsay::sources
