#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <malloc.h>

#include <csignal>

#include "base/process_hooks.h"
#include "base/system.h"
#include "checkpoint/manager.h"
#include "cli/commands.h"

namespace hearsay::cli {
namespace {

/// Until this is called the signals end the process, which is right for work that cannot save a checkpoint.
void catch_stop_signals() {
  struct sigaction action{};
  action.sa_handler = [](int) { checkpoint::stop_flag = true; };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGTERM, SIGUSR1}) ::sigaction(signal, &action, nullptr);
  // A write past the limit on file size should fail with a message, like any other failed write.
  std::signal(SIGXFSZ, SIG_IGN);
}

void tune_for_tensors(int threads) {
  // Adam's moments decay into denormals, which are many times slower. Each thread has its own flush-to-zero flag.
  at::parallel_for(0, threads, 1, [](int64_t, int64_t) { at::Context::setFlushDenormal(true); });
  // cuDNN would otherwise round float32 operands to 10 bits.
  at::globalContext().setAllowTF32CuDNN(false);
  // By default malloc returns large blocks to the kernel, so every step would fault its tensors' pages in again.
  ::mallopt(M_MMAP_THRESHOLD, 32 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 1 << 30);
}

}  // namespace

void configure_process() {
  base::process_hooks = {catch_stop_signals, tune_for_tensors, [](int status) { std::_Exit(status); }};
  base::limit_vector_target();
  // LLVM's OpenMP threads otherwise spin for 200 ms after each operation, on the cores that our own threads need.
  ::setenv("KMP_BLOCKTIME", "1", /*replace=*/0);
}

}  // namespace hearsay::cli
