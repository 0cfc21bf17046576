#pragma once

#include <cstdint>
#include <vector>

#include "base/schema.h"
#include "corpus/schema.h"

namespace hearsay::models::mglan {

/// What a further metapath between stories leads through.
enum class Through { kFollows, kMentions, kPublishers, kWords };
constexpr std::array<std::string_view, 4> kThroughNames{"follows", "mentions", "publishers", "words"};

/// The `model.*` settings of GLAN and MGLAN.
struct Config {
  /// MGLAN takes its node features from MetaPath2Vec, and GLAN learns them with the classifier.
  bool embeds = true;
  double dropout = 0.5;

  int64_t max_tokens = 50;
  int64_t word_dimensions = 300;
  std::vector<int64_t> windows{3, 4, 5};
  int64_t filters = 100;

  std::vector<corpus::Kind> replies{corpus::Kind::kReply};
  int64_t max_replies = 30;
  int64_t reply_heads = 8;
  int64_t reply_head_width = 16;
  double gate_bias = 0;

  int64_t max_spreaders = 256;
  int64_t node_dimensions = 300;
  int64_t graph_heads = 8;
  int64_t graph_head_width = 38;
  int64_t graph_width = 300;
  double graph_slope = 0.4;
  double graph_dropout = 0.5;
  double edge_dropout = 0.2;

  std::vector<Through> metapaths;

  int64_t hidden = 0;

  void declare(base::Schema& schema);
  int64_t text_width() const { return std::ssize(windows) * filters; }
};

}  // namespace hearsay::models::mglan
