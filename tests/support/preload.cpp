// A library for LD_PRELOAD that imitates a cluster's faults. Each is off unless its variable is set.
//
// | Variable         | Does                                                                                      |
// |------------------|-------------------------------------------------------------------------------------------|
// | PRELOAD_NFS      | Below this folder, a name that was found absent stays so until this process lists or       |
// |                  | changes the folder that holds it                                                          |
// | PRELOAD_SKEW     | Puts the clock this many seconds ahead                                                    |
// | PRELOAD_COUNT    | At the end, each rank prints how many MPI collectives it began                            |
// | PRELOAD_DELAY_MS | Delays each collective                                                                    |
// | PRELOAD_FAIL     | On rank 1, the collective with this number fails to start                                 |

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <mpi.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <thread>

namespace {

template <class Function>
Function* original(Function* /*like*/, const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

long number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::strtol(text, nullptr, 10) : 0;
}

/// NFS's cache of absent names. It is never destroyed, since files are looked up until the process ends.
struct AbsentNames {
  static AbsentNames& get() {
    static auto* const names = new AbsentNames;
    return *names;
  }
  static std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/')); }

  /// Runs `look_up`, which returns a negative number on failure, unless the cache has the answer.
  template <class LookUp>
  int consult(const char* path, LookUp look_up) {
    const char* root = std::getenv("PRELOAD_NFS");
    if (root == nullptr || !std::string_view(path).starts_with(root)) return look_up();
    const std::scoped_lock lock(mutex);
    if (by_folder[folder_of(path)].contains(path)) {
      errno = ENOENT;
      return -1;
    }
    const int result = look_up();
    if (result < 0 && errno == ENOENT) by_folder[folder_of(path)].insert(path);
    return result;
  }

  void forget(const std::string& folder) {
    const std::scoped_lock lock(mutex);
    by_folder.erase(folder);
  }

  std::recursive_mutex mutex;
  std::map<std::string, std::set<std::string>> by_folder;
};

long collectives = 0;

/// Whether the collective may start.
bool admit() {
  std::this_thread::sleep_for(std::chrono::milliseconds(number_in("PRELOAD_DELAY_MS")));
  return ++collectives != number_in("PRELOAD_FAIL") || number_in("PMIX_RANK") != 1;
}

}  // namespace

// NOLINTBEGIN(readability-*,modernize-avoid-variadic-functions): the names and signatures are those of the C libraries.
extern "C" {

int __xstat(int version, const char* path, struct stat* status) {
  return AbsentNames::get().consult(path, [&] { return original(__xstat, "__xstat")(version, path, status); });
}

int __xstat64(int version, const char* path, struct stat64* status) {
  return AbsentNames::get().consult(path, [&] { return original(__xstat64, "__xstat64")(version, path, status); });
}

int openat(int folder, const char* path, int flags, ...) {
  std::va_list more;
  va_start(more, flags);
  const auto mode = va_arg(more, mode_t);
  va_end(more);
  const auto open = [&] { return original(openat, "openat")(folder, path, flags, mode); };
  if ((flags & O_DIRECTORY) == 0) return open();
  const int result = AbsentNames::get().consult(path, open);
  if (result >= 0) AbsentNames::get().forget(path);
  return result;
}

int mkdir(const char* path, mode_t mode) {
  AbsentNames::get().forget(AbsentNames::folder_of(path));
  return original(mkdir, "mkdir")(path, mode);
}

int rename(const char* from, const char* to) {
  AbsentNames::get().forget(AbsentNames::folder_of(to));
  return original(rename, "rename")(from, to);
}

int clock_gettime(clockid_t clock, timespec* time) {
  static const auto real = original(clock_gettime, "clock_gettime");
  const int result = real(clock, time);
  if (clock == CLOCK_REALTIME) time->tv_sec += number_in("PRELOAD_SKEW");
  return result;
}

int MPI_Iallreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                   MPI_Request* request) {
  return admit() ? PMPI_Iallreduce(in, out, count, type, op, comm, request) : MPI_ERR_OTHER;
}

int MPI_Iallgather(const void* in, int in_count, MPI_Datatype in_type, void* out, int out_count, MPI_Datatype out_type,
                   MPI_Comm comm, MPI_Request* request) {
  return admit() ? PMPI_Iallgather(in, in_count, in_type, out, out_count, out_type, comm, request) : MPI_ERR_OTHER;
}

int MPI_Ialltoallv(const void* in, const int in_counts[], const int in_starts[], MPI_Datatype in_type, void* out,
                   const int out_counts[], const int out_starts[], MPI_Datatype out_type, MPI_Comm comm,
                   MPI_Request* request) {
  if (!admit()) return MPI_ERR_OTHER;
  return PMPI_Ialltoallv(in, in_counts, in_starts, in_type, out, out_counts, out_starts, out_type, comm, request);
}

int MPI_Finalize() {
  if (number_in("PRELOAD_COUNT") != 0) std::fprintf(stderr, "collectives: %ld\n", collectives);
  return PMPI_Finalize();
}

}  // extern "C"
// NOLINTEND(readability-*,modernize-avoid-variadic-functions)
