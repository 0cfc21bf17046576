#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace hearsay::io {

struct Place;

/// Counts, by reason, what a reader skipped or had to repair.
class ReadReport {
 public:
  /// `what` is a plural, such as "repeated posts". Only the first `where` of each reason is shown.
  void skip(std::string_view what, std::string_view where, int64_t count = 1) { add(skipped_, what, where, count); }
  /// Like skip(), for things that were kept.
  void note(std::string_view what, std::string_view where, int64_t count = 1) { add(noted_, what, where, count); }
  // These spell out the place only the first time.
  void skip_at(std::string_view what, const Place& place, int64_t count = 1) { add(skipped_, what, place, count); }
  void note_at(std::string_view what, const Place& place, int64_t count = 1) { add(noted_, what, place, count); }
  void merge(const ReadReport& later);
  /// One line for each reason.
  std::string text() const;

 private:
  struct Tally {
    int64_t count = 0;
    std::string first;
  };
  using Tallies = std::map<std::string, Tally, std::less<>>;

  static void add(Tallies& tallies, std::string_view what, std::string_view where, int64_t count);
  static void add(Tallies& tallies, std::string_view what, const Place& place, int64_t count);

  Tallies skipped_;
  Tallies noted_;
};

}  // namespace hearsay::io
