// NOLINTBEGIN(performance-no-int-to-ptr): a stack is walked by its addresses.
#include "preload/callers.h"

#include "preload/call_frames.h"
#include "preload/loaded_module.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <unistd.h>

extern "C" void *__libc_stack_end; // NOLINT(readability-identifier-naming)

namespace heatlens::preload {
namespace {

/// What is known of one return address.
struct Site {
  FrameRule rule;
  /// As the table has it, or 0 to leave it out.
  uint64_t frame = 0;
};

/// A reader takes what it read only if the key is the same before and after.
struct alignas(32) CachedSite {
  static constexpr uint64_t beingWritten = 1;

  std::atomic<uint64_t> key;
  std::atomic<uint64_t> rule;
  std::atomic<uint64_t> frame;
};

constexpr unsigned cacheBits = 14;
std::array<CachedSite, 1 << cacheBits> cache;
std::atomic<uint64_t> closedLibraries;

std::span<const uint8_t> buildIdOf(const LoadedModule &object) {
  const auto padded = [](uint32_t size) { return (size + 3) & ~3U; };
  for (const Elf64_Phdr &segment : object.segments) {
    uintptr_t at = object.bias + segment.p_vaddr;
    const uintptr_t end = segment.p_type == PT_NOTE ? at + segment.p_memsz : at;
    while (at + sizeof(Elf64_Nhdr) < end) {
      const auto &note = *reinterpret_cast<const Elf64_Nhdr *>(at);
      at += sizeof(note) + padded(note.n_namesz);
      if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof("GNU"))
        return {reinterpret_cast<const uint8_t *>(at), note.n_descsz};
      at += padded(note.n_descsz);
    }
  }
  return {};
}

/// Its index in the table, from 1. It is 0 if there is no room.
uint64_t moduleOf(const LoadedModule &object, AllocationTable &table) {
  const char *name = object.name;
  const std::span<const uint8_t> buildId = buildIdOf(object);
  uint64_t key = name[0] == '\0' && buildId.empty() ? ::getauxval(AT_ENTRY) ^ ::getpid() : 0;
  const auto mix = [&](uint8_t byte) { key = (key ^ byte) * 0x100'0000'01b3; };
  std::for_each(name, name + std::strlen(name), mix);
  std::ranges::for_each(buildId, mix);
  key |= 1;

  const uint32_t count = std::min<uint32_t>(table.moduleCount, table.modules.size() - 1);
  for (uint32_t index = 1; index <= count; ++index)
    if (table.modules[index].key == key)
      return index;
  const uint32_t index = count + 1 < table.modules.size() ? ++table.moduleCount : 0;
  if (index == 0 || index >= table.modules.size())
    return 0;
  AllocationTable::Module &module = table.modules[index];
  if (name[0] != '\0')
    std::strncpy(module.path.data(), name, module.path.size() - 1);
  else if (::readlink("/proc/self/exe", module.path.data(), module.path.size() - 1) < 0)
    return 0;
  module.buildIdBytes = std::min(buildId.size(), module.buildId.size());
  std::copy_n(buildId.begin(), module.buildIdBytes, module.buildId.begin());
  module.key = key;
  return index;
}

uint64_t frameAt(uintptr_t address, const LoadedModule &object, AllocationTable &table) {
  const uint64_t linked = address - object.bias;
  for (const Elf64_Phdr &segment : object.segments)
    if (segment.p_type == PT_LOAD && linked - 1 - segment.p_vaddr < segment.p_memsz)
      return moduleOf(object, table) << AllocationTable::offsetBits |
             (linked - segment.p_vaddr + segment.p_offset);
  return 0;
}

[[gnu::noinline]] Site learn(uintptr_t address, AllocationTable &table) {
  const std::optional<LoadedModule> object = moduleAt(address - 1);
  if (!object)
    return {};
  const bool isOwn = object->find(PT_DYNAMIC) == _DYNAMIC;
  return {ruleAt(address - 1, object->find(PT_GNU_EH_FRAME)),
          isOwn ? 0 : frameAt(address, *object, table)};
}

Site siteAt(uintptr_t address, uint64_t generation, AllocationTable &table) {
  using enum std::memory_order;
  const uint64_t key = address | generation;
  CachedSite &cached = cache[address * 0x9e37'79b9'7f4a'7c15 >> (64 - cacheBits)];
  uint64_t found = cached.key.load(acquire);
  Site site = {std::bit_cast<FrameRule>(cached.rule.load(acquire)), cached.frame.load(acquire)};
  if (found == key && cached.key.load(acquire) == key) [[likely]]
    return site;
  site = learn(address, table);
  if (found != CachedSite::beingWritten &&
      cached.key.compare_exchange_strong(found, CachedSite::beingWritten)) {
    cached.rule.store(std::bit_cast<uint64_t>(site.rule), release);
    cached.frame.store(site.frame, release);
    cached.key.store(key, release);
  }
  return site;
}

/// No frame lies beyond it. A thread's descriptor is at the top of its stack.
uintptr_t endOfStack(uintptr_t stackPointer) {
  constexpr uintptr_t largestStack = 1 << 30;
  constexpr uintptr_t largestFiber = 1 << 20;
  for (const uintptr_t end : {uintptr_t(::pthread_self()), uintptr_t(__libc_stack_end)})
    if (end - stackPointer < largestStack)
      return end;
  return stackPointer + largestFiber;
}

uintptr_t wordAt(uintptr_t address) { return *reinterpret_cast<const uintptr_t *>(address); }

} // namespace

[[gnu::noinline]] std::span<uint64_t> findCallers(AllocationTable &table,
                                                  std::span<uint64_t> frames) {
  using enum FrameRule::Base;
  uintptr_t address = 0;
  uintptr_t stackPointer = 0;
  uintptr_t framePointer = 0;
  asm volatile("mov %%rbp, %2; mov %%rsp, %1; lea 0(%%rip), %0"
               : "=a"(address), "=c"(stackPointer), "=d"(framePointer));
  const uintptr_t end = endOfStack(stackPointer);
  const uint64_t generation = closedLibraries << AllocationTable::offsetBits;
  size_t depth = 0;
  while (depth < frames.size() && address > CachedSite::beingWritten) {
    const auto [rule, frame] = siteAt(address, generation, table);
    frames[depth] = frame;
    depth += frame != 0;
    const uintptr_t above = (rule.base == FramePointer ? framePointer : stackPointer) + rule.size;
    if (rule.base == Unknown || above <= stackPointer || above > end)
      break;
    address = wordAt(above - sizeof(uintptr_t));
    if (rule.savedFramePointer != 0)
      framePointer = wordAt(above + rule.savedFramePointer);
    stackPointer = above;
  }
  return frames.first(depth);
}

void forgetCode() { ++closedLibraries; }

} // namespace heatlens::preload
// NOLINTEND(performance-no-int-to-ptr)
