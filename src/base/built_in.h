#pragma once

#include <map>
#include <string>

namespace hearsay::base {

std::string version();
std::string commit();
/// The text of each file in configs/, by its name without the extension.
std::map<std::string, std::string> presets();
/// The same for configs/grids/.
std::map<std::string, std::string> grids();
/// The text of src/report/page.css.
std::string page_style();

}  // namespace hearsay::base
