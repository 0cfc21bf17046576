#pragma once

#include <cstdint>
#include <memory>
#include <span>

namespace hearsay::io {

/// Owns a POSIX file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  /// An empty file in the temporary folder. It has no name, so it cannot outlive the process.
  static std::shared_ptr<Descriptor> temporary();

  int number() const { return number_; }
  /// The bytes appended so far.
  int64_t size() const { return size_; }
  void append(std::span<const char> bytes);
  /// Fills `bytes`, or returns false and sets errno.
  bool read(int64_t offset, std::span<char> bytes) const;

 private:
  int number_;
  int64_t size_ = 0;
};

}  // namespace hearsay::io
