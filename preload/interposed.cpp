// The functions that this library puts before the allocator's. Each calls the one that it hides.
// `new` and `delete` are among them, since jemalloc's and others' do not go through `malloc`.
#include "preload/callers.h"
#include "preload/counting.h"
#include "preload/next_allocator.h"

#include <new>

using namespace heatlens::preload;

namespace {

/// What the hidden function gets from another of them has been counted there.
template <typename Function, typename... Arguments>
[[gnu::always_inline]] inline void *allocate(Function *next, size_t size, Arguments... arguments) {
  threadState.latest = nullptr;
  void *block = next(arguments...);
  if (block && block != threadState.latest)
    noteAllocation(block, size);
  return block;
}

[[gnu::constructor]] void start() { startCounting(); }

} // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#pragma GCC visibility push(default)

extern "C" {

void *malloc(size_t size) noexcept {
  return allocate(HEATLENS_NEXT("malloc", void *(size_t)), size, size);
}

void *calloc(size_t count, size_t size) noexcept {
  return allocate(HEATLENS_NEXT("calloc", void *(size_t, size_t)), count * size, count, size);
}

void *realloc(void *old, size_t size) noexcept {
  const size_t room = old ? usableSizeOf(old) : 0;
  noteFree(old);
  void *block = allocate(HEATLENS_NEXT("realloc", void *(void *, size_t)), size, old, size);
  if (room > 0 && size > room)
    noteRegrowth();
  return block;
}

void *aligned_alloc(size_t alignment, size_t size) noexcept {
  return allocate(HEATLENS_NEXT("aligned_alloc", void *(size_t, size_t)), size, alignment, size);
}

void *memalign(size_t alignment, size_t size) noexcept {
  return allocate(HEATLENS_NEXT("memalign", void *(size_t, size_t)), size, alignment, size);
}

void *valloc(size_t size) noexcept {
  return allocate(HEATLENS_NEXT("valloc", void *(size_t)), size, size);
}

int posix_memalign(void **block, size_t alignment, size_t size) noexcept {
  threadState.latest = nullptr;
  const int error =
      HEATLENS_NEXT("posix_memalign", int(void **, size_t, size_t))(block, alignment, size);
  if (error == 0 && *block && *block != threadState.latest)
    noteAllocation(*block, size);
  return error;
}

void free(void *block) noexcept {
  noteFree(block, [&] { return usableSizeOf(block); });
  HEATLENS_NEXT("free", void(void *))(block);
}

int dlclose(void *library) noexcept {
  const int result = HEATLENS_NEXT("dlclose", int(void *))(library);
  forgetCode();
  return result;
}
}

using Alignment = std::align_val_t;
using NoThrow = const std::nothrow_t &;

/// Each form of one pair, by the two letters that it has in their linkage names.
#define HEATLENS_OPERATORS(New, newCode, Delete, deleteCode)                                       \
  void *operator New(size_t size) {                                                                \
    return allocate(HEATLENS_NEXT("_Z" newCode "m", void *(size_t)), size, size);                  \
  }                                                                                                \
  void *operator New(size_t size, NoThrow tag) noexcept {                                          \
    return allocate(HEATLENS_NEXT("_Z" newCode "mRKSt9nothrow_t", void *(size_t, NoThrow)), size,  \
                    size, tag);                                                                    \
  }                                                                                                \
  void *operator New(size_t size, Alignment alignment) {                                           \
    return allocate(HEATLENS_NEXT("_Z" newCode "mSt11align_val_t", void *(size_t, Alignment)),     \
                    size, size, alignment);                                                        \
  }                                                                                                \
  void operator Delete(void *block) noexcept {                                                     \
    noteFree(block);                                                                               \
    HEATLENS_NEXT("_Z" deleteCode "Pv", void(void *))(block);                                      \
  }                                                                                                \
  void operator Delete(void *block, size_t size) noexcept {                                        \
    noteFree(block, [&] { return size; });                                                         \
    HEATLENS_NEXT("_Z" deleteCode "Pvm", void(void *, size_t))(block, size);                       \
  }                                                                                                \
  void operator Delete(void *block, Alignment alignment) noexcept {                                \
    noteFree(block);                                                                               \
    HEATLENS_NEXT("_Z" deleteCode "PvSt11align_val_t", void(void *, Alignment))(block, alignment); \
  }                                                                                                \
  void operator Delete(void *block, size_t size, Alignment alignment) noexcept {                   \
    noteFree(block, [&] { return size; });                                                         \
    HEATLENS_NEXT("_Z" deleteCode "PvmSt11align_val_t",                                            \
                  void(void *, size_t, Alignment))(block, size, alignment);                        \
  }

HEATLENS_OPERATORS(new, "nw", delete, "dl")
HEATLENS_OPERATORS(new[], "na", delete[], "da")

#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
