#pragma once

#include <bitset>

#include "models/linear/terms.h"

namespace hearsay::models::best {

/// Kinds of word and mark that mean the same whatever the event: denial, doubt, hedges, grief, questions and so on.
using Cues = std::bitset<21>;

/// The tokens of a text, with `@` for any mention and `0` for any number. In a script without spaces, its character
/// 1-2-grams.
linear::Bag tokens_of(std::string_view text);

/// It knows English and Chinese words; in other languages only the marks count.
Cues cues_in(const linear::Bag& tokens);

}  // namespace hearsay::models::best
