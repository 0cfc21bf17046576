#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "io/file.h"

/// Reads files in blocks, so that their size does not matter.
namespace hearsay::io {

using VisitBlock = std::function<void(std::string_view)>;

/// Whether it is one compressed file, such as posts.csv.gz, and not a compressed archive. Decides by the extension.
bool is_compressed(const File& file);
/// The extension that the file would have if it were not compressed.
std::string inner_extension(const File& file);

/// Visits the contents of a file that gzip, bzip2, xz or zstd compressed.
void decompress(const File& file, const VisitBlock& visit);
/// Visits the file's text as UTF-8, after decompressing it and converting it from its encoding, if it needs either.
void for_each_text_block(const File& file, const VisitBlock& visit);

/// Throws an InputError if `packed_bytes` of this file may not unpack to so many bytes.
void check_unpacked_size(const File& file, int64_t packed_bytes, int64_t bytes);
[[noreturn]] void refuse_to_unpack(const File& file, const char* cause);

/// Throws an InputError unless ICU knows the encoding.
void require_encoding(const std::string& name);

}  // namespace hearsay::io
