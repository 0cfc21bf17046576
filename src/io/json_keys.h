#pragma once

// Shorthands for a struct's `serialise` method, for fields whose JSON keys are their own names. See io::JsonFields.
#define HEARSAY_JSON_KEYS(json, ...) (json).by_name(#__VA_ARGS__, false, __VA_ARGS__)
#define HEARSAY_JSON_OPTIONAL_KEYS(json, ...) (json).by_name(#__VA_ARGS__, true, __VA_ARGS__)

namespace hearsay::io {
class JsonFields;
}
