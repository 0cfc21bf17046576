#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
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

/// The words among a text's first 1,000 tokens, without punctuation, links or mentions.
std::vector<std::string> words_of(std::string_view text);

/// A hash that is equal for texts with the same words in the same order. It is 0 for a text with no words.
uint64_t fingerprint(std::span<const std::string> words);

/// Whether a folded token is an article, pronoun, preposition, auxiliary or the like, in English or Chinese.
bool is_function_word(std::string_view token);

}  // namespace hearsay::text
