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
  constexpr size_t kPendingBytes = 8 * io::limits::kMiB;
  if (roots_are_known != roots_are_known_) parse_pending();
  roots_are_known_ = roots_are_known;
  builder_.tolerate(builder_.report(), [&] {
    io::for_each_json_record(file, io::limits::kDocumentBytes, [&](std::string_view record, const Place& place) {
      pending_.push_back({text_.append(record).size(), place});
      if (text_.size() >= kPendingBytes) parse_pending();
    });
  });
}

void RecordReader::parse_pending() {
  std::vector<Batch> batches(std::min<size_t>(pending_.size(), size_t{8} * builder_.threads()));
  base::parallel_for(std::ssize(batches), builder_.threads(), [&](int64_t part, int) {
    Batch& batch = batches[part];
    const io::OnDamage on_damage = builder_.on_damage(batch.report, "records");
    const size_t end = pending_.size() * (part + 1) / batches.size();
    for (size_t i = pending_.size() * part / batches.size(); i < end; ++i) {
      const size_t begin = i == 0 ? 0 : pending_[i - 1].end;
      const Place& place = pending_[i].place;
      io::attempt(on_damage, [&] {
        const JsonDocument document(std::string_view(text_).substr(begin, pending_[i].end - begin), place);
        read_record_(document.object(), place, batch);
      });
    }
  });
  text_.clear();
  pending_.clear();
  for (Batch& batch : batches) add(batch);
}

void RecordReader::add(Batch& batch) {
  if (!pending_.empty()) parse_pending();
  builder_.report().merge(batch.report);
  for (LoosePost& post : batch.posts) {
    const Place place = post.place;
    if (post.story) apply_constants(*place.file, *post.story);
    if (roots_are_known_ && !post.story && !post.root.empty() && !grouper_.has(post.root)) {
      grouper_.skip_orphan(place);
    } else if (grouper_.add(std::move(post))) {
      builder_.report().skip_at("earlier copies of posts that were fetched again", place);
    }
  }
  for (corpus::User& user : batch.profiles) grouper_.profiles().add(std::move(user));
  batch = {};
}

void RecordReader::write() {
  parse_pending();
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
