#include "sweep/sweep.h"

#include "cli/command.h"

namespace hearsay::cli {
namespace {

class Sweep : public Command {
 public:
  Description describe() const override {
    return {"sweep", "Runs a grid of settings, and ranks them on validation stories",
            "hearsay sweep mglan-table corpus=twitter16.h5 out=runs/table", true};
  }

  void declare(Arguments& arguments) override {
    arguments.required("GRID", grid_, "A YAML file, or a built-in grid's name");
    arguments.optional("SETTINGS", overrides_, "Overrides, as key=value, sweep.key=value or grid.key=[a,b]");
    arguments.flag("--dry-run", dry_run_, "Lists the trials and what they will share, and runs none");
    arguments.flag("--retry", retry_, "Runs failed trials again");
    arguments.force(force_);
  }

  void run(const dist::Group& group) override {
    const sweep::Grid grid = sweep::Grid::load(grid_, overrides_);
    cli::print(dry_run_ ? sweep::list_trials(grid, group) : sweep::run_grid(grid, retry_, force_, group));
  }

 private:
  std::string grid_;
  std::vector<std::string> overrides_;
  bool dry_run_ = false;
  bool retry_ = false;
  bool force_ = false;
};

const bool kAdded = add_command(std::make_unique<Sweep>());

}  // namespace
}  // namespace hearsay::cli
