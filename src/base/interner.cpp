#include "base/interner.h"

#include "base/error.h"
#include "base/files.h"

namespace hearsay::base {

size_t Interner::locate(std::string_view id, uint32_t hash) const {
  for (size_t at = hash;; ++at) {
    at &= slots_.size() - 1;
    const Slot& slot = slots_[at];
    if (slot.index == kFree || (slot.hash == hash && (*this)[slot.index] == id)) return at;
  }
}

void Interner::grow() {
  if (slots_.size() > kFree) throw InputError("the data holds more than the limit of {} distinct ids", size() - 1);
  for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
    if (slot.index == kFree) continue;
    size_t at = slot.hash;
    while (slots_[at &= slots_.size() - 1].index != kFree) ++at;
    slots_[at] = slot;
  }
}

std::pair<int64_t, bool> Interner::insert(std::string_view id) {
  if (2 * size() > std::ssize(slots_)) grow();
  const auto hash = static_cast<uint32_t>(base::hash(id));
  Slot& slot = slots_[locate(id, hash)];
  if (slot.index != kFree) return {slot.index, false};
  slot = {hash, static_cast<uint32_t>(size())};
  offsets_.push_back(bytes_.append(id).size());
  return {slot.index, true};
}

void Interner::prefetch(std::string_view id) const {
  __builtin_prefetch(&slots_[base::hash(id) & (slots_.size() - 1)]);
}

int64_t Interner::find(std::string_view id) const {
  const uint32_t index = slots_[locate(id, static_cast<uint32_t>(base::hash(id)))].index;
  return index == kFree ? kAbsent : int64_t{index};
}

}  // namespace hearsay::base
