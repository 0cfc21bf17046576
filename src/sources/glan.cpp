#include <algorithm>

#include "base/format.h"
#include "base/text.h"
#include "sources/formats.h"
#include "sources/social.h"

namespace hearsay::sources {
namespace {

class GlanReader {
 public:
  explicit GlanReader(Builder& builder) : builder_(builder) {}

  void read_stories(const File& file, Part part) {
    io::for_each_line(file, [&](std::string_view line, const Place& place) {
      const size_t first = line.find('\t');
      const size_t last = line.rfind('\t');
      const std::string_view id = base::trim(line.substr(0, first));
      if (first == last || id.empty()) place.refuse("expected an id, a text and a label, with tabs between them");
      if (!ids_.insert(id).second) place.refuse("story {} appears twice", in_quotes(id));
      threads_.emplace_back().story = {.id = std::string(id),
                                       .text = std::string(line.substr(first + 1, last - first - 1)),
                                       .label = std::string(base::trim(line.substr(last + 1))),
                                       .time = tweet_time(id),
                                       .split = part};
    });
  }

  void read_graph(const File& file) {
    io::for_each_line(file, [&](std::string_view line, const Place& place) {
      const auto fields = base::words(line);
      const Row row = ids_.find(fields[0]);
      if (row == kNoRow) return builder_.report().skip("graph lines of unknown stories", place.text());
      for (const std::string_view edge : std::span(fields).subspan(1)) add_edge(threads_[row], edge, place);
    });
    if (builder_.users().size() > 0 || ids_.size() == 0) return;
    Place{&file, 1}.refuse("gives no story an edge; expected lines such as \"{} USER:WEIGHT USER:WEIGHT\"", ids_[0]);
  }

  void read_replies(const File& file) {
    const Row row = ids_.find(file.stem());
    if (row == kNoRow) return builder_.report().skip("reply files of unknown stories", file.path());
    io::for_each_line(file, [&](std::string_view line, const Place&) {
      threads_[row].posts.push_back({.kind = Kind::kReply, .text = std::string(base::trim(line))});
    });
  }

  void finish() {
    for (corpus::Thread& thread : threads_) {
      const auto replies = std::ranges::count(thread.posts, Kind::kReply, &corpus::Post::kind);
      if (replies == 0) builder_.report().note("stories with no replies", thread.story.id);
      if (replies == std::ssize(thread.posts)) builder_.report().note("stories with no edges", thread.story.id);
      builder_.add(std::move(thread));
    }
  }

 private:
  void add_edge(corpus::Thread& thread, std::string_view edge, const Place& place) {
    const size_t colon = edge.rfind(':');
    const double weight = base::parse_number<double>(edge.substr(colon + 1)).value_or(0);
    if (colon == 0 || colon == std::string_view::npos || !(weight >= 1 / kLongestDelayMinutes && weight <= 1)) {
      place.refuse("expected user:weight with a weight above 0 and at most 1, not {}", in_quotes(edge));
    }
    const Row user = builder_.user(edge.substr(0, colon));
    const bool is_author = weight == 1 && thread.story.author == kNoRow;
    if (is_author) thread.story.author = user;
    thread.posts.push_back({.user = user,
                            .kind = is_author ? Kind::kShare : Kind::kRepost,
                            .time = minutes_after(thread.story.time, 1 / weight - 1)});
  }

  Builder& builder_;
  base::Interner ids_;
  std::vector<corpus::Thread> threads_;
};

}  // namespace

void read_glan(const std::vector<File>& files, Builder& builder) {
  GlanReader reader(builder);
  const File* first = nullptr;
  for (const auto& [extension, part] :
       {std::pair(".train", Part::kTrain), std::pair(".dev", Part::kValidation), std::pair(".test", Part::kTest)}) {
    for (const File& file : files) {
      if (file.extension() != extension) continue;
      if (first == nullptr) first = &file;
      if (file.folder() != first->folder() || file.stem() != first->stem()) {
        throw InputError("{} and {} belong to two data sets; choose a folder with --set NAME", first->path(),
                         file.path());
      }
      reader.read_stories(file, part);
    }
  }
  if (first == nullptr) return;

  const std::string graph_name = base::format("{}_graph.txt", first->stem());
  const File* graph = only_file(files, base::lower(graph_name));
  if (graph == nullptr) throw InputError("{}: has no {} beside it", first->path(), graph_name);
  reader.read_graph(*graph);

  std::vector<File> replies;
  std::ranges::copy_if(files, std::back_inserter(replies), [](const File& file) { return file.name(1) == "replies"; });
  for (const File& file : files) {
    if (replies.empty() && file.name().starts_with("replies.") && io::is_archive(file)) {
      replies = io::unpack(file, builder.report());
    }
  }
  for (const File& file : replies) reader.read_replies(file);
  reader.finish();
}

}  // namespace hearsay::sources
