#include "text/word_vectors.h"

#include <archive.h>
#include <archive_entry.h>

#include <cmath>
#include <map>

#include "base/format.h"
#include "support/support.h"

namespace hearsay::text {
namespace {

using Vectors = std::map<std::string, std::vector<float>>;

const std::string kGlove = "other 9 9\nfake 0.5 -1e-1\n谣言 2 3\n";
const Vectors kExpected{{"fake", {0.5F, -0.1F}}, {"谣言", {2, 3}}};

std::string binary_entry(const std::string& word, const std::vector<float>& values) {
  return word + " " + std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
}

std::string binary(const std::string& separator = "\n") {
  std::string bytes = "3 2\n" + binary_entry("other", {9, 9}) + separator;
  for (const auto& [word, values] : kExpected) bytes += binary_entry(word, values) + separator;
  return bytes;
}

std::string packed(const std::vector<std::string>& texts, int format, int filter) {
  std::string bytes(1 << 16, 0);
  size_t used = 0;
  archive* writer = archive_write_new();
  archive_write_set_format(writer, format);
  archive_write_add_filter(writer, filter);
  archive_write_set_bytes_in_last_block(writer, 1);
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &used);
  for (size_t i = 0; i < texts.size(); ++i) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, base::format("{}.txt", i).c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, std::ssize(texts[i]));
    archive_write_header(writer, entry);
    archive_write_data(writer, texts[i].data(), texts[i].size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return bytes.substr(0, used);
}

std::string compressed(const std::string& text, int filter = ARCHIVE_FILTER_GZIP) {
  return packed({text}, ARCHIVE_FORMAT_RAW, filter);
}

Vectors read(const std::string& name, const std::string& contents) {
  const Scratch scratch;
  const Vocabulary vocabulary({"absent", "谣言", "fake", "."});
  const WordVectors found = read_word_vectors(scratch.write(name, contents), vocabulary);
  Vectors vectors;
  auto row = found.values.begin();
  for (const int64_t word : found.words) {
    vectors[vocabulary.words()[word]].assign(row, row + found.width);
    row += found.width;
  }
  return vectors;
}

auto reading(const std::string& name, const std::string& contents) {
  return [=] { read(name, contents); };
}

TEST(WordVectors, EveryFormatGivesTheSameVectors) {
  EXPECT_EQ(read("glove.txt", kGlove), kExpected);
  EXPECT_EQ(read("word2vec.vec", "3 2\n" + kGlove), kExpected);
  EXPECT_EQ(read("word2vec.bin", binary()), kExpected);
  EXPECT_EQ(read("word2vec.BIN", binary("")), kExpected);
  EXPECT_EQ(read("word2vec.bin.gz", compressed(binary())), kExpected);
  for (const int filter : {ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_BZIP2, ARCHIVE_FILTER_XZ}) {
    EXPECT_EQ(read("glove", compressed(kGlove, filter)), kExpected) << filter;
  }
}

TEST(WordVectors, AZipMustHoldJustOneFile) {
  EXPECT_EQ(read("glove.zip", packed({kGlove}, ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE)), kExpected);
  EXPECT_THAT(reading("glove.zip", packed({kGlove, kGlove}, ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE)),
              Refuses("glove.zip: holds several files; unpack the one that you want"));
}

TEST(WordVectors, TakesAByteOrderMarkCrlfTabsAndBlankLines) {
  EXPECT_EQ(read("v.txt",
                 "\xEF\xBB\xBF"
                 "fake\t0.5\t-0.1 \r\n\r\n谣言  2 3"),
            kExpected);
}

TEST(WordVectors, TheExactSpellingBeatsTheFirstThatFoldsToIt) {
  EXPECT_EQ(read("v.txt", "FAKE 1 1\nFake 2 2\n"), (Vectors{{"fake", {1, 1}}}));
  EXPECT_EQ(read("v.txt", "FAKE 1 1\nfake 2 2\nFake 3 3\nfake 4 4\n"), (Vectors{{"fake", {2, 2}}}));
}

TEST(WordVectors, SkipsEntriesOfSeveralWords) { EXPECT_EQ(read("v.txt", kGlove + ". . . 7 7\n"), kExpected); }

TEST(WordVectors, RefusesDamagedTextWithItsLine) {
  EXPECT_THAT(reading("v.txt", ""), Refuses("v.txt: is empty"));
  EXPECT_THAT(reading("v.txt", "word,x,y\n"), Refuses("v.txt:1: expected a word and its numbers"));
  EXPECT_THAT(reading("v.txt", "a 1 2\nfake 1\n"), Refuses("v.txt:2: \"fake\" has 1 numbers"));
  EXPECT_THAT(reading("v.txt", "a 1 2\nfake 1 2 3\n"), Refuses("v.txt:2: \"fake\" has 3 numbers"));
  EXPECT_THAT(reading("v.txt", "a 1 2\nunwanted 1"), Refuses("v.txt:2: \"unwanted\" has 1 numbers"));
  for (const std::string value : {"nan", "0,5", "1e300"}) {
    EXPECT_THAT(reading("v.txt", "a 1 2\nfake 1 " + value), Refuses("v.txt:2: \"" + value + "\" is not a finite"));
  }
  EXPECT_THAT(reading("v.txt", "4 2\n" + kGlove), Refuses("cut short"));
}

TEST(WordVectors, RefusesDamagedBinaryAndCompressedFiles) {
  EXPECT_THAT(reading("v.bin", kGlove), Refuses("begins with its number of words"));
  EXPECT_THAT(reading("v.bin", "1 2\n" + binary_entry("fake", {1, NAN})), Refuses("vector 1 is not finite"));
  EXPECT_THAT(reading("v.bin", "3 2\n" + kGlove + kGlove), Refuses("v.bin"));
  EXPECT_THAT(reading("v.vec", binary()), Refuses("v.vec"));
  for (const auto& [name, whole] : {std::pair{"v.bin", binary("")}, {"v.gz", compressed(kGlove)}}) {
    for (size_t size = 0; size < whole.size(); ++size) {
      EXPECT_THAT(reading(name, whole.substr(0, size)), Refuses(name)) << size << " of " << whole.size();
    }
  }
}

}  // namespace
}  // namespace hearsay::text
