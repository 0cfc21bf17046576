#include <fstream>

#include "base/format.h"
#include "sources/imported.h"

namespace hearsay::sources {
namespace {

class Weibo : public Imported {
 protected:
  void SetUp() override {
    write("Weibo/1.json", R"([
      {"mid": "10", "uid": 5, "t": 1364300000, "text": "消息", "parent": null, "verified": true, "user_created_at": 1300000000},
      {"mid": "12", "uid": 7, "t": 1364300120, "text": "假的", "parent": "11"},
      {"mid": "11", "uid": 6, "t": 1364300060, "text": "转发微博。", "parent": "10"},
      {"mid": "13", "uid": 6, "t": 1364300180, "text": "", "parent": "404"},
      {"mid": "14", "uid": 8, "t": 1364300240, "text": "", "parent": "14"}])");
    write("Weibo/2.json",
          "\xEF\xBB\xBF"
          R"([{"mid": "2", "uid": 5, "t": 1364300000, "text": "另一条"}])");
    write("Weibo.txt", "eid:1\tlabel:1\t10 11 12\neid:3\tlabel:0\t3\n");
  }
};

TEST_F(Weibo, CopesWithTheOdditiesOfTheFullSet) {
  const std::string checksum = import({.format = "weibo"});
  EXPECT_THAT(labels(), ElementsAre("rumor", ""));
  EXPECT_EQ(std::tuple(threads[0].story.id, threads[0].story.text, threads[0].story.time),
            std::tuple("1", "消息", 1364300000000));
  EXPECT_THAT(posts(0), ElementsAre("share 5 0 - 消息", "repost 6 60 -", "repost 7 120 6 假的", "repost 6 180 -",
                                    "repost 8 240 -"));
  EXPECT_EQ(std::tuple(counts.users, users[0].verified, users[0].created), std::tuple(4, 1, 1300000000000));
  for (const char* line :
       {"labels that have no file: 1", "stories with no label: 1", "parent is absent, as answers to the story: 1"}) {
    EXPECT_THAT(report, HasSubstr(line));
  }
  std::filesystem::remove(scratch / "in/Weibo.txt");
  for (const char* labels : {"1 1\r\n", "id,Label\n1,1\n", "\"EID:1\";\"LABEL:1\"\n"}) {
    write("weibo_id_label.txt", labels);
    EXPECT_EQ(import({.format = "weibo"}), checksum) << labels;
  }
}

TEST_F(Weibo, DamagedFilesAreNamedOrSkipped) {
  for (const auto& [contents, message] : std::vector<std::pair<std::string, std::string>>{
           {"[\n{\"mid\": \"3\",\n\"text\": \"cu", "3.json:3: the JSON is cut short"},
           {"[\n{\"mid\": 3,,\n}]", "3.json:2: is not valid JSON"},
           {"[\n{\"text\": \"\xD6\xD0\xCE\"}]", "3.json:2: is not UTF-8"},
           {"\n" + std::string(100'000, '[') + std::string(100'000, ']'),
            "3.json:2: JSON nests deeper than the limit of 2048"},
           {"[{},]", "3.json:1: is not valid JSON"},
           {"[{\"t\": NaN}]", "3.json:1: NaN is not valid JSON"},
           {"{}", "3.json:1: expected a JSON array of objects"},
           {"", "3.json:1: is empty"}}) {
    write("Weibo/3.json", contents);
    EXPECT_THAT(importing({.format = "weibo"}), Refuses(message));
    import({.format = "weibo", .skip_damaged = true});
    EXPECT_EQ(counts.stories, 2);
    EXPECT_THAT(report, AllOf(HasSubstr("skipped damaged files: 1"), HasSubstr(message)));
  }
  std::filesystem::resize_file(scratch / "in/Weibo/3.json", 1LL << 34);
  EXPECT_THAT(importing({.format = "weibo"}), Refuses("3.json: is larger than the limit of 512 MiB"));
}

TEST_F(Weibo, ThreadsChangeNeitherTheCorpusNorTheError) {
  for (int story = 100; story < 400; ++story) {
    std::string posts = "[";
    for (int i = 0; i < (story % 50 == 0 ? 3000 : 3); ++i)
      posts += base::format(R"({{"mid": {}, "uid": {}}},)", i, story * i % 997);
    posts.back() = ']';
    std::ofstream(scratch / base::format("in/Weibo/{}.json", story)) << posts;
  }
  EXPECT_EQ(import({.format = "weibo", .threads = 1}), import({.format = "weibo", .threads = 5}));
  write("Weibo/250.json", "[");
  write("Weibo/251.json", "[");
  EXPECT_THAT(importing({.format = "weibo", .threads = 5}), Refuses("250.json:1"));
}

using Ced = Imported;

TEST_F(Ced, CopesWithTheOdditiesOfTheFullSet) {
  write("original-microblog/0_mA_1.json",
        R"({"text": "谣言", "user": "empty", "time": "Mon Dec 31 23:58:00 +0800 2012"})");
  write("rumor-repost/0_mA_1.json", R"([
    {"uid": "3", "mid": "y", "parent": "x", "text": "假", "date": "01月01日 00:01"},
    {"uid": "2", "mid": "x", "parent": "", "text": "转发微博", "date": "2012-12-31 23:59:00"},
    {"uid": "2", "mid": "x", "parent": "", "text": "转发微博", "date": "2012-12-31 23:59:00"},
    {"uid": "4", "mid": "z", "parent": "mA", "text": "", "date": "12月31日 23:58"},
    {"uid": "5", "mid": "w", "parent": "", "text": "", "date": "昨天"}])");
  write("original-microblog/1_mB_2.json",
        R"({"text": "新闻", "user": {"followers": 9, "messages": 4}, "time": 1363053942})");
  write("non-rumor-repost/1_mB_2.json", "[]");
  write("non-rumor-repost/2_mC_2.json", "[]");
  write("rumor-repost/.DS_Store", "\x01");
  write("original-microblog/._0_mA_1.json", "\x05");
  import({.format = "ced"});

  EXPECT_THAT(labels(), ElementsAre("rumor", "non-rumor"));
  EXPECT_EQ(threads[0].story.time, parse_date("2012-12-31T15:58:00Z"));
  EXPECT_THAT(posts(0),
              ElementsAre("share 1 0 - 谣言", "repost 4 0 -", "repost 2 60 -", "repost 3 180 2 假", "repost 5 - -"));
  // This author appeared first as a reposter, with no profile.
  const corpus::User& author = users.at(threads[1].story.author);
  EXPECT_EQ(std::tuple(author.id, author.followers, author.statuses), std::tuple("2", 9, 4));
  for (const char* line : {"repeated posts: 1", "hidden and system files: 2", "repost files with no source: 1",
                           "dates that cannot be read: 1"}) {
    EXPECT_THAT(report, HasSubstr(line));
  }
}

}  // namespace
}  // namespace hearsay::sources
