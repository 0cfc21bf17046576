#pragma once

#include <memory>
#include <string>

#include "base/schema.h"
#include "embed/settings.h"
#include "graph/graph.h"
#include "models/task.h"

namespace hearsay::models {

class Model;
struct Settings;

/// A kind of model: its `model.*` settings, and how to make one.
class Recipe {
 public:
  virtual ~Recipe() = default;
  virtual void declare(base::Schema& schema) = 0;
  /// Collective. Fits the vocabulary and the like on training stories, and returns an untrained model.
  virtual std::unique_ptr<Model> prepare(const Task& task, const Settings& shared) const = 0;
};

struct TextSettings {
  std::string vectors;
  int64_t min_count = 2;
};

struct Settings {
  std::string kind = "mglan";
  std::shared_ptr<Recipe> recipe;
  TextSettings text;
  graph::Settings graph;
  embed::Settings embed;

  /// The other `model.*` keys depend on `model.kind`, so that is read from the document first.
  void declare(base::Schema& schema, const base::Document& document);
};

}  // namespace hearsay::models
