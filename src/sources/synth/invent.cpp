#include "sources/synth/invent.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/format.h"

namespace hearsay::sources::invent {
namespace {

/// Random::uniform has too few bits to reach each of millions of users.
double fraction(base::Random& random) { return static_cast<double>(random.next() >> 11) * 0x1p-53; }

}  // namespace

double normal(base::Random& random) {
  const double radius = std::sqrt(-2 * std::log(1.0 - random.uniform()));
  return radius * std::cos(2 * std::numbers::pi * random.uniform());
}

double log_normal(base::Random& random, double median, double sigma) {
  return median * std::exp(sigma * normal(random));
}

uint32_t zipf(base::Random& random, uint32_t n) {
  return std::min(static_cast<uint32_t>(std::pow(n + 1.0, fraction(random))) - 1, n - 1);
}

corpus::Row popular(base::Random& random, corpus::Row n) {
  const double drawn = fraction(random);
  return static_cast<corpus::Row>(drawn * drawn * static_cast<double>(n));
}

std::vector<int64_t> sizes(base::Random random, int64_t count, int64_t total, double sigma, double most) {
  std::vector<double> ends(count);
  double sum = 0;
  for (double& end : ends) end = sum += std::min(log_normal(random, 1, sigma), most);
  std::vector<int64_t> result;
  int64_t assigned = 0;
  for (const double end : ends) assigned += result.emplace_back(std::llround(end / sum * total) - assigned);
  return result;
}

bool is_among(int64_t number, int64_t chosen, int64_t total) {
  return static_cast<__int128_t>(number) * chosen % total + chosen >= total;
}

std::string word(uint32_t number) {
  constexpr std::string_view kConsonants = "bdfgklmnprstvz";
  constexpr std::string_view kVowels = "aeiou";
  std::string letters;
  for (; number > 0 || letters.size() < 4; number /= kConsonants.size() * kVowels.size()) {
    letters += kConsonants[number % kConsonants.size()];
    letters += kVowels[number / kConsonants.size() % kVowels.size()];
  }
  return letters;
}

corpus::Time story_time(base::Random& random) { return kStart + random.below(365 * 24 * 60) * kMinute; }

corpus::User user(base::Random& random, corpus::Row row, double standing) {
  const auto count = [&](double median, double sigma) { return std::llround(log_normal(random, median, sigma)); };
  const auto flag = [&](double chance) { return static_cast<int8_t>(random.uniform() < chance); };
  const double weight = std::exp(standing);
  return {.id = base::format("u{}", row),
          .handle = word(static_cast<uint32_t>(row)),
          .name = base::format("User {}", row),
          .description = flag(0.7) != 0 ? word(random.below(4000)) : "",
          .created = kStart - std::min(count(700 * weight, 0.5), 5000LL) * kDay,
          .is_protected = flag(0.01),
          .verified = flag(0.05 * weight),
          .geo_enabled = flag(0.4),
          .default_profile = flag(0.3),
          .default_image = flag(0.05),
          .followers = count(300 * weight, 1.0),
          .friends = count(300, 0.9),
          .listed = count(4 * weight, 1.0),
          .favourites = count(500, 1.5),
          .statuses = count(3000, 1.3),
          .max_posts_a_day = 1 + count(8, 0.8)};
}

corpus::Part part(int64_t number) {
  if (number % 5 == 2) return corpus::Part::kTest;
  return number % 10 == 4 ? corpus::Part::kValidation : corpus::Part::kTrain;
}

}  // namespace hearsay::sources::invent
