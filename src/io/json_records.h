#pragma once

#include <functional>
#include <string_view>

#include "io/file.h"

namespace hearsay::io {

using VisitRecord = std::function<void(std::string_view, const Place&)>;

/// Streams the records of a JSON file, unparsed: the lines of JSON Lines, the items of an array, or values that follow
/// one another with any indentation. The file may be compressed. A record of more than `max_bytes` is an InputError.
void for_each_json_record(const File& file, int64_t max_bytes, const VisitRecord& visit);

}  // namespace hearsay::io
