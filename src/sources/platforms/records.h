#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "sources/social.h"
#include "sources/thread_grouper.h"

/// What the readers of platforms' APIs and dumps share. Each turns a JSON record into posts and profiles.
namespace hearsay::sources {

/// What one worker thread has read.
struct Batch {
  std::vector<LoosePost> posts;
  std::vector<corpus::User> profiles;
  ReadReport report;

  /// Returns the user's id.
  std::string add_profile(corpus::User user);
};

/// Throws an InputError for a record that is not of its platform.
using ReadRecord = void (*)(JsonValue record, const Place& place, Batch& batch);

/// Streams JSON files, and parses their records in parallel. The corpus does not depend on the threads.
class RecordReader {
 public:
  RecordReader(Builder& builder, ReadRecord read_record)
      : builder_(builder), read_record_(read_record), grouper_(builder) {}

  /// Whether it is a JSON file, or the only file of its path. It may be compressed.
  static bool is_json(const File& file);

  /// If `roots_are_known`, a post whose root has not been read is left out at once, and takes no memory.
  void read(const File& file, bool roots_are_known = false);
  /// Adds posts that were read in some other way, and empties the batch.
  void add(Batch& batch);
  void write();

 private:
  struct Record {
    size_t end;
    Place place;
  };

  void parse(size_t first, size_t last, Batch& batch) const;
  void parse_pending();
  void merge(Batch& batch);
  void flush();

  Builder& builder_;
  ReadRecord read_record_;
  ThreadGrouper grouper_;
  /// The records that wait to be parsed, one after another.
  std::string text_;
  std::vector<Record> pending_;
  /// What was parsed in the previous round, and waits to be merged.
  std::vector<Batch> parsed_;
  bool has_parsed_ = false;
  /// The two lists take turns, and keep their memory.
  std::vector<Batch> parsing_;
  bool roots_are_known_ = false;
};

/// Reads every JSON file among `files`, and writes the threads.
void read_json_records(const std::vector<File>& files, Builder& builder, ReadRecord read_record);

/// The story that a post starts, with the `field` of each of the `tags`.
std::unique_ptr<corpus::Story> story_with_tags(JsonValue tags, std::string_view field);

/// Reads a submission, a comment or a listing of them. RumourEval holds these too.
void read_reddit_record(JsonValue record, const Place& place, Batch& batch);

}  // namespace hearsay::sources
