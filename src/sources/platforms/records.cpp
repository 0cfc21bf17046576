#include "sources/platforms/records.h"

#include "base/parallel.h"
#include "io/json_records.h"
#include "io/stream.h"

namespace hearsay::sources {

std::string Batch::add_profile(corpus::User user) {
  return user.id.empty() ? "" : profiles.emplace_back(std::move(user)).id;
}

bool RecordReader::is_json(const File& file) {
  const std::string extension = io::inner_extension(file);
  return file.options().is_alone || extension == ".json" || extension == ".jsonl" || extension == ".ndjson" ||
         (extension.empty() && io::is_compressed(file));
}

void RecordReader::read(const File& file, bool roots_are_known) {
  if (roots_are_known != roots_are_known_) flush();
  roots_are_known_ = roots_are_known;
  const size_t round_bytes = io::limits::kMiB * std::min(builder_.threads(), 32);
  builder_.tolerate(builder_.report(), [&] {
    io::for_each_json_record(file, io::limits::kDocumentBytes, [&](std::string_view record, const Place& place) {
      pending_.push_back({text_.append(record).size(), place});
      if (text_.size() >= round_bytes) parse_pending();
    });
  });
}

void RecordReader::parse(size_t first, size_t last, Batch& batch) const {
  const io::OnDamage on_damage = builder_.on_damage(batch.report, "records");
  for (size_t i = first; i < last; ++i) {
    const size_t begin = i == 0 ? 0 : pending_[i - 1].end;
    const Place& place = pending_[i].place;
    io::attempt(on_damage, [&] {
      const JsonDocument document(std::string_view(text_).substr(begin, pending_[i].end - begin), place);
      read_record_(document.object(), place, batch);
    });
  }
}

void RecordReader::parse_pending() {
  const size_t parts = size_t{8} * builder_.threads();
  parsing_.resize(parts);
  // One thread adds the previous round's posts, in order, while the others start on this round.
  base::parallel_for(std::ssize(parsing_) + 1, builder_.threads(), [&](int64_t item, int) {
    if (item > 0)
      return parse(pending_.size() * (item - 1) / parts, pending_.size() * item / parts, parsing_[item - 1]);
    for (Batch& batch : parsed_) merge(batch);
  });
  std::swap(parsed_, parsing_);
  has_parsed_ = !pending_.empty();
  text_.clear();
  pending_.clear();
}

void RecordReader::flush() {
  while (!pending_.empty() || has_parsed_) parse_pending();
}

void RecordReader::merge(Batch& batch) {
  builder_.report().merge(batch.report);
  for (LoosePost& post : batch.posts) {
    const Place place = post.place;
    if (post.story) apply_constants(*place.file, *post.story);
    if (roots_are_known_ && !post.story && !post.root.empty() && !grouper_.has(post.root)) {
      grouper_.skip_orphan(place);
    } else if (grouper_.add(std::move(post))) {
      builder_.report().skip_at("other copies of posts that were fetched more than once", place);
    }
  }
  for (corpus::User& user : batch.profiles) grouper_.profiles().add(std::move(user));
  batch.posts.clear();
  batch.profiles.clear();
  batch.report = {};
}

void RecordReader::add(Batch& batch) {
  flush();
  merge(batch);
}

void RecordReader::write() {
  flush();
  grouper_.write();
}

void read_json_records(const std::vector<File>& files, Builder& builder, ReadRecord read_record) {
  RecordReader reader(builder, read_record);
  for (const File& file : files) {
    if (RecordReader::is_json(file)) reader.read(file);
  }
  reader.write();
}

std::unique_ptr<corpus::Story> story_with_tags(JsonValue tags, std::string_view field) {
  auto story = std::make_unique<corpus::Story>();
  for (const JsonValue tag : tags.items()) {
    const std::string_view name = tag[field].otherwise(tag).string();
    if (!name.empty()) story->tags.emplace_back(name.substr(name.starts_with('#') ? 1 : 0));
  }
  return story;
}

}  // namespace hearsay::sources
