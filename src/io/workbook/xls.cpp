// Excel 97-2003: records of BIFF8 ([MS-XLS]) in a stream of a compound file ([MS-CFB]).
#include <unicode/unistr.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "io/workbook/formats.h"

namespace hearsay::io {
namespace {

using namespace std::string_view_literals;

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kDamaged = "it is truncated or damaged";

template <class T>
T read_at(std::string_view bytes, size_t at, const WorkbookBuilder& builder) {
  if (at > bytes.size() || bytes.size() - at < sizeof(T)) builder.refuse(kDamaged);
  T value;
  std::memcpy(&value, bytes.data() + at, sizeof(T));
  return value;
}

/// The stream named Workbook. A compound file chains each stream's sectors in an allocation table, as FAT does.
std::string workbook_stream(std::string_view file, const WorkbookBuilder& builder) {
  constexpr uint32_t kFirstMarker = 0xFFFFFFFA;
  constexpr size_t kEntryBytes = 128;
  const auto word = [&](std::string_view bytes, size_t at) { return read_at<uint32_t>(bytes, at, builder); };
  const size_t sector_bytes = read_at<uint16_t>(file, 30, builder) == 12 ? 4096 : 512;
  const std::string_view sectors = file.substr(std::min(sector_bytes, file.size()));
  const auto append = [&](std::string& stream, std::string_view from, size_t index, size_t size) {
    // A stream that outgrows the file has a loop in its chain.
    if (index * size >= from.size() || stream.size() > file.size()) builder.refuse(kDamaged);
    stream += from.substr(index * size, size);
  };
  const auto chain = [&](std::string_view from, std::string_view table, uint32_t index, size_t size) {
    std::string stream;
    for (; index < kFirstMarker; index = word(table, size_t{4} * index)) append(stream, from, index, size);
    return stream;
  };

  // The header lists the table's first 109 sectors. Each further list ends with the index of the next.
  uint32_t next_list = word(file, 68);
  std::string listed(file.substr(std::min<size_t>(76, file.size()), size_t{4} * 109));
  for (; next_list < kFirstMarker; listed.resize(listed.size() - 4)) {
    append(listed, sectors, next_list, sector_bytes);
    next_list = word(sectors, (next_list + size_t{1}) * sector_bytes - 4);
  }
  std::string table;
  for (size_t i = 0; i < word(file, 44); ++i) append(table, sectors, word(listed, 4 * i), sector_bytes);

  const auto stream = [&](uint32_t first) { return chain(sectors, table, first, sector_bytes); };
  const std::string directory = stream(word(file, 48));
  for (size_t entry = 0; entry < directory.size(); entry += kEntryBytes) {
    if (!std::string_view(directory).substr(entry).starts_with("W\0o\0r\0k\0b\0o\0o\0k\0\0"sv)) continue;
    const uint32_t first = word(directory, entry + 116);
    const uint32_t size = word(directory, entry + 120);
    // Small streams lie in sectors of 64 bytes, inside the stream of the first entry.
    const bool is_small = size < word(file, 56);
    std::string found =
        is_small ? chain(stream(word(directory, 116)), stream(word(file, 60)), first, 64) : stream(first);
    if (found.size() < size) builder.refuse(kDamaged);
    found.resize(size);
    return found;
  }
  builder.refuse("it has a password, or is older than Excel 97; save it as .xlsx, with no password");
}

enum RecordType : uint16_t {
  kFormula = 0x06,
  kEnd = 0x0A,
  kDateMode = 0x22,
  kPassword = 0x2F,
  kContinue = 0x3C,
  kSheet = 0x85,
  kCompactNumbers = 0xBD,
  kRichText = 0xD6,
  kStyle = 0xE0,
  kSharedStrings = 0xFC,
  kSharedText = 0xFD,
  kNumber = 0x203,
  kText = 0x204,
  kBooleanOrError = 0x205,
  kFormulaText = 0x207,
  kCompactNumber = 0x27E,
  kNumberFormat = 0x41E,
  kBegin = 0x809,
};

/// Reads the fields of one record after another. A long record goes on in records of the type kContinue.
class Records {
 public:
  Records(std::string_view stream, const WorkbookBuilder& builder) : stream_(stream), builder_(builder) {}

  /// Where the next record starts.
  size_t position() const { return next_; }
  size_t bytes_left() const { return rest_.size(); }
  /// Moves to the next record, and returns its type.
  uint16_t next() {
    const auto type = read_at<uint16_t>(stream_, next_, builder_);
    const auto size = read_at<uint16_t>(stream_, next_ + 2, builder_);
    rest_ = stream_.substr(next_ + 4, size);
    next_ += 4 + size;
    return type;
  }

  template <class T>
  T take() {
    if (rest_.empty()) go_on();
    const T value = read_at<T>(rest_, 0, builder_);
    rest_.remove_prefix(sizeof(T));
    return value;
  }

  std::string take_text(size_t length) {
    const auto flags = take<uint8_t>();
    const int64_t run_bytes = (flags & 8) != 0 ? 4 * take<uint16_t>() : 0;
    const int64_t phonetic_bytes = (flags & 4) != 0 ? take<uint32_t>() : 0;
    icu::UnicodeString text;
    for (bool is_wide = (flags & 1) != 0; length > 0; --length) {
      // Each continuation says again whether its characters take two bytes.
      if (rest_.empty()) is_wide = (take<uint8_t>() & 1) != 0;
      text.append(static_cast<char16_t>(is_wide ? take<uint16_t>() : take<uint8_t>()));
    }
    for (int64_t i = 0; i < run_bytes + phonetic_bytes; ++i) take<uint8_t>();
    std::string utf8;
    return text.toUTF8String(utf8);
  }

 private:
  void go_on() {
    if (next() != kContinue) builder_.refuse(kDamaged);
  }

  std::string_view stream_;
  const WorkbookBuilder& builder_;
  std::string_view rest_;
  size_t next_ = 0;
};

/// An RK value is a 30-bit integer or the top of a double, either of which may be in hundredths.
double compact_number(uint32_t bits) {
  const double number =
      (bits & 2) != 0 ? static_cast<int32_t>(bits) >> 2 : std::bit_cast<double>(uint64_t{bits & ~3U} << 32);
  return (bits & 1) != 0 ? number / 100 : number;
}

std::string_view boolean_or_error(uint8_t value, bool is_error) {
  if (!is_error) return value != 0 ? "true" : "false";
  return value == 0x2A ? "#N/A" : "#VALUE!";
}

class XlsReader {
 public:
  XlsReader(std::string_view stream, WorkbookBuilder& builder) : records_(stream, builder), builder_(builder) {}

  void read() {
    // The workbook's own records come first, and then each sheet's. A chart's are nested in those of its sheet.
    int64_t depth = 0;
    do {
      const auto sheet = sheets_.extract(records_.position());
      if (sheet) builder_.add_sheet(sheet.mapped().name, sheet.mapped().is_hidden);
      const uint16_t type = records_.next();
      depth += type == kBegin ? 1 : type == kEnd ? -1 : 0;
      if (depth == 1) read_record(type);
    } while (depth > 0 || !sheets_.empty());
  }

 private:
  void read_record(uint16_t type) {
    switch (type) {
      case kPassword:
        builder_.refuse("it has a password; save it without one");
      case kDateMode:
        if (records_.take<uint16_t>() == 1) builder_.count_days_from_1904();
        return;
      case kNumberFormat: {
        const auto id = records_.take<uint16_t>();
        return builder_.add_number_format(id, take_text());
      }
      case kStyle:
        return builder_.add_style(records_.take<uint32_t>() >> 16);
      case kSheet: {
        Sheet& sheet = sheets_[records_.take<uint32_t>()];
        sheet.is_hidden = (records_.take<uint16_t>() & 3) != 0;
        sheet.name = records_.take_text(records_.take<uint8_t>());
        return;
      }
      case kSharedStrings:
        for (auto count = records_.take<uint64_t>() >> 32; count > 0; --count) {
          strings_.push_back(builder_.keep(take_text()));
        }
        return;
      case kFormulaText:
        return builder_.set(row_, column_, builder_.keep(take_text()));
      case kFormula:
      case kCompactNumbers:
      case kRichText:
      case kSharedText:
      case kNumber:
      case kText:
      case kBooleanOrError:
      case kCompactNumber:
        row_ = records_.take<uint16_t>();
        column_ = records_.take<uint16_t>();
        builder_.set(row_, column_, take_cell(type));
        while (type == kCompactNumbers && records_.bytes_left() > 2) builder_.set(row_, ++column_, take_cell(type));
        return;
      default:
        return;
    }
  }

  std::string take_text() { return records_.take_text(records_.take<uint16_t>()); }

  std::string_view take_cell(uint16_t type) {
    const auto style = records_.take<uint16_t>();
    if (type == kText || type == kRichText) return builder_.keep(take_text());
    if (type == kCompactNumber || type == kCompactNumbers) {
      return builder_.number(compact_number(records_.take<uint32_t>()), style);
    }
    if (type == kBooleanOrError) {
      const auto value = records_.take<uint8_t>();
      return boolean_or_error(value, records_.take<uint8_t>() != 0);
    }
    if (type == kSharedText) {
      const auto index = records_.take<uint32_t>();
      if (index >= strings_.size()) builder_.refuse(kDamaged);
      return strings_[index];
    }
    const auto bits = records_.take<uint64_t>();
    if (type == kNumber || bits >> 48 != 0xFFFF) return builder_.number(std::bit_cast<double>(bits), style);
    // A formula's result of another kind: 0 is a text in a later record, 1 a boolean, 2 an error, and 3 is empty.
    const auto kind = static_cast<uint8_t>(bits);
    return kind == 1 || kind == 2 ? boolean_or_error(static_cast<uint8_t>(bits >> 16), kind == 2) : "";
  }

  Records records_;
  WorkbookBuilder& builder_;
  /// The sheets that are still to come, by where their records start.
  std::map<size_t, Sheet> sheets_;
  std::vector<std::string_view> strings_;
  int64_t row_ = 0;
  int64_t column_ = 0;
};

}  // namespace

void read_xls(std::string_view bytes, WorkbookBuilder& builder) {
  const std::string stream = workbook_stream(bytes, builder);
  XlsReader(stream, builder).read();
}

}  // namespace hearsay::io
