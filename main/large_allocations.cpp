// Indexing fills tables of hundreds of megabytes, and reaches into them at random. On small pages a
// fifth of its time is page faults and misses of the TLB, so large blocks ask for huge pages.
#include <cstdint>
#include <cstdlib>
#include <new>

#include <sys/mman.h>

void *operator new(size_t size) {
  constexpr size_t hugePage = 2 << 20;
  auto *block = static_cast<char *>(std::malloc(size ? size : 1));
  if (!block)
    throw std::bad_alloc();
  if (size >= 2 * hugePage) {
    const size_t head = -reinterpret_cast<uintptr_t>(block) % hugePage;
    ::madvise(block + head, (size - head) / hugePage * hugePage, MADV_HUGEPAGE);
  }
  return block;
}

void *operator new(size_t size, const std::nothrow_t &) noexcept {
  return std::malloc(size ? size : 1);
}
void operator delete(void *block) noexcept { std::free(block); }
void operator delete(void *block, size_t) noexcept { std::free(block); }
