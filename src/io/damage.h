#pragma once

#include <functional>

#include "base/error.h"

namespace hearsay::io {

/// Bad input that leaving out one row would not mend, such as dates whose order the user must choose.
class UnskippableError : public InputError {
 public:
  using InputError::InputError;
};

/// Is told of a row or a record that cannot be read. If it returns, reading goes on with the next one.
using OnDamage = std::function<void(const InputError&)>;

/// Runs `step`, and returns whether it succeeded. With no `on_damage`, its error passes through.
bool attempt(const OnDamage& on_damage, const auto& step) {
  try {
    step();
    return true;
  } catch (const UnskippableError&) {
    throw;
  } catch (const InputError& error) {
    if (!on_damage) throw;
    on_damage(error);
    return false;
  }
}

}  // namespace hearsay::io
