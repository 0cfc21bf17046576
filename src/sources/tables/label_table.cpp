#include "sources/tables/label_table.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "sources/builder.h"
#include "sources/inputs.h"
#include "sources/tables/table_reader.h"

namespace hearsay::sources {

void LabelTable::read(const std::string& argument, Builder& builder) {
  const InputPath input = parse_path(argument, builder.options().encoding);
  path_ = input.path;
  base::require_file(input.path);
  const std::vector<File> files = list_input(input, builder.report());
  if (files.size() != 1) throw InputError("{}: --labels takes one table, not {} files", path_, files.size());
  TableReader table(files[0], table_options(builder));
  table.bind({"labels", {"id", "label"}, {"event", "split"}}, builder.columns(), builder.report());
  table.for_each([&](const TableRow& row) {
    const std::string_view id = row.id("id");
    corpus::Story given{.label = base::is_missing_mark(row.name("label")) ? "" : row.name("label"),
                        .event = row.optional_name("event"),
                        .split = row.part("split")};
    Entry& entry = entries_.try_emplace(std::string(id), Entry{.line = row.place().line}).first->second;
    const std::string& earlier = entry.story.label;
    if (!earlier.empty() && !given.label.empty() && corpus::label_key(earlier) != corpus::label_key(given.label)) {
      row.place().refuse("story {} has another label on an earlier line", in_quotes(id));
    }
    keep_annotations(entry.story, given);
    entry.story = std::move(given);
  });
}

std::string LabelTable::key_of(std::string_view id) const {
  return entries_.contains(id) ? std::string(id) : std::string("t3_").append(id);
}

void LabelTable::apply(corpus::Story& story) {
  if (path_.empty()) return;
  if (first_story_.empty()) first_story_ = story.id;
  const auto found = entries_.find(key_of(story.id));
  if (found == entries_.end()) return;
  found->second.is_used = true;
  corpus::Story given = found->second.story;
  keep_annotations(story, given);
  std::tie(story.label, story.event, story.split) = std::tie(given.label, given.event, given.split);
}

void LabelTable::finish(io::ReadReport& report) const {
  if (path_.empty()) return;
  std::vector<int64_t> unused;
  for (const Entry& entry : entries_ | std::views::values) {
    if (!entry.is_used) unused.push_back(entry.line);
  }
  if (unused.size() == entries_.size()) {
    throw InputError("{}: names none of the stories, whose ids look like {}", path_, in_quotes(first_story_));
  }
  if (unused.empty()) return;
  report.skip("labels of unknown stories", base::format("{}:{}", path_, std::ranges::min(unused)), std::ssize(unused));
}

}  // namespace hearsay::sources
