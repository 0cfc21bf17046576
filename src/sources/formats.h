#pragma once

#include <vector>

#include "io/file.h"
#include "sources/builder.h"

namespace hearsay::sources {

/// Points `slot` at the file. Throws an InputError if it already points at another.
void claim(const File*& slot, const File& file);
/// The only file whose lower-cased name is `name`, or null if there is none.
const File* only_file(const std::vector<File>& files, std::string_view name);

// The importers. Each picks the files of its format out of all those under the user's path.

void read_glan(const std::vector<File>& files, Builder& builder);
void read_tables(const std::vector<File>& files, Builder& builder);
void read_twitter_tree(const std::vector<File>& files, Builder& builder);
void read_weibo(const std::vector<File>& files, Builder& builder);
void read_ced(const std::vector<File>& files, Builder& builder);
void read_pheme(const std::vector<File>& files, Builder& builder);
void read_fakehealth(const std::vector<File>& files, Builder& builder);
void read_ragcl(const std::vector<File>& files, Builder& builder);
void read_rumoureval(const std::vector<File>& files, Builder& builder);
void read_x(const std::vector<File>& files, Builder& builder);
void read_bluesky(const std::vector<File>& files, Builder& builder);
void read_reddit(const std::vector<File>& files, Builder& builder);
void read_mastodon(const std::vector<File>& files, Builder& builder);

}  // namespace hearsay::sources
