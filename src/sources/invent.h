#pragma once

#include <cstdint>
#include <string>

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
/// In [0, n), with the chance of k near 1 / (k + 1).
uint32_t zipf(base::Random& random, uint32_t n);

/// A pronounceable word, different for each number.
std::string word(uint32_t number);
corpus::Time story_time(base::Random& random);
/// `standing` shifts the account's age and following: 0 is ordinary, and 1 about three times that.
corpus::User user(base::Random& random, corpus::Row row, double standing);
/// 70% train, 10% validation and 20% test, evenly over consecutive numbers.
corpus::Part part(int64_t number);

}  // namespace hearsay::sources::invent
