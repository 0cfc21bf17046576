#include <map>

#include "base/format.h"
#include "base/text.h"
#include "io/dates.h"
#include "sources/formats.h"
#include "sources/social.h"

namespace hearsay::sources {
namespace {

namespace chrono = std::chrono;

constexpr chrono::hours kChina{8};

struct Entry {
  const File* source = nullptr;
  const File* reposts = nullptr;
};

/// A date with no year, such as 05月27日 12:07, takes the first year that does not put it before its story.
corpus::Time repost_time(JsonValue date, Cascade& cascade, const File& file) {
  const std::string_view text = date.string();
  const corpus::Time start = cascade.story.time;
  if (text.find("月") > 2 || start == corpus::kNoTime) return read_time(date, cascade.report, file, kChina);
  const auto earliest = chrono::sys_time<chrono::milliseconds>(chrono::milliseconds(start)) - chrono::days(1);
  const int first_year = static_cast<int>(chrono::year_month_day(chrono::floor<chrono::days>(earliest)).year());
  for (int year = first_year; year <= first_year + 4; ++year) {
    try {
      const corpus::Time time = io::parse_date(base::format("{}年{}", year, text), io::DateStyle::kUnknown, kChina);
      if (time < earliest.time_since_epoch().count()) continue;
      cascade.report.note("dates with no year, in the first year that fits", file.path());
      return time;
    } catch (const InputError&) {
      // 29 February needs a leap year.
      continue;
    }
  }
  return read_time(date, cascade.report, file, kChina);
}

void read_source(const File& file, Cascade& cascade) {
  const JsonDocument document(file);
  const auto [text, user, time, likes] = document.object().pick("text", "user", "time", "likes");
  // The name is NUMBER_MID_UID, and the file itself holds neither id.
  auto ids = base::split(file.stem(), '_');
  if (ids.size() != 3) ids = {"", file.stem(), ""};
  const auto [created, verified, followers, friends, statuses] =
      user.pick("time", "verified", "followers", "friends", "messages");
  if (!user.is_object()) cascade.report.note("sources with no profile", file.path());
  const Row author = !user.is_object() ? cascade.user(ids[2])
                                       : cascade.profile({.id = std::string(ids[2]),
                                                          .created = read_time(created, cascade.report, file, kChina),
                                                          .verified = verified.flag(),
                                                          .followers = followers.count(),
                                                          .friends = friends.count(),
                                                          .statuses = statuses.count()});
  cascade.story = {.id = std::string(file.stem()), .text = text.text()};
  cascade.add_source({.id = std::string(ids[1]),
                      .user = author,
                      .time = read_time(time, cascade.report, file, kChina),
                      .text = text.text(),
                      .likes = likes.count()});
}

void read_reposts(const File& file, Cascade& cascade) {
  const JsonDocument document(file);
  for (const JsonValue repost : document.objects()) {
    const auto [mid, uid, parent, text, date] = repost.pick("mid", "uid", "parent", "text", "date");
    cascade.add({.id = mid.text(),
                 .user = cascade.user(uid.text()),
                 .kind = Kind::kRepost,
                 .time = repost_time(date, cascade, file),
                 .text = std::string(weibo_comment(text.string(), cascade.report, file))},
                parent.text(), file.path());
  }
  cascade.link(file.path());
}

}  // namespace

void read_ced(const std::vector<File>& files, Builder& builder) {
  std::map<std::string, Entry> entries;
  for (const File& file : files) {
    if (file.extension() != ".json") continue;
    if (file.name(1) == "original-microblog") claim(entries[std::string(file.stem())].source, file);
    if (file.name(1) == "rumor-repost" || file.name(1) == "non-rumor-repost") {
      claim(entries[std::string(file.stem())].reposts, file);
    }
  }
  builder.read_each(entries, "stories", [&](const std::string&, const Entry& entry, Cascade& cascade) {
    if (entry.source == nullptr) return cascade.report.skip("repost files with no source", entry.reposts->path());
    const bool has_source = builder.tolerate(cascade.report, [&] { read_source(*entry.source, cascade); });
    if (!has_source || entry.reposts == nullptr) return;
    cascade.story.label = entry.reposts->name(1) == "rumor-repost" ? "rumor" : "non-rumor";
    builder.tolerate(cascade.report, [&] { read_reposts(*entry.reposts, cascade); });
  });
}

}  // namespace hearsay::sources
