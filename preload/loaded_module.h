#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include <elf.h>

namespace heatlens::preload {

/// The program, or one of its libraries.
struct LoadedModule {
  /// Empty for the program.
  const char *name = "";
  /// What the loader adds to its linked addresses.
  uintptr_t bias = 0;
  std::span<const Elf64_Phdr> segments;

  /// Where its first segment of this type is, or null.
  const void *find(uint32_t segmentType) const;
};

/// It allocates nothing.
std::optional<LoadedModule> moduleAt(uintptr_t address);

} // namespace heatlens::preload
