#pragma once

#include <string>
#include <string_view>

namespace hearsay::report {

/// Escapes text for an element or a quoted attribute of HTML or SVG.
std::string escaped(std::string_view text);

/// About how wide the text is, in ems. It is an estimate, since the reader's fonts are not known.
double width_of(std::string_view text);
/// Cuts text that is wider than `ems` between two characters, and adds an ellipsis.
std::string shortened(std::string_view text, double ems);

}  // namespace hearsay::report
