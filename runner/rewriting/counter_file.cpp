#include "runner/rewriting/counter_file.h"

#include <sys/mman.h>

namespace heatlens {
namespace {

constexpr uint64_t pageBytes = 4096;

} // namespace

Descriptor fileInMemory(llvm::ArrayRef<uint8_t> content) {
  Descriptor file(::memfd_create("heatlens", MFD_CLOEXEC));
  if (!file || ::write(file.get(), content.data(), content.size()) != ssize_t(content.size()))
    fail("cannot make a file in memory: {0}", llvm::sys::StrError());
  return file;
}

CounterFile::CounterFile(uint64_t slabBytes) : slabBytes(llvm::alignTo(slabBytes, pageBytes)) {
  if (::ftruncate(file_.get(), off_t(size())) != 0)
    fail("cannot make room for the counters: {0}", llvm::sys::StrError());
}

std::optional<uint64_t> CounterFile::take() {
  if (!free_.empty()) {
    const uint64_t slab = free_.back();
    free_.pop_back();
    return slab;
  }
  if (used_ == slabs || ::pwrite(file_.get(), &used_, sizeof used_, off_t(used_ * slabBytes)) < 0)
    return std::nullopt;
  return used_++;
}

std::vector<CounterValues> CounterFile::read() const {
  std::vector<CounterValues> threads(used_);
  std::array<uint64_t, pageBytes / sizeof(uint64_t)> page = {};
  for (off_t at = 0; (at = ::lseek(file_.get(), at, SEEK_DATA)) >= 0; at += pageBytes) {
    if (::pread(file_.get(), page.data(), pageBytes, at) != pageBytes)
      fail("cannot read the counters: {0}", llvm::sys::StrError());
    for (const auto [index, value] : llvm::enumerate(page))
      if (value != 0)
        threads.at(at / slabBytes)[at % slabBytes + index * sizeof value] = value;
  }
  return threads;
}

} // namespace heatlens
