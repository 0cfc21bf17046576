#include <arrow/array.h>
#include <arrow/io/memory.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <parquet/arrow/reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>
#include <parquet/schema.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <ranges>

#include "base/format.h"
#include "io/json_reader.h"
#include "io/rows.h"

namespace hearsay::io {
namespace {

class ParquetFile {
 public:
  explicit ParquetFile(const File& file) : file_(file), mapping_(file.map()) {
    const auto bytes = std::make_shared<arrow::Buffer>(mapping_.bytes);
    reader_ =
        value(parquet::arrow::OpenFile(std::make_shared<arrow::io::BufferReader>(bytes), arrow::default_memory_pool()));
    if (metadata().num_columns() > limits::kColumns) {
      throw InputError("{}: has more than the limit of {} columns", file.path(), limits::kColumns);
    }
  }

  std::vector<std::string> columns() const {
    std::shared_ptr<arrow::Schema> schema;
    check(reader_->GetSchema(&schema));
    return schema->field_names();
  }

  void scan(const std::vector<std::string>& columns, const VisitRow& visit) {
    const auto groups = std::views::iota(0, metadata().num_row_groups()) | std::ranges::to<std::vector>();
    std::vector<int> leaves;
    for (int leaf = 0; leaf < metadata().num_columns(); ++leaf) {
      if (std::ranges::contains(columns, metadata().schema()->GetColumnRoot(leaf)->name())) leaves.push_back(leaf);
    }
    const auto batches = value(reader_->GetRecordBatchReader(groups, leaves));
    std::vector<std::string> texts(columns.size());
    std::vector<std::string_view> cells(columns.size());
    Place place{&file_, 0};
    while (const auto batch = value(batches->Next())) {
      check(batch->ValidateFull());
      arrow::ArrayVector arrays;
      for (const std::string& column : columns) arrays.push_back(batch->GetColumnByName(column));
      for (int64_t row = 0; row < batch->num_rows(); ++row) {
        ++place.line;
        for (size_t i = 0; i < cells.size(); ++i) {
          if (arrays[i]->type_id() == arrow::Type::STRUCT || arrays[i]->type_id() == arrow::Type::MAP) {
            place.refuse("{} holds a record, where one value is needed", columns[i]);
          }
          cells[i] = as_text(place, texts[i] = text(*arrays[i], row));
          if (std::ssize(cells[i]) > limits::kRowBytes) place.refuse_too_long(columns[i]);
        }
        visit(cells, place);
      }
    }
  }

 private:
  const parquet::FileMetaData& metadata() const { return *reader_->parquet_reader()->metadata(); }

  void check(const arrow::Status& status) const {
    if (status.ok()) return;
    throw InputError("{}: cannot read it as Parquet; it is truncated, damaged or another kind of file ({})",
                     file_.path(), status.message());
  }

  template <class T>
  T value(arrow::Result<T> result) const {
    check(result.status());
    return std::move(result).ValueUnsafe();
  }

  std::string joined(const arrow::Array& items) const {
    std::string list;
    for (int64_t i = 0; i < items.length(); ++i) list += text(items, i) + kListMark;
    return list;
  }

  static std::string timestamp(const arrow::TimestampArray& array, int64_t row) {
    constexpr std::array<int64_t, 4> kTicksASecond{1, 1'000, 1'000'000, 1'000'000'000};
    const int64_t ticks = kTicksASecond.at(static_cast<const arrow::TimestampType&>(*array.type()).unit());
    const std::chrono::sys_seconds whole(
        std::chrono::seconds(std::clamp(array.Value(row) / ticks, -(1L << 40), 1L << 40)));
    return base::format("{:%FT%T}Z", whole + std::chrono::milliseconds(array.Value(row) % ticks * 1000 / ticks));
  }

  std::string text(const arrow::Array& array, int64_t row) const {
    if (array.IsNull(row)) return "";
    switch (array.type_id()) {
      case arrow::Type::STRING:
      case arrow::Type::BINARY:
        return static_cast<const arrow::BinaryArray&>(array).GetString(row);
      case arrow::Type::LARGE_STRING:
      case arrow::Type::LARGE_BINARY:
        return static_cast<const arrow::LargeBinaryArray&>(array).GetString(row);
      case arrow::Type::INT64:
        return std::to_string(static_cast<const arrow::Int64Array&>(array).Value(row));
      case arrow::Type::DOUBLE:
        return number_text(static_cast<const arrow::DoubleArray&>(array).Value(row));
      case arrow::Type::FLOAT: {
        const float number = static_cast<const arrow::FloatArray&>(array).Value(row);
        return std::abs(number) >= 0x1p24F ? base::format("{:e}", number) : base::format_number(number);
      }
      case arrow::Type::TIMESTAMP:
        return timestamp(static_cast<const arrow::TimestampArray&>(array), row);
      case arrow::Type::DICTIONARY: {
        const auto& coded = static_cast<const arrow::DictionaryArray&>(array);
        return text(*coded.dictionary(), coded.GetValueIndex(row));
      }
      case arrow::Type::LIST:
        return joined(*static_cast<const arrow::ListArray&>(array).value_slice(row));
      case arrow::Type::LARGE_LIST:
        return joined(*static_cast<const arrow::LargeListArray&>(array).value_slice(row));
      default:
        return value(array.GetScalar(row))->ToString();
    }
  }

  const File& file_;
  Mapping mapping_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
};

}  // namespace

std::vector<std::string> parquet_columns(const File& file) { return ParquetFile(file).columns(); }

void scan_parquet(const File& file, const std::vector<std::string>& columns, const VisitRow& visit) {
  ParquetFile(file).scan(columns, visit);
}

}  // namespace hearsay::io
