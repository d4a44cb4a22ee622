// NOLINTBEGIN(performance-no-int-to-ptr): the loader gives addresses as numbers.
#include "preload/loaded_module.h"

#include <cstring>

#include <link.h>
#include <sys/auxv.h>

namespace heatlens::preload {

/// glibc's `dl_find_object`, which older headers lack.
struct FoundObject {
  uint64_t flags;
  const Elf64_Ehdr *start;
  const void *end;
  const link_map *map;
  uint64_t rest[8];
};
/// It takes no lock, and is null before glibc 2.35.
[[gnu::weak, gnu::visibility("default")]] int findObject(uintptr_t address,
                                                         FoundObject *found) asm("_dl_find_object");

namespace {

std::span<const Elf64_Phdr> segmentsOf(const FoundObject &object) {
  // A program whose segments have gaps between them is found one segment at a time.
  if (object.map->l_name[0] == '\0')
    return {reinterpret_cast<const Elf64_Phdr *>(::getauxval(AT_PHDR)), ::getauxval(AT_PHNUM)};
  if (std::memcmp(object.start->e_ident, ELFMAG, SELFMAG) != 0)
    return {};
  return {reinterpret_cast<const Elf64_Phdr *>(uintptr_t(object.start) + object.start->e_phoff),
          object.start->e_phnum};
}

std::optional<LoadedModule> searchModules(uintptr_t address) {
  struct Search {
    uintptr_t address;
    std::optional<LoadedModule> found;
  } search = {address};
  const auto visit = [](dl_phdr_info *info, size_t, void *data) {
    auto &[wanted, found] = *static_cast<Search *>(data);
    const LoadedModule module = {
        info->dlpi_name, info->dlpi_addr, {info->dlpi_phdr, info->dlpi_phnum}};
    for (const Elf64_Phdr &segment : module.segments)
      if (segment.p_type == PT_LOAD && wanted - module.bias - segment.p_vaddr < segment.p_memsz)
        found = module;
    return int(found.has_value());
  };
  ::dl_iterate_phdr(visit, &search);
  return search.found;
}

} // namespace

const void *LoadedModule::find(uint32_t segmentType) const {
  for (const Elf64_Phdr &segment : segments)
    if (segment.p_type == segmentType)
      return reinterpret_cast<const void *>(bias + segment.p_vaddr);
  return nullptr;
}

std::optional<LoadedModule> moduleAt(uintptr_t address) {
  if (!findObject)
    return searchModules(address);
  FoundObject object;
  if (findObject(address, &object) != 0)
    return std::nullopt;
  return LoadedModule{object.map->l_name, object.map->l_addr, segmentsOf(object)};
}

} // namespace heatlens::preload
// NOLINTEND(performance-no-int-to-ptr)
