#pragma once

#include "indexer/support/error.h"

#include <llvm/Support/Errno.h>

#include <fcntl.h>
#include <unistd.h>

namespace heatlens {

/// Owns a file descriptor, or none.
class Descriptor {
public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor &&other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor &operator=(Descriptor &&other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  /// Holds none if that fails, and errno says why. Programs that heatlens starts do not inherit it.
  static Descriptor open(const std::string &path, int flags, mode_t mode = 0600) {
    return Descriptor(::open(path.c_str(), flags | O_CLOEXEC, mode));
  }

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }
  /// Names this very file, for child processes too, whatever happens to its name.
  std::string path() const { return text("/proc/{0}/fd/{1}", ::getpid(), number_); }

  void close() {
    if (number_ >= 0)
      ::close(std::exchange(number_, -1));
  }

private:
  int number_ = -1;
};

struct Pipe {
  Descriptor reading;
  Descriptor writing;

  static Pipe open() {
    std::array<int, 2> ends = {};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
      fail("cannot make a pipe: {0}", llvm::sys::StrError());
    return {Descriptor(ends[0]), Descriptor(ends[1])};
  }
};

} // namespace heatlens
