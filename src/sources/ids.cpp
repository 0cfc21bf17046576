#include "sources/ids.h"

#include "base/error.h"
#include "base/files.h"

namespace hearsay::sources {

size_t Ids::locate(std::string_view id, uint32_t hash) const {
  for (size_t at = hash;; ++at) {
    at &= slots_.size() - 1;
    const Slot& slot = slots_[at];
    if (slot.row == kFree || (slot.hash == hash && (*this)[slot.row] == id)) return at;
  }
}

void Ids::grow() {
  if (slots_.size() > kFree) throw InputError("the data holds more than the limit of {} distinct ids", size() - 1);
  for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
    if (slot.row == kFree) continue;
    size_t at = slot.hash;
    while (slots_[at &= slots_.size() - 1].row != kFree) ++at;
    slots_[at] = slot;
  }
}

std::pair<corpus::Row, bool> Ids::insert(std::string_view id) {
  if (2 * size() > std::ssize(slots_)) grow();
  const auto hash = static_cast<uint32_t>(base::hash(id));
  Slot& slot = slots_[locate(id, hash)];
  if (slot.row != kFree) return {slot.row, false};
  slot = {hash, static_cast<uint32_t>(size())};
  offsets_.push_back(bytes_.append(id).size());
  return {slot.row, true};
}

void Ids::prefetch(std::string_view id) const { __builtin_prefetch(&slots_[base::hash(id) & (slots_.size() - 1)]); }

corpus::Row Ids::find(std::string_view id) const {
  const uint32_t row = slots_[locate(id, static_cast<uint32_t>(base::hash(id)))].row;
  return row == kFree ? corpus::kNoRow : corpus::Row{row};
}

}  // namespace hearsay::sources
