#include "sources/synth/synth.h"

#include <array>

#include "base/error.h"
#include "io/output.h"
#include "base/schema.h"
#include "cli/command.h"

namespace hearsay::cli {
namespace {

class Synth : public Command {
 public:
  Description describe() const override { return {"synth", "Generates a corpus", "hearsay synth demo -o demo.h5"}; }

  void declare(Arguments& arguments) override {
    arguments.required("kind", kind_, "demo, or weibo or health at the sizes of those data sets");
    arguments.required("-o,--output", output_, "The corpus to write");
    arguments.optional("--scale", options_.scale, "Multiplies the numbers of stories and users (default 1)");
    arguments.optional("--seed", options_.seed, "The same seed gives the same corpus (default 0)");
    arguments.force(force_);
  }

  void run(const dist::Group&) override {
    constexpr std::array kGenerators{sources::synth_demo, sources::synth_weibo, sources::synth_health};
    const auto generate = kGenerators.at(base::Schema::choose(kind_, {"demo", "weibo", "health"}));
    if (!(options_.scale > 0 && options_.scale <= 1000)) {
      throw InputError("--scale takes a number above 0 and at most 1000, not {}", options_.scale);
    }
    io::OutputGuard("synth", {}, force_)
        .require_replaceable(output_, std::bind_back(corpus::is_corpus_from, "synth"));
    corpus::Writer writer(output_);
    writer.set_command("synth");
    generate(options_, writer);
    cli::print(corpus::describe(output_, writer.finish()));
  }

 private:
  std::string kind_;
  std::string output_;
  bool force_ = false;
  sources::SynthOptions options_;
};

const bool added = add_command(std::make_unique<Synth>());

}  // namespace
}  // namespace hearsay::cli
