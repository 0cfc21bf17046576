#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/random.h"
#include "corpus/schema.h"

/// Made-up words, people and times, for the generators.
namespace hearsay::sources::invent {

constexpr corpus::Time kMinute = 60'000;
constexpr corpus::Time kDay = 24 * 60 * kMinute;
/// 2020-01-01. Stories appear in the year that follows, whatever their label.
constexpr corpus::Time kStart = 1'577'836'800'000;

double normal(base::Random& random);
double log_normal(base::Random& random, double median, double sigma);
/// In [0, n), with the probability of k roughly proportional to 1 / (k + 1).
uint32_t zipf(base::Random& random, uint32_t n);
/// In [0, n), with the probability of k roughly proportional to 1 / sqrt(k + 1): a few hubs, and a long tail.
corpus::Row popular(base::Random& random, corpus::Row n);
/// Draws `count` log-normal sizes, each capped at `most` times the median, and scales them to add up to `total`.
std::vector<int64_t> sizes(base::Random random, int64_t count, int64_t total, double sigma, double most);
/// Selects `chosen` of `total` items at even intervals, and returns whether item `number` is selected.
bool is_among(int64_t number, int64_t chosen, int64_t total);

/// A pronounceable word, different for each number.
std::string word(uint32_t number);
corpus::Time story_time(base::Random& random);
/// `standing` scales the account's age and followers by exp(standing), so 0 gives an ordinary account.
corpus::User user(base::Random& random, corpus::Row row, double standing);
/// 70% train, 10% validation and 20% test, evenly over consecutive numbers.
corpus::Part part(int64_t number);

}  // namespace hearsay::sources::invent
