// The functions that the program would have called, had this library not come first.
#pragma once

#include <atomic>
#include <cstddef>

namespace heatlens::preload {

/// One of them. They are all listed in one section, to be found at the start.
struct NextFunction {
  const char *name;
  std::atomic<void *> address;

  void *get() {
    void *known = address.load(std::memory_order_relaxed);
    return known ? known : find();
  }

private:
  void *find();
};

/// Looking one up clears the message of dlerror(), so it is best done before the program runs.
void findNextFunctions();
/// Whether the program's calls of `malloc` come here at all.
bool isMallocInterposed();
/// At least the size that was asked for. It is 0 if the allocator does not tell.
size_t usableSizeOf(void *block);

} // namespace heatlens::preload

/// The function with this linkage name and this type.
#define HEATLENS_NEXT(linkageName, ...)                                                            \
  [] {                                                                                             \
    [[gnu::section("next_functions")]] static heatlens::preload::NextFunction next = {             \
        linkageName};                                                                              \
    return reinterpret_cast<std::add_pointer_t<__VA_ARGS__>>(next.get());                          \
  }()
