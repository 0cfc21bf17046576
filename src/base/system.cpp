#include "base/system.h"

#include <hwy/targets.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>

#include "base/error.h"
#include "base/text.h"

namespace hearsay::base {
namespace {

/// The word that follows `key` in one of the kernel's tables; with no key, the file's first word.
std::string kernel_word(const std::filesystem::path& path, std::string_view key) {
  std::ifstream in(path);
  std::string word;
  while (!key.empty() && in >> word && word != key) {
  }
  return in >> word ? word : "";
}

std::optional<int64_t> kernel_figure(const std::filesystem::path& path, std::string_view key = {}) {
  return parse_number<int64_t>(kernel_word(path, key));
}

}  // namespace

std::string host_name() {
  std::string name(256, '\0');
  ::gethostname(name.data(), name.size() - 1);
  return name.substr(0, name.find('\0'));
}

std::string core_list() { return kernel_word("/proc/self/status", "Cpus_allowed_list:"); }

int64_t environment_number(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? 0 : parse_number<int64_t>(text).value_or(0);
}

int64_t available_memory() {
  int64_t bytes = kernel_figure("/proc/meminfo", "MemAvailable:").value_or(INT64_MAX / 1024) * 1024;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const auto fields = split(line, ':');
    const bool is_v2 = fields.size() == 3 && fields[1].empty();
    if (!is_v2 && (fields.size() != 3 || fields[1] != "memory")) continue;
    // Slurm sets its limit on the job, a few levels above the process.
    for (std::filesystem::path group = fields[2];; group = group.parent_path()) {
      const auto folder = (is_v2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory") / group.relative_path();
      if (const auto limit = kernel_figure(folder / (is_v2 ? "memory.max" : "memory.limit_in_bytes"))) {
        bytes =
            std::min(bytes, *limit - kernel_figure(folder / "memory.stat", is_v2 ? "anon" : "total_rss").value_or(0));
      }
      if (!group.has_relative_path()) break;
    }
  }
  return bytes;
}

int64_t peak_memory() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * 1024;
}

std::shared_ptr<void> zeroed_huge_pages(size_t bytes) {
  void* pages = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  ::madvise(pages, bytes, MADV_HUGEPAGE);
  return {pages, [bytes](void* begin) { ::munmap(begin, bytes); }};
}

void limit_vector_target() {
  const char* variable = std::getenv("HEARSAY_VECTORS");
  if (variable == nullptr || *variable == '\0') return;
  const std::string name = lower(variable);
  if (name != "avx2" && name != "sse2") throw InputError("HEARSAY_VECTORS takes avx2 or sse2, not \"{}\"", variable);
  // Highway gives wider targets lower bits.
  hwy::DisableTargets((name == "avx2" ? HWY_AVX2 : HWY_SSE2) - 1);
}

std::string vector_target() { return hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()); }

}  // namespace hearsay::base
