#pragma once

#include <string>
#include <vector>

#include "io/file.h"
#include "sources/import.h"

/// The paths that the user names, and the files at or below them.
namespace hearsay::sources {

struct InputPath {
  base::Path path;
  io::PathOptions options;
};

/// Reads `PATH` or `PATH:KEY=VALUE,KEY=VALUE`. A file whose own name looks like that is taken as it is. `encoding`
/// applies unless the argument names another.
InputPath parse_path(const std::string& argument, const std::string& encoding);
/// The data's paths, in the order in which they were given.
std::vector<InputPath> data_paths(const ImportOptions& options);

/// The files at or below the path, each with the path's options. See io::list_files.
std::vector<io::File> list_input(const InputPath& input, io::ReadReport& report, bool streams = false);
/// Sorts by path, but compares numbers by value, so that day2.csv comes before day10.csv.
void sort_naturally(std::vector<io::File>& files);

/// Reports the files that nothing opened. Those that share a name, or a folder's name, get a line of their own.
void report_unread(const std::vector<io::File>& files, std::string_view format, io::ReadReport& report);

}  // namespace hearsay::sources
