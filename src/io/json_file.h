#pragma once

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"

/// The JSON files that one command writes and a later one reads back.
namespace hearsay::io {

using Json = nlohmann::ordered_json;

/// The object's text, with a last key `checksum` that covers the others' values. An `indent` below 0 gives one line.
std::string with_checksum(Json object, int indent = 2);

/// Refuses a file that is not an object, or whose checksum is wrong. Those of 0.2.0 have none.
Json read_json(const base::Path& path);

/// Runs `work`, and blames `path` for any JSON that it finds wrong.
template <class Work>
auto reading(const base::Path& path, Work work) {
  try {
    return work();
  } catch (const nlohmann::json::exception& error) {
    throw InputError("{}: is damaged: {}", path.string(), error.what());
  }
}

}  // namespace hearsay::io
