#include "indexer/recording/stacks/stacks.h"

#include "indexer/support/files.h"
#include <llvm/Support/Path.h>

namespace heatlens {

RegisterSample *StackSet::RegisterSamples::roomForNext() {
  constexpr size_t mostKept = 48;
  if (++seen <= mostKept)
    return &kept.emplace_back();
  const uint64_t slot = (seen * 0x9e37'79b9'7f4a'7c15 >> 20) % seen;
  return slot < mostKept ? &kept[slot] : nullptr;
}

void StackSet::addToThread(llvm::StringRef id, llvm::StringRef name, uint64_t weight) {
  RecordedThread &thread = threads[id];
  if (thread.name != name)
    thread.name = name;
  addCount(thread.weight, weight);
}

uint32_t StackSet::moduleAt(llvm::StringRef path, llvm::StringRef buildId) {
  const auto [known, isNew] =
      moduleIds_.try_emplace((buildId + " " + path).str(), recording.modules.size());
  if (isNew)
    recording.modules.push_back({path.str(), buildId.str()});
  return known->second;
}

uint32_t StackSet::moduleOfMapping(llvm::StringRef name, llvm::StringRef buildId) {
  name.consume_back(" (deleted)");
  return isGeneratedCode(name) ? moduleAt(jit)
                               : moduleAt(name.empty() ? llvm::StringRef(unknown) : name, buildId);
}

void StackSet::closeGaps(std::vector<uint32_t> &stack) {
  while (!stack.empty() && stack.back() == none)
    stack.pop_back();
  stack.resize(std::max<size_t>(1, stack.size()), none);
  for (uint32_t &id : stack) {
    if (id == none && unknownAddress_ == none) {
      unknownAddress_ = addresses.size();
      addresses.push_back({.module = moduleAt(unknown), .frames = {{"(unknown)"}}});
    }
    id = id == none ? unknownAddress_ : id;
  }
}

void StackSet::dropUnused(llvm::ArrayRef<std::vector<uint32_t>> otherStacks) {
  std::vector<bool> isUsed(addresses.size());
  for (const auto &[stack, weight] : stacks)
    for (const uint32_t id : stack)
      isUsed[id] = true;
  for (const auto &[stack, counts] : allocations)
    for (const uint32_t id : stack)
      isUsed[id] = true;
  for (const std::vector<uint32_t> &stack : otherStacks)
    for (const uint32_t id : stack)
      isUsed[id] = true;
  for (auto [id, address] : llvm::enumerate(addresses))
    if (!isUsed[id])
      address = {.module = address.module, .isUnused = true};
}

bool isRuntimeLibrary(const RecordedModule &module) {
  const llvm::StringRef name = llvm::sys::path::filename(module.path);
  return llvm::any_of(std::array{"libc.", "libc-", "ld-", "libpthread", "libstdc++", "libc++",
                                 "libgomp", "libomp", "libiomp", "libtbb"},
                      [&](const char *runtime) { return name.starts_with(runtime); });
}

bool isGeneratedCode(llvm::StringRef name) {
  return llvm::any_of(std::array{"//anon", "/memfd:", "/dev/zero", "/anon_hugepage", "/SYSV",
                                 "[anon", "[heap]", "[stack", "[JIT]", "bpf_prog_"},
                      [&](const char *start) { return name.starts_with(start); }) ||
         (name.contains("/perf-") && name.ends_with(".map"));
}

} // namespace heatlens
