#include "io/descriptor.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <string>

#include "base/error.h"

namespace hearsay::io {
namespace {

std::string temporary_folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

[[noreturn]] void fail_to_write() {
  const std::string cause = std::strerror(errno);
  throw Error("{}: cannot write a temporary file: {}; set TMPDIR to another folder", temporary_folder(), cause);
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

std::shared_ptr<Descriptor> Descriptor::temporary() {
  std::string name = temporary_folder() + "/hearsay-XXXXXX";
  const int number = ::mkstemp(name.data());
  if (number < 0) fail_to_write();
  ::unlink(name.c_str());
  return std::make_shared<Descriptor>(number);
}

void Descriptor::append(std::span<const char> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(number_, bytes.data(), bytes.size());
    if (written < 0) fail_to_write();
    bytes = bytes.subspan(written);
    size_ += written;
  }
}

bool Descriptor::read(int64_t offset, std::span<char> bytes) const {
  while (!bytes.empty()) {
    const ssize_t got = ::pread(number_, bytes.data(), bytes.size(), offset);
    if (got == 0) errno = ENODATA;
    if (got <= 0) return false;
    bytes = bytes.subspan(got);
    offset += got;
  }
  return true;
}

}  // namespace hearsay::io
