#include "graph/metapath.h"

#include <algorithm>

#include "base/error.h"
#include "base/format.h"
#include "base/schema.h"
#include "base/text.h"

namespace hearsay::graph {
namespace {

const std::vector<std::string> kTypes{"story", "user"};
const std::vector<std::string> kRelations{"spread", "follow", "followed", "mention", "mentioned"};

}  // namespace

Metapath Metapath::parse(const std::string& text) {
  std::string spaced = text;
  std::ranges::replace(spaced, '-', ' ');
  const auto words = base::words(spaced);
  if (words.size() < 3 || words.size() % 2 == 0 || words.front() != words.back()) {
    throw InputError("expected a cycle such as \"user -spread- story -spread- user\", not \"{}\"", text);
  }
  const auto type_at = [&](size_t i) {
    return static_cast<NodeType>(base::Schema::choose(std::string(words[i]), kTypes));
  };
  Metapath path;
  for (size_t i = 0; i + 2 < words.size(); i += 2) {
    const Hop hop{type_at(i), static_cast<Relation>(base::Schema::choose(std::string(words[i + 1]), kRelations))};
    const NodeType to = type_at(i + 2);
    if (hop.relation == Relation::kSpread ? hop.from == to : hop.from != NodeType::kUser || to != NodeType::kUser) {
      throw InputError("{} does not join a {} to a {}", words[i + 1], words[i], words[i + 2]);
    }
    path.hops.push_back(hop);
  }
  return path;
}

std::string Metapath::text() const {
  std::string text;
  for (const Hop& hop : hops) {
    text += base::format("{} -{}- ", kTypes[static_cast<int>(hop.from)], kRelations[static_cast<int>(hop.relation)]);
  }
  return text + kTypes[static_cast<int>(hops[0].from)];
}

}  // namespace hearsay::graph
