#pragma once

#include <string>
#include <string_view>

namespace hearsay::report {

/// Text for an element or a quoted attribute of HTML or SVG.
std::string escaped(std::string_view text);

/// About how wide the text is, in ems. A page is made without its reader's fonts.
double width_of(std::string_view text);
/// Cut between characters to that many ems, with an ellipsis.
std::string shortened(std::string_view text, double ems);

}  // namespace hearsay::report
