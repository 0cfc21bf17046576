#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace hearsay::text {

constexpr std::string_view kUrlToken = "<url>";

/// Unicode's NFKC case folding, with one spelling of the apostrophe.
std::string fold(std::string_view text);

/// Decodes HTML entities, folds the text, and replaces each link with the word `url`.
std::string plain(std::string_view text);

/// Whether it is mainly in a script that is written without spaces, such as Chinese, Japanese or Thai.
bool is_unspaced(std::string_view text);

/// The first `limit` tokens of UTF-8 text in any script: folded words, punctuation marks and emoji. HTML entities are
/// decoded, a link becomes kUrlToken, `@name` stays whole, and a hashtag is `#` and its words. It is thread-safe.
std::vector<std::string> tokenise(std::string_view text, size_t limit = std::numeric_limits<size_t>::max());

/// False for punctuation, an emoji, a link or a mention.
bool is_word(std::string_view token);

}  // namespace hearsay::text
