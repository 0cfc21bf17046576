#pragma once

#include <string_view>

namespace hearsay::text {

/// Whether a folded token is an article, pronoun, preposition, auxiliary or the like, in English or Chinese.
bool is_function_word(std::string_view token);

}  // namespace hearsay::text
