#include "sources/fetch.h"

#include "base/format.h"
#include "cli/command.h"

namespace hearsay::cli {
namespace {

class Fetch : public Command {
 public:
  Description describe() const override {
    return {"fetch", "Downloads a public data set, checks it and imports it",
            "hearsay fetch twitter15 -o twitter15.h5"};
  }

  void declare(Arguments& arguments) override {
    arguments.required("name", options_.name, "twitter15 or twitter16");
    arguments.required("-o,--output", options_.output, "The corpus to write");
    arguments.optional("--mirror", options_.mirror, base::format("A server to use in place of {}", options_.mirror));
    arguments.optional(
        "--timeout", options_.timeout_seconds,
        base::format("Seconds allowed for each attempt at a file (default {})", options_.timeout_seconds));
    arguments.optional("--retries", options_.retries,
                       base::format("Further attempts at a file (default {})", options_.retries));
    arguments.force(options_.force);
  }

  void run(const dist::Group&) override { cli::print(sources::fetch(options_)); }

 private:
  sources::FetchOptions options_;
};

const bool added = add_command(std::make_unique<Fetch>());

}  // namespace
}  // namespace hearsay::cli
