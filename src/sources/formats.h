#pragma once

#include <vector>

#include "sources/builder.h"
#include "sources/folder.h"

namespace hearsay::sources {

// One a format. Each picks its own files out of all that lie under the user's path.

void read_glan(const std::vector<File>& files, Builder& builder);
void read_tables(const std::vector<File>& files, Builder& builder);
void read_twitter_tree(const std::vector<File>& files, Builder& builder);
void read_weibo(const std::vector<File>& files, Builder& builder);
void read_ced(const std::vector<File>& files, Builder& builder);
void read_pheme(const std::vector<File>& files, Builder& builder);
void read_fakehealth(const std::vector<File>& files, Builder& builder);

}  // namespace hearsay::sources
