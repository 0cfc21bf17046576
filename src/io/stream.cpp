#include "io/stream.h"

#include <archive.h>
#include <unicode/ucnv.h>
#include <zstd.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace hearsay::io {
namespace {

constexpr size_t kBlockBytes = 1 << 18;

void decompress_zstd(const File& file, std::string_view packed, const VisitBlock& visit) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  // Reddit's dumps have a window of 2 GiB. libarchive cannot raise zstd's default limit of 128 MiB.
  ZSTD_DCtx_setParameter(context.get(), ZSTD_d_windowLogMax, 31);
  std::string block(kBlockBytes, '\0');
  ZSTD_inBuffer in{packed.data(), packed.size(), 0};
  for (size_t wanted = 1; wanted > 0 || in.pos < in.size;) {
    ZSTD_outBuffer out{block.data(), block.size(), 0};
    const size_t before = in.pos;
    wanted = ZSTD_decompressStream(context.get(), &out, &in);
    if (ZSTD_isError(wanted) != 0) refuse_to_unpack(file, ZSTD_getErrorName(wanted));
    if (wanted > 0 && out.pos == 0 && in.pos == before) refuse_to_unpack(file, "it ends too soon");
    visit({block.data(), out.pos});
  }
}

void decompress_other(const File& file, std::string_view packed, const VisitBlock& visit) {
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(), archive_read_free);
  for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_xz,
                             archive_read_support_filter_bzip2, archive_read_support_format_raw}) {
    support(reader.get());
  }
  const auto checked = [&](int64_t result) {
    if (result < 0) refuse_to_unpack(file, archive_error_string(reader.get()));
    return static_cast<size_t>(result);
  };
  archive_entry* entry = nullptr;
  checked(archive_read_open_memory(reader.get(), packed.data(), packed.size()));
  checked(archive_read_next_header(reader.get(), &entry));
  std::string block(kBlockBytes, '\0');
  while (const size_t size = checked(archive_read_data(reader.get(), block.data(), block.size()))) {
    visit({block.data(), size});
  }
}

icu::LocalUConverterPointer open_converter(const std::string& name) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUConverterPointer converter(ucnv_open(name.c_str(), &status));
  // By default, ICU would replace bad bytes without a word.
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status)) {
    throw InputError("unknown encoding {}; name one such as windows-1252, gb18030, shift_jis or utf-16",
                     in_quotes(name));
  }
  return converter;
}

/// Converts a file's blocks to UTF-8. A character may lie across two blocks.
class Decoder {
 public:
  Decoder(const File& file, const VisitBlock& visit)
      : place_{&file, 1}, visit_(visit), from_(open_converter(file.options().encoding)) {}

  void add(std::string_view bytes, bool is_last) {
    const char* next = bytes.data();
    for (UErrorCode status = U_BUFFER_OVERFLOW_ERROR; status == U_BUFFER_OVERFLOW_ERROR;) {
      status = U_ZERO_ERROR;
      char* end = block_.data();
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &end, block_.data() + block_.size(), &next,
                     bytes.data() + bytes.size(), pivot_.data(), &pivot_begin_, &pivot_end_,
                     pivot_.data() + pivot_.size(), 0, static_cast<UBool>(is_last), &status);
      const std::string_view text(block_.data(), end);
      place_.line += std::ranges::count(text, '\n');
      if (U_FAILURE(status) && status != U_BUFFER_OVERFLOW_ERROR) {
        place_.line += std::count(pivot_begin_, pivot_end_, u'\n');
        place_.refuse("is not text in the encoding {}", place_.file->options().encoding);
      }
      visit_(text);
    }
  }

 private:
  Place place_;
  const VisitBlock& visit_;
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_ = open_converter("utf-8");
  std::string block_ = std::string(1 << 16, '\0');
  std::array<UChar, 1024> pivot_{};
  UChar* pivot_begin_ = pivot_.data();
  UChar* pivot_end_ = pivot_.data();
};

void for_each_block(const File& file, const VisitBlock& visit) {
  if (is_compressed(file)) return decompress(file, visit);
  const Mapping mapping = file.map_bytes();
  for (size_t at = 0; at < mapping.bytes.size(); at += kBlockBytes) visit(mapping.bytes.substr(at, kBlockBytes));
}

}  // namespace

bool is_compressed(const File& file) {
  constexpr std::array<std::string_view, 4> kCompressions{".gz", ".xz", ".bz2", ".zst"};
  return std::ranges::contains(kCompressions, file.extension()) && !base::lower(file.stem()).ends_with(".tar");
}

std::string inner_extension(const File& file) {
  return is_compressed(file) ? File(std::string(file.stem())).extension() : file.extension();
}

void decompress(const File& file, const VisitBlock& visit) {
  const Mapping packed = file.map_bytes();
  int64_t bytes = 0;
  (file.extension() == ".zst" ? decompress_zstd : decompress_other)(file, packed.bytes, [&](std::string_view block) {
    check_unpacked_size(file, std::ssize(packed.bytes), bytes += std::ssize(block));
    visit(block);
  });
}

void for_each_text_block(const File& file, const VisitBlock& visit) {
  if (file.options().encoding.empty()) return for_each_block(file, visit);
  Decoder decoder(file, visit);
  for_each_block(file, [&](std::string_view block) { decoder.add(block, false); });
  decoder.add("", true);
}

void check_unpacked_size(const File& file, int64_t packed_bytes, int64_t bytes) {
  const int64_t limit = limits::kArchiveSlack + limits::kArchiveRatio * packed_bytes;
  if (bytes <= limit) return;
  throw InputError("{}: unpacks to more than the limit of {} MiB for its size; if you trust it, unpack it yourself",
                   file.path(), limit / limits::kMiB);
}

void refuse_to_unpack(const File& file, const char* cause) {
  throw InputError("{}: cannot unpack it; it is truncated, damaged or not an archive ({})", file.path(),
                   cause != nullptr ? cause : "unknown cause");
}

void require_encoding(const std::string& name) { open_converter(name); }

}  // namespace hearsay::io
