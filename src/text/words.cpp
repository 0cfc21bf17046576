#include "text/words.h"

#include "base/files.h"
#include "base/random.h"
#include "text/tokeniser.h"

namespace hearsay::text {

std::vector<std::string> words_of(std::string_view text) {
  constexpr size_t kMaxTokens = 1000;
  std::vector<std::string> tokens = tokenise(text, kMaxTokens);
  std::erase_if(tokens, [](const std::string& token) { return !is_word(token); });
  return tokens;
}

uint64_t fingerprint(std::span<const std::string> words) {
  uint64_t sum = 0;
  for (const std::string& word : words) sum = base::mix(sum + base::hash(word));
  return sum;
}

}  // namespace hearsay::text
