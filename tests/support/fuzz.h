#pragma once

#include <algorithm>
#include <fstream>
#include <functional>
#include <string>
#include <vector>

#include "base/random.h"
#include "base/system.h"
#include "support/support.h"

namespace hearsay {

/// Damages samples in the ways that break parsers, the same ways in every run.
class Mutator {
 public:
  explicit Mutator(std::vector<std::string> samples) : samples_(std::move(samples)) {}

  std::string next() {
    std::string text = any_of(samples_);
    for (size_t changes = 1 + below(3); changes > 0; --changes) change(text);
    return text;
  }

 private:
  size_t below(size_t count) { return random_.below(static_cast<uint32_t>(count)); }
  const std::string& any_of(const std::vector<std::string>& texts) { return texts[below(texts.size())]; }

  void change(std::string& text) {
    // clang-format off
    static const std::vector<std::string> kNumbers{
        "", "0", "-1", "0.5", "1e308", "-1e308", "1e-320", "nan", "inf", "null", "2147483648", "4294967296",
        "9223372036854775807", "-9223372036854775808", "99999999999999999999", "1e18", "32768", "99999999999"};
    static const std::vector<std::string> kMarks{
        "\n", "\r", "\t", " ", "\"", "'", "\\", ",", ";", ":", ".", "-", "=", "#", "@", "&", "*a", "&a ", "[", "]",
        "{", "}", "[]", "{}", "\\ud83d", "&#x110000;", "\xEF\xBB\xBF", "\u00A0", "\u200D", "月", "\xF0\x9F", "\xFF",
        std::string(1, '\0')};
    // clang-format on
    const size_t at = below(text.size() + 1);
    const size_t length = 1 + below(size_t{1} << below(6));
    const std::string& other = any_of(samples_);
    const size_t digit = std::min(text.find_first_of("0123456789", at), text.size());
    switch (below(8)) {
      case 0:
        text.erase(at, length);
        break;
      case 1:
        text.resize(at);
        break;
      case 2:
        text.replace(at, 1, 1, static_cast<char>(below(256)));
        break;
      case 3:
        text.replace(at, below(2), any_of(kMarks));
        break;
      case 4:
        text.replace(at, below(2) * length, other.substr(below(other.size()), length));
        break;
      case 5:
        for (size_t copies = size_t{1} << below(9); copies > 0; --copies) text.insert(at, text.substr(at, length));
        break;
      default:
        text.replace(digit, text.find_first_not_of("0123456789.", digit) - digit, any_of(kNumbers));
    }
  }

  std::vector<std::string> samples_;
  base::Random random_;
};

/// The samples must be accepted. Whatever is made of them may also be refused, but only with an InputError.
/// HEARSAY_FUZZ multiplies the rounds.
inline void fuzz(int64_t rounds, const std::vector<std::string>& samples,
                 const std::function<void(const std::string&)>& parse) {
  for (const std::string& sample : samples) ASSERT_NO_THROW(parse(sample)) << sample;
  Mutator mutator(samples);
  rounds *= std::max<int64_t>(1, base::environment_number("HEARSAY_FUZZ"));
  while (rounds-- > 0 && !testing::Test::HasFailure()) {
    const std::string text = mutator.next();
    try {
      parse(text);
    } catch (const InputError&) {
      continue;
    } catch (const std::exception& error) {
      ADD_FAILURE() << error.what();
    }
    ASSERT_FALSE(testing::Test::HasFailure()) << "on " << testing::PrintToString(text);
  }
}

/// Unlike base::write_file it does not wait for the disk.
inline base::Path overwrite(const base::Path& path, const std::string& contents) {
  std::ofstream(path, std::ios::binary) << contents;
  return path;
}

}  // namespace hearsay
