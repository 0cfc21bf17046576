#pragma once

#include "sources/imported.h"

namespace hearsay::sources {

class Tables : public Imported {
 protected:
  /// Imports a folder that holds just this table.
  std::string stories(std::string_view contents, const std::string& name = "stories.csv", ImportOptions options = {}) {
    std::filesystem::remove_all(scratch / "in");
    write(name, contents);
    options.format = "tables";
    return import(options);
  }
  auto reading(const std::string& contents, const std::string& name = "stories.csv",
               const ImportOptions& options = {}) {
    return [=, this] { stories(contents, name, options); };
  }
};

}  // namespace hearsay::sources
