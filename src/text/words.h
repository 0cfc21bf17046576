#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hearsay::text {

/// The words among a text's first 1,000 tokens, without punctuation, links or mentions.
std::vector<std::string> words_of(std::string_view text);

/// A hash that is equal for texts with the same words in the same order. It is 0 for a text with no words.
uint64_t fingerprint(std::span<const std::string> words);

/// Whether a folded token is an article, pronoun, preposition, auxiliary or the like, in English or Chinese.
bool is_function_word(std::string_view token);

}  // namespace hearsay::text
