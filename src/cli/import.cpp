#include "sources/import.h"

#include "base/format.h"
#include "cli/command.h"
#include "cli/reading_arguments.h"

namespace hearsay::cli {
namespace {

class Import : public Command {
 public:
  Description describe() const override {
    return {"import", "Reads a data set into a corpus", "hearsay import glan data/twitter15 -o twitter15.h5"};
  }

  void declare(Arguments& arguments) override {
    arguments.required("format", reading_.options.format,
                       base::format("One of {}", base::join(sources::format_names(), ", ")));
    arguments.required("path", input_, "The data's folder or archive; for tables, also a single table");
    arguments.required("-o,--output", output_, "The corpus to write");
    reading_.declare(arguments);
    arguments.force(reading_.options.force);
  }

  void run(const dist::Group&) override {
    sources::ImportOptions options = reading_.parsed();
    options.input = input_;
    options.output = output_;
    cli::print(sources::import_corpus(options));
  }

 private:
  ReadingArguments reading_;
  std::string input_;
  std::string output_;
};

const bool added = add_command(std::make_unique<Import>());

}  // namespace
}  // namespace hearsay::cli
