#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/io/memory.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/util/float16.h>
#include <parquet/arrow/reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>
#include <parquet/properties.h>
#include <parquet/schema.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <optional>
#include <ranges>

#include "base/format.h"
#include "io/json_reader.h"
#include "io/rows.h"

namespace hearsay::io {
namespace {

using Type = arrow::Type;

template <class Array>
const Array& as(const arrow::Array& array) {
  return static_cast<const Array&>(array);
}

bool is_list(const arrow::DataType& type) {
  return type.id() != Type::MAP && (arrow::is_list_like(type.id()) || arrow::is_list_view(type.id()));
}

/// The index of the field that a dotted path starts with, and the rest of the path. A name may itself hold dots.
std::optional<std::pair<int, std::string_view>> step(const arrow::FieldVector& fields, std::string_view path) {
  for (const std::string_view name : {path, path.substr(0, path.find('.'))}) {
    const auto field = std::ranges::find(fields, name, &arrow::Field::name);
    if (field != fields.end()) {
      return std::pair(field - fields.begin(), path.substr(std::min(name.size() + 1, path.size())));
    }
  }
  return std::nullopt;
}

bool has_path(const arrow::DataType& type, std::string_view path) {
  if (path.empty() || type.id() == Type::MAP) return true;
  if (is_list(type)) return has_path(*type.field(0)->type(), path);
  const auto next = step(type.fields(), path);
  return next && has_path(*type.field(next->first)->type(), next->second);
}

/// A number whose type cannot hold every integer of its size gets an exponent, which marks an id that has lost digits.
std::string real_text(float number, float first_inexact) {
  if (std::isnan(number)) return "";
  return std::abs(number) >= first_inexact ? base::format("{:e}", number) : base::format_number(number);
}

std::string timestamp_text(const arrow::TimestampArray& array, int64_t row) {
  constexpr std::array<int64_t, 4> kTicksASecond{1, 1'000, 1'000'000, 1'000'000'000};
  const int64_t ticks = kTicksASecond.at(static_cast<const arrow::TimestampType&>(*array.type()).unit());
  const std::chrono::sys_seconds whole(
      std::chrono::seconds(std::clamp(array.Value(row) / ticks, -(1L << 40), 1L << 40)));
  return base::format("{:%FT%T}Z", whole + std::chrono::milliseconds(array.Value(row) % ticks * 1000 / ticks));
}

std::string uuid_text(const arrow::FixedSizeBinaryArray& array, int64_t row) {
  std::string text = base::hexadecimal({array.Value(row), 16});
  for (const size_t at : {20, 16, 12, 8}) text.insert(at, "-");
  return text;
}

/// Writes the value at a dotted path of one column as a cell.
class CellWriter {
 public:
  CellWriter(std::string& cell, const std::string& column, const Place& place, bool is_plain)
      : cell_(cell), column_(column), place_(place), is_plain_(is_plain) {}

  void add(const arrow::Array& array, int64_t row, std::string_view path, bool is_in_list = false) {
    if (array.IsNull(row) || is_record(cell_)) return;
    const auto add_items = [&](const auto& list) {
      for (int64_t i = 0; i < list.value_length(row); ++i) add(*list.values(), list.value_offset(row) + i, path, true);
    };
    switch (array.type_id()) {
      case Type::DICTIONARY: {
        const auto& coded = as<arrow::DictionaryArray>(array);
        return add(*coded.dictionary(), coded.GetValueIndex(row), path, is_in_list);
      }
      case Type::LIST:
        return add_items(as<arrow::ListArray>(array));
      case Type::LARGE_LIST:
        return add_items(as<arrow::LargeListArray>(array));
      case Type::FIXED_SIZE_LIST:
        return add_items(as<arrow::FixedSizeListArray>(array));
      case Type::LIST_VIEW:
        return add_items(as<arrow::ListViewArray>(array));
      case Type::LARGE_LIST_VIEW:
        return add_items(as<arrow::LargeListViewArray>(array));
      case Type::STRUCT:
        if (is_plain_ || !path.empty()) return add_field(as<arrow::StructArray>(array), row, path, is_in_list);
        break;
      case Type::MAP:
        if (is_plain_ || !path.empty()) return add_entry(as<arrow::MapArray>(array), row, path, is_in_list);
        break;
      default:
        break;
    }
    if (!path.empty()) return;
    cell_ += text(array, row);
    if (is_in_list) cell_ += kListMark;
    if (std::ssize(cell_) > limits::kRowBytes) place_.refuse_too_long(column_);
  }

 private:
  void add_field(const arrow::StructArray& record, int64_t row, std::string_view path, bool is_in_list) {
    if (const auto next = step(record.type()->fields(), path)) {
      return add(*record.field(next->first), row, next->second, is_in_list);
    }
    std::vector<std::string> fields;
    for (const auto& field : record.type()->fields()) {
      if (field->type()->num_fields() == 0) fields.push_back(field->name());
    }
    const auto name = std::ranges::find_if(fields, is_name_field);
    if (is_in_list && path.empty() && name != fields.end()) return add_field(record, row, *name, true);
    if (path.empty()) cell_ = record_cell(fields);
  }

  void add_entry(const arrow::MapArray& map, int64_t row, std::string_view path, bool is_in_list) {
    std::vector<std::string> keys;
    for (int64_t entry = map.value_offset(row); entry < map.value_offset(row + 1); ++entry) {
      const std::string& key = keys.emplace_back(text(*map.keys(), entry));
      if (path.empty() || (path != key && !path.starts_with(key + "."))) continue;
      return add(*map.items(), entry, path.substr(std::min(key.size() + 1, path.size())), is_in_list);
    }
    if (path.empty() && !keys.empty()) cell_ = record_cell(keys);
  }

  std::string checked(std::string_view bytes) const {
    if (is_utf8(bytes)) return std::string(bytes);
    if (is_plain_) place_.refuse("{} holds bytes that are not UTF-8 text", column_);
    return base::hexadecimal({reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()});
  }

  std::string text(const arrow::Array& array, int64_t row) const {
    const Type::type type = array.type_id();
    switch (type) {
      case Type::STRING:
      case Type::BINARY:
        return checked(as<arrow::BinaryArray>(array).GetView(row));
      case Type::LARGE_STRING:
      case Type::LARGE_BINARY:
        return checked(as<arrow::LargeBinaryArray>(array).GetView(row));
      case Type::STRING_VIEW:
      case Type::BINARY_VIEW:
        return checked(as<arrow::BinaryViewArray>(array).GetView(row));
      case Type::INT32:
        return std::to_string(as<arrow::Int32Array>(array).Value(row));
      case Type::INT64:
        return std::to_string(as<arrow::Int64Array>(array).Value(row));
      case Type::DOUBLE: {
        const double number = as<arrow::DoubleArray>(array).Value(row);
        return std::isnan(number) ? "" : number_text(number);
      }
      case Type::FLOAT:
        return real_text(as<arrow::FloatArray>(array).Value(row), 0x1p24F);
      case Type::HALF_FLOAT:
        return real_text(arrow::util::Float16::FromBits(as<arrow::HalfFloatArray>(array).Value(row)).ToFloat(),
                         0x1p11F);
      case Type::TIMESTAMP:
        return timestamp_text(as<arrow::TimestampArray>(array), row);
      case Type::EXTENSION: {
        const auto& extended = as<arrow::ExtensionArray>(array);
        const std::string name = extended.extension_type()->extension_name();
        if (name == "arrow.uuid") return uuid_text(as<arrow::FixedSizeBinaryArray>(*extended.storage()), row);
        if (name == "arrow.json" || name == "arrow.bool8") return text(*extended.storage(), row);
        break;
      }
      case Type::FIXED_SIZE_BINARY:
        if (!is_plain_) return checked(as<arrow::FixedSizeBinaryArray>(array).GetView(row));
        break;
      default:
        break;
    }
    const bool is_known = arrow::is_integer(type) || arrow::is_decimal(type) || type == Type::BOOL ||
                          type == Type::DATE32 || type == Type::DATE64;
    const auto scalar = array.GetScalar(row);
    if (!scalar.ok() || (is_plain_ && !is_known)) {
      throw UnskippableError("{}: {} has the type {}, which cannot be read; cast it to text, a number or a timestamp",
                             place_.text(), column_, array.type()->ToString());
    }
    std::string written = checked((*scalar)->ToString());
    // A decimal has all the digits of its scale: 12.000 is 12.
    if (arrow::is_decimal(type) && written.contains('.') && !written.contains('E')) {
      written.resize(written.find_last_not_of('0') + 1);
      if (written.ends_with('.')) written.pop_back();
    }
    return written;
  }

  std::string& cell_;
  const std::string& column_;
  const Place& place_;
  bool is_plain_;
};

class ParquetFile {
 public:
  explicit ParquetFile(const File& file) : file_(file), mapping_(file.map_bytes()) {
    parquet::ArrowReaderProperties properties;
    // Otherwise a UUID cannot be told from any other 16 bytes.
    properties.set_arrow_extensions_enabled(true);
    parquet::arrow::FileReaderBuilder builder;
    check(builder.Open(std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(mapping_.bytes))));
    reader_ = value(builder.properties(properties)->Build());
    if (metadata().num_columns() > limits::kColumns) {
      throw InputError("{}: has more than the limit of {} columns", file.path(), limits::kColumns);
    }
    check(reader_->GetSchema(&schema_));
  }

  std::vector<std::string> columns(const std::vector<std::string>& paths) const {
    std::vector<std::string> names = schema_->field_names();
    const arrow::StructType row(schema_->fields());
    for (const std::string& path : paths) {
      if (!std::ranges::contains(names, path) && has_path(row, path)) names.push_back(path);
    }
    return names;
  }

  void scan(const std::vector<std::string>& columns, size_t plain, const VisitRow& visit, const OnDamage& on_damage) {
    std::vector<std::string> roots;
    std::vector<std::string_view> paths;
    for (const std::string& column : columns) {
      const auto [field, path] = step(schema_->fields(), column).value();
      roots.push_back(schema_->field(field)->name());
      paths.push_back(path);
      if (schema_->GetFieldIndex(roots.back()) < 0) {
        throw InputError("{}: has two columns named {}", file_.path(), in_quotes(roots.back()));
      }
    }
    const auto groups = std::views::iota(0, metadata().num_row_groups()) | std::ranges::to<std::vector>();
    std::vector<int> leaves;
    for (int leaf = 0; leaf < metadata().num_columns(); ++leaf) {
      if (std::ranges::contains(roots, metadata().schema()->GetColumnRoot(leaf)->name())) leaves.push_back(leaf);
    }
    const auto batches = value(reader_->GetRecordBatchReader(groups, leaves));
    std::vector<std::string> texts(columns.size());
    std::vector<std::string_view> cells(columns.size());
    Place place{&file_, 0};
    while (const auto batch = value(batches->Next())) {
      check(batch->ValidateFull());
      arrow::ArrayVector arrays;
      for (const std::string& root : roots) arrays.push_back(batch->GetColumnByName(root));
      if (std::ranges::contains(arrays, nullptr)) check(arrow::Status::Invalid("a column is missing"));
      for (int64_t row = 0; row < batch->num_rows(); ++row) {
        ++place.line;
        attempt(on_damage, [&] {
          for (size_t i = 0; i < cells.size(); ++i) {
            texts[i].clear();
            CellWriter(texts[i], columns[i], place, i < plain).add(*arrays[i], row, paths[i]);
            cells[i] = texts[i];
          }
          visit(cells, place);
        });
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

  const File& file_;
  Mapping mapping_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::shared_ptr<arrow::Schema> schema_;
};

}  // namespace

std::vector<std::string> parquet_columns(const File& file, const std::vector<std::string>& paths) {
  return ParquetFile(file).columns(paths);
}

void scan_parquet(const File& file, const std::vector<std::string>& columns, size_t plain, const VisitRow& visit,
                  const OnDamage& on_damage) {
  ParquetFile(file).scan(columns, plain, visit, on_damage);
}

}  // namespace hearsay::io
