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
    arrays.push_back(*arrow::json::ArrayFromJSONString(type, json));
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
