#include "corpus/selection.h"

namespace hearsay::corpus {

void scan_rows(const Corpus& corpus, std::span<const Row> rows,
               const std::function<void(size_t, std::vector<Thread>&)>& visit) {
  // Reading the unwanted stories in a shorter gap costs less than starting another read.
  constexpr Row kGap = 64;
  for (size_t next = 0; next < rows.size();) {
    size_t last = next;
    while (last + 1 < rows.size() && rows[last + 1] - rows[last] <= kGap) ++last;
    corpus.scan(rows[next], rows[last] + 1, Detail::kAll, [&](Row first, std::vector<Thread>& block) {
      std::vector<Thread> wanted;
      while (next <= last && rows[next] < first + std::ssize(block))
        wanted.push_back(std::move(block[rows[next++] - first]));
      visit(next - wanted.size(), wanted);
    });
  }
}

}  // namespace hearsay::corpus
