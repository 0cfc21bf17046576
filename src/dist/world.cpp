#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

#include "base/error.h"
#include "base/progress.h"
#include "base/system.h"
#include "base/text.h"
#include "dist/communicator.h"
#include "dist/group.h"

namespace hearsay::dist {
namespace {

/// A single process does not start MPI, which would take up to a second and gain nothing.
bool launched_by_mpi() {
  return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"},
                             [](const char* name) { return std::getenv(name) != nullptr; });
}

/// Without an MPI plug-in, srun starts separate one-rank jobs, which would all write one folder.
void require_one_job(const Group& world) {
  const int tasks = base::environment_number("SLURM_STEP_NUM_TASKS");
  // Under mpirun, Slurm's tasks are mpirun's daemons.
  if (tasks <= 1 || tasks == world.size() || std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr) return;
  if (base::environment_number("SLURM_PROCID") != 0) base::mute();
  throw InputError("Slurm started {} tasks, but MPI sees {}; use `srun --mpi=pmix`, or mpirun inside sbatch", tasks,
                   world.size());
}

int run(const Group& world, const std::function<void(const Group&)>& program) {
  if (world.rank() != 0) base::mute();
  try {
    world.together([&] {
      require_one_job(world);
      program(world);
    });
    return 0;
  } catch (const Error& error) {
    base::note("hearsay: {}", error.what());
    return error.status();
  }
}

}  // namespace

std::string mpi_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  // Open MPI follows the release with a comma, and MPICH with further lines.
  const std::string_view whole(text.data());
  return base::join(base::words(whole.substr(0, whole.find_first_of(",\n"))), " ");
}

int run_world(const std::function<void(const Group&)>& program) {
  if (!launched_by_mpi()) return run(Group(), program);
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm world = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &world);
  const int status = run(Group(std::make_shared<Communicator>(world)), program);
  // Flush now, because the launcher kills the other ranks as soon as one exits with a failure.
  std::fflush(nullptr);
  MPI_Finalize();
  return status;
}

}  // namespace hearsay::dist
