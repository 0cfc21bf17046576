#include "text/tokeniser.h"

#include "base/format.h"
#include "base/random.h"
#include "base/text.h"
#include "support/support.h"
#include "text/vocabulary.h"

namespace hearsay::text {
namespace {

using testing::ElementsAre;

std::string spaced(std::string_view text) { return base::join(tokenise(text), " "); }

TEST(Tokeniser, FoldsEnglishAndKeepsItsMarks) {
  EXPECT_EQ(spaced("BREAKING: It’s not\ttrue?!\n 3.5m, 1,000"), "breaking : it's not true ? ! 3.5m , 1,000");
  EXPECT_EQ(spaced("ＦＡＫＥ Straße cafe\u0301"), "fake strasse café");
  EXPECT_EQ(spaced("wow😂😂 👍🏽"), "wow 😂 😂 👍🏽");
  EXPECT_THAT(tokenise(" \r\n\u00a0\u200b"), testing::IsEmpty());
}

TEST(Tokeniser, FindsChineseWords) {
  EXPECT_EQ(spaced("今天北京发生地震，是谣言吗？"), "今天 北京 发生 地震 , 是 谣言 吗 ?");
  EXPECT_EQ(spaced("苹果iPhone手机"), "苹果 iphone 手机");
}

TEST(Tokeniser, ALinkIsOneToken) {
  EXPECT_EQ(spaced("see HTTPS://example.org/a?b=1&amp;c=2#d and www.example.org or URL"),
            "see <url> and <url> or <url>");
  EXPECT_EQ(spaced("视频http://example.org/x1谣言"), "视频 <url> 谣言");
  EXPECT_EQ(spaced("fake.http://example.org/a newshttps://example.org/b"), "fake . <url> news <url>");
  EXPECT_EQ(spaced("awww. cute"), "awww . cute");
}

TEST(Tokeniser, AMentionStaysWhole) {
  EXPECT_EQ(spaced("RT @BBC_News24: no .@bob's"), "rt @bbc_news24 : no . @bob 's");
  EXPECT_EQ(spaced("//@人民日报:谣言"), "/ / @人民日报 : 谣言");
  EXPECT_EQ(spaced("meet @ noon"), "meet @ noon");
}

TEST(Tokeniser, AHashtagIsItsSignAndItsWords) {
  EXPECT_EQ(spaced("#Ferguson #MH17"), "# ferguson # mh17");
  EXPECT_EQ(spaced("#北京地震#"), "# 北京 地震 #");
}

TEST(Tokeniser, DecodesEntitiesAndLeavesOtherAmpersands) {
  EXPECT_EQ(spaced("a &amp; b &lt;3 &quot;it&#39;s&quot;&nbsp;&#x1F602;"), "a & b < 3 \" it's \" 😂");
  EXPECT_EQ(spaced("at&t; &; &#; &#0; &"), "at & t ; & ; & # ; & # 0 ; &");
}

TEST(Tokeniser, StopsAtTheLimit) { EXPECT_THAT(tokenise("  one two, three", 3), ElementsAre("one", "two", ",")); }

// Ranks exchange their counts as text, split at white space.
TEST(Tokeniser, NoTokenIsEmptyOrHoldsWhiteSpaceWhateverTheBytes) {
  const std::vector<std::string> pieces{" ",  "\n", "a",      "1",      ".",    "@",    "&#", ";",       "www.",
                                        "谣", "¨",  "\u200d", "\u0301", "\xff", "\xe4", "😂", "http://", {'\0'}};
  base::Random random(0, base::Purpose::kSynth);
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text;
    for (int i = 0; i < 8; ++i) text += pieces[random.below(pieces.size())];
    for (const std::string& token : tokenise(text)) ASSERT_THAT(base::words(token), ElementsAre(token)) << text;
  }
}

TEST(Tokeniser, PlainTextHidesLinks) {
  EXPECT_EQ(plain("Q&amp;A: HTTPS://t.co/Ab1 见http://t.cn/x图"), "q&a: url 见url图");
}

TEST(Tokeniser, TellsScriptsWithoutSpaces) {
  EXPECT_TRUE(is_unspaced("是真的吗 http://t.cn/zWabc"));
  EXPECT_TRUE(is_unspaced("ข่าวลือ"));
  EXPECT_FALSE(is_unspaced("no idea who said it ¯\\_(ツ)_/¯"));
  EXPECT_FALSE(is_unspaced("😂 слухи \xff"));
}

TEST(Vocabulary, KeepsCommonWordsCommonestFirst) {
  const auto vocabulary = Vocabulary::agree({{"b", 2}, {"rare", 1}, {"the", 9}, {"a", 2}}, 2, dist::Group());
  EXPECT_THAT(vocabulary.words(), ElementsAre("the", "a", "b"));
  EXPECT_THAT(vocabulary.encode({"b", "rare", "the"}), ElementsAre(2, 0));
}

}  // namespace
}  // namespace hearsay::text
