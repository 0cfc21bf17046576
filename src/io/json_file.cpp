#include "io/json_file.h"

namespace hearsay::io {
namespace {

constexpr const char* kKey = "checksum";

std::string text_of(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string checksum_of(const Json& object) { return base::format("{:016x}", base::hash(text_of(object, -1))); }

}  // namespace

std::string dump(const Json& json, int indent) { return text_of(json, indent) + "\n"; }

std::string with_checksum(Json object, int indent) {
  std::string sum = checksum_of(object);
  object[kKey] = std::move(sum);
  return dump(object, indent);
}

Json read_json(const base::Path& path) {
  Json object = reading(path, [&] { return Json::parse(base::read_file(path)); });
  if (!object.is_object()) throw InputError("{}: is damaged: it is not a JSON object", path.string());
  if (!object.contains(kKey)) return object;
  const Json stored = object[kKey];
  object.erase(kKey);
  if (stored != checksum_of(object)) throw InputError("{}: is damaged: its checksum is wrong", path.string());
  return object;
}

}  // namespace hearsay::io
