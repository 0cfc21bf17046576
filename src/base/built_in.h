#pragma once

#include <map>
#include <string>

namespace hearsay::base {

std::string version();
std::string commit();
/// The text of each file in configs/, by its bare name.
std::map<std::string, std::string> presets();

}  // namespace hearsay::base
