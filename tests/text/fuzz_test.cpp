#include "support/fuzz.h"

#include <unicode/ustring.h>

#include <cmath>

#include "text/tokeniser.h"
#include "text/word_vectors.h"

namespace hearsay::text {
namespace {

bool is_utf8(const std::string& text) {
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, text.data(), static_cast<int32_t>(text.size()), &status);
  return status != U_INVALID_CHAR_FOUND;
}

TEST(Fuzz, Tokeniser) {
  fuzz(2000,
       {"RT @some_one: it’s #FakeNews &amp; &#8220;more&#x201D; 3.5% https://example.org/a?b=1, www.example.org",
        "//@小明:这是谣言吗？#辟谣# ＡＢＣ http://example.org/1【转】",
        "👩‍👩‍👧 🇫🇷 1️⃣ ข่าวลือ إشاعة İß"},
       [](const std::string& text) {
         auto tokens = tokenise(text);
         for (const std::string& token : tokens) EXPECT_TRUE(!token.empty() && is_utf8(token)) << token;
         EXPECT_TRUE(is_utf8(plain(text)) || !is_utf8(text));
         tokens.resize(std::min<size_t>(tokens.size(), 3));
         EXPECT_EQ(tokenise(text, 3), tokens);
       });
}

TEST(Fuzz, WordVectors) {
  const Scratch scratch;
  const Vocabulary vocabulary({"fake", "谣言", "."});
  const auto reader_of = [&](const char* name) {
    return [&, name](const std::string& text) {
      const WordVectors found = read_word_vectors(overwrite(scratch / name, text), vocabulary);
      EXPECT_EQ(found.values.size(), found.words.size() * found.width);
      for (const float value : found.values) EXPECT_TRUE(std::isfinite(value));
    };
  };
  fuzz(200, {"other 9 9\nFake 0.5 -1e-1\n. . . 1 1\n谣言 2 3\n", "2 3\r\nfake 1 2 3 \r\n. 4 5 6 \r\n"},
       reader_of("vectors.txt"));
  fuzz(200, {"3 2\nother AAA?BBB?\nfake CCC?DDD?\n谣言 EEE?FFF?\n"}, reader_of("vectors.bin"));
}

}  // namespace
}  // namespace hearsay::text
