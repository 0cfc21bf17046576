#include "cli/command.h"
#include "eval/audit.h"

namespace hearsay::cli {
namespace {

class Inspect : public Command {
 public:
  Description describe() const override {
    return {"inspect", "Counts what a corpus holds, and warns of leaks", "hearsay inspect twitter15.h5"};
  }

  void declare(Arguments& arguments) override {
    arguments.required("corpus", path_, "The corpus file");
    arguments.flag("--json", json_, "Print JSON");
  }

  void run(const dist::Group&) override {
    const eval::Audit audit = eval::audit(corpus::Corpus(path_));
    cli::print(json_ ? audit.json() : audit.text());
  }

 private:
  std::string path_;
  bool json_ = false;
};

const bool added = add_command(std::make_unique<Inspect>());

}  // namespace
}  // namespace hearsay::cli
