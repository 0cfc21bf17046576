#include "run/doctor.h"

#include "base/error.h"
#include "cli/command.h"

namespace hearsay::cli {
namespace {

class Doctor : public Command {
 public:
  Description describe() const override {
    return {"doctor", "Checks ranks, devices, collectives and kernels", "mpirun -n 4 hearsay doctor", true};
  }

  void declare(Arguments& arguments) override { arguments.flag("--json", json_, "Print JSON"); }

  void run(const dist::Group& group) override {
    const run::Diagnosis diagnosis = run::diagnose(group);
    if (group.rank() == 0) cli::print(json_ ? diagnosis.json() : diagnosis.text());
    if (!diagnosis.all_reduce.correct) throw Error("the all-reduce gave a wrong sum");
    if (!diagnosis.kernels_agree()) throw Error("the GPU and CPU kernels disagree");
  }

 private:
  bool json_ = false;
};

const bool added = add_command(std::make_unique<Doctor>());

}  // namespace
}  // namespace hearsay::cli
