#include "preload/next_allocator.h"
#include "preload/counting.h"
#include "preload/loaded_module.h"

#include <cstdlib>
#include <span>

#include <cstring>
#include <dlfcn.h>
#include <link.h>
#include <utility>

// NOLINTBEGIN(readability-identifier-naming): the linker names the ends of a section.
extern "C" heatlens::preload::NextFunction __start_next_functions[], __stop_next_functions[];
// NOLINTEND(readability-identifier-naming)

namespace heatlens::preload {
namespace {

size_t (*usableSize)(void *);

/// A module is known by its dynamic section. Null if none has the address.
const void *moduleOf(void *address) {
  const std::optional<LoadedModule> module = moduleAt(uintptr_t(address));
  return module ? module->find(PT_DYNAMIC) : nullptr;
}

bool isOwn(void *function) { return moduleOf(function) == _DYNAMIC; }

/// A C program may open a C++ library, whose `operator new` is then hidden from all others. The
/// library that has it stays open, since every later caller gets the same.
void *findInOpenedLibraries(const char *name) {
  const auto close = reinterpret_cast<int (*)(void *)>(::dlsym(RTLD_NEXT, "dlclose"));
  for (const link_map *module = _r_debug.r_map; module; module = module->l_next) {
    void *handle = module->l_name[0] ? ::dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    if (!handle)
      continue;
    void *function = ::dlsym(handle, name);
    if (!isOwn(function) && moduleOf(function) == module->l_ld)
      return function;
    close(handle);
  }
  std::abort();
}

} // namespace

void *NextFunction::find() {
  // A look-up may free the message of the last one, so `free` must never need one itself.
  for (NextFunction &other : std::span(__start_next_functions, __stop_next_functions))
    if (!other.address && std::strcmp(other.name, "free") == 0)
      other.address = ::dlsym(RTLD_NEXT, other.name);
  const bool wasBusy = std::exchange(threadState.isBusy, true);
  void *function = ::dlsym(RTLD_NEXT, name);
  address = function ? function : findInOpenedLibraries(name);
  threadState.isBusy = wasBusy;
  return address;
}

void findNextFunctions() {
  for (NextFunction &function : std::span(__start_next_functions, __stop_next_functions))
    function.address = ::dlsym(RTLD_NEXT, function.name);
  // The C library's would crash on another allocator's blocks.
  void *teller = ::dlsym(RTLD_NEXT, "malloc_usable_size");
  if (moduleOf(teller) == moduleOf(::dlsym(RTLD_NEXT, "free")))
    usableSize = reinterpret_cast<size_t (*)(void *)>(teller);
  ::dlerror();
}

bool isMallocInterposed() {
  // A program that is not position-independent may have a stub that stands for the address.
  void *function = ::dlsym(RTLD_DEFAULT, "malloc");
  Dl_info found;
  void *symbol = nullptr;
  return isOwn(function) || (::dladdr1(function, &found, &symbol, RTLD_DL_SYMENT) && symbol &&
                             static_cast<const Elf64_Sym *>(symbol)->st_shndx == SHN_UNDEF);
}

size_t usableSizeOf(void *block) { return usableSize ? usableSize(block) : 0; }

} // namespace heatlens::preload
