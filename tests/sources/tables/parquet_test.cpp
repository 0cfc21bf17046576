#include <arrow/extension/uuid.h>
#include <arrow/io/memory.h>
#include <arrow/json/from_string.h>
#include <arrow/table.h>
#include <parquet/arrow/writer.h>

#include "sources/imported.h"

namespace hearsay::sources {
namespace {

struct Column {
  std::string name;
  std::shared_ptr<arrow::DataType> type;
  std::string json;
};

/// With a row group for each row.
std::string parquet(const std::vector<Column>& columns) {
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  for (const auto& [name, type, json] : columns) {
    fields.push_back(arrow::field(name, type));
    const auto* extension = dynamic_cast<const arrow::ExtensionType*>(type.get());
    const auto values = *arrow::json::ArrayFromJSONString(extension ? extension->storage_type() : type, json);
    arrays.push_back(extension ? arrow::ExtensionType::WrapArray(type, values) : values);
  }
  const auto out = *arrow::io::BufferOutputStream::Create();
  const auto status = parquet::arrow::WriteTable(
      *arrow::Table::Make(arrow::schema(fields), arrays), arrow::default_memory_pool(), out, 1,
      parquet::default_writer_properties(), parquet::ArrowWriterProperties::Builder().store_schema()->build());
  EXPECT_TRUE(status.ok()) << status.message();
  return (*out->Finish())->ToString();
}

using Parquet = Imported;

TEST_F(Parquet, GivesTheSameCorpusAsCsv) {
  const auto csv = write("a.csv",
                         "id,text,label,time,tags,rating,author\n552783238415265793,café,x,2020-04-25 "
                         "14:30:00.25,\"a,b|c\",2.5,7\n2,,y,,,,\n");
  const auto file =
      write("b.parquet",
            parquet({{"extra", arrow::struct_({arrow::field("a", arrow::int8()), arrow::field("b", arrow::int8())}),
                      "[null, null]"},
                     {"ID", arrow::uint64(), "[552783238415265793, 2]"},
                     {"text", arrow::large_utf8(), R"(["café", null])"},
                     {"label", arrow::dictionary(arrow::int32(), arrow::utf8()), R"(["x", "y"])"},
                     {"time", arrow::timestamp(arrow::TimeUnit::NANO, "Asia/Shanghai"), "[1587825000250000000, null]"},
                     {"tags", arrow::list(arrow::utf8()), R"([["a,b", "c"], []])"},
                     {"rating", arrow::float32(), "[2.5, null]"},
                     {"author", arrow::float64(), "[7.0, NaN]"}}));
  EXPECT_EQ(import({.format = "tables", .input = file}), import({.format = "tables", .input = csv}));
}

TEST_F(Parquet, ReadsUuidsFixedListsDecimalsAndNan) {
  write("stories.parquet",
        parquet({{"id", arrow::extension::uuid(), R"(["0123456789abcdef", "AAAAAAAAAAAAAAAA"])"},
                 {"text", arrow::utf8_view(), R"(["a", "b"])"},
                 {"label", arrow::float64(), "[1.0, NaN]"},
                 {"event", arrow::float32(), "[NaN, 2]"},
                 {"author", arrow::decimal128(22, 3), R"(["552783238415265793.000", null])"},
                 {"time", arrow::date32(), "[18377, null]"},
                 {"rating", arrow::float16(), "[2.5, null]"},
                 {"tags", arrow::fixed_size_list(arrow::utf8(), 2), R"([["p", "q"], ["r", "s"]])"}}));
  import({.format = "tables"});
  const corpus::Story& story = threads.at(0).story;
  EXPECT_EQ(story.id, "30313233-3435-3637-3839-616263646566");
  EXPECT_EQ(std::tuple(user_id(story.author), story.time, story.rating, story.event),
            std::tuple("552783238415265793", parse_date("2020-04-25"), 2.5F, ""));
  EXPECT_THAT(labels(), ElementsAre("1", ""));
  EXPECT_THAT(threads.at(1).story.tags, ElementsAre("r", "s"));
}

TEST_F(Parquet, ADottedMapReachesIntoStructsListsAndMaps) {
  const auto person = arrow::struct_({arrow::field("nick", arrow::utf8()), arrow::field("id", arrow::int64())});
  write("stories.parquet", parquet({{"text", arrow::utf8(), R"(["a", "b"])"},
                                    {"author", person, R"([{"nick": "n", "id": 7}, null])"},
                                    {"topics", arrow::list(person), R"([[{"nick": "p"}, {"nick": "q"}], []])"},
                                    {"meta", arrow::map(arrow::utf8(), arrow::utf8()), R"([[["v", "x"]], []])"}}));
  EXPECT_THAT(importing({.format = "tables"}), Refuses("as in --map author=author.id"));
  import({.format = "tables", .map = {"author=author.id,tags=topics.nick,label=meta.v"}});
  EXPECT_EQ(user_id(threads.at(0).story.author), "7");
  EXPECT_THAT(threads[0].story.tags, ElementsAre("p", "q"));
  EXPECT_THAT(labels(), ElementsAre("x", ""));
}

TEST_F(Parquet, RefusesOtherTypesByName) {
  for (const auto& [column, name] : std::vector<std::pair<Column, std::string>>{
           {{"time", arrow::duration(arrow::TimeUnit::SECOND), "[1587825000]"}, "time has the type duration[s]"},
           {{"time", arrow::time32(arrow::TimeUnit::MILLI), "[5]"}, "time has the type time32[ms]"},
           {{"id", arrow::fixed_size_binary(2), R"(["ab"])"}, "id has the type fixed_size_binary[2]"}}) {
    write("stories.parquet", parquet({{"text", arrow::utf8(), R"(["a"])"}, column}));
    EXPECT_THAT(importing({.format = "tables"}), Refuses("stories.parquet:1: " + name));
  }
}

TEST_F(Parquet, RefusesRoundedIdsAndDamage) {
  const std::string bytes =
      parquet({{"id", arrow::float64(), "[1, 552783238415265793.0]"}, {"text", arrow::utf8(), R"(["a", "b"])"}});
  write("stories.parquet", bytes);
  EXPECT_THAT(importing({.format = "tables"}),
              Refuses("stories.parquet:2: id \"5.5278323841526579e+17\" has lost digits"));
  write("stories.parquet", bytes.substr(0, bytes.size() / 2));
  EXPECT_THAT(importing({.format = "tables"}), Refuses("stories.parquet: cannot read it as Parquet"));
}

}  // namespace
}  // namespace hearsay::sources
