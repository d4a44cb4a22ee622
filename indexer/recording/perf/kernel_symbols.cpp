#include "indexer/recording/perf/kernel_symbols.h"

#include "indexer/binary/binary_file.h"
#include "indexer/binary/debug_files.h"
#include "indexer/recording/perf/format.h"
#include "indexer/support/files.h"

#include <llvm/BinaryFormat/ELF.h>

#include <sys/utsname.h>

#include <fstream>

namespace heatlens::perf {
namespace {

std::string runningBuildId() {
  const std::string notes = readKernelFile("/sys/kernel/notes");
  for (Fields fields(notes); !fields.rest().empty();) {
    const uint32_t nameBytes = fields.half();
    const uint32_t valueBytes = fields.half();
    const uint32_t type = fields.half();
    const llvm::StringRef name = fields.bytes(llvm::alignTo(nameBytes, 4));
    const llvm::StringRef value = fields.bytes(llvm::alignTo(valueBytes, 4));
    if (type == llvm::ELF::NT_GNU_BUILD_ID && name.starts_with("GNU"))
      return llvm::toHex(value.take_front(valueBytes), /*LowerCase=*/true);
  }
  return "";
}

std::string runningRelease() {
  utsname system = {};
  ::uname(&system);
  return system.release;
}

} // namespace

KernelSymbols::Kernel KernelSymbols::Kernel::running() {
  Kernel kernel = {runningBuildId(), runningRelease(), {"_text", 0}};
  // It comes early in the list, which takes long to read whole.
  std::ifstream list("/proc/kallsyms");
  for (std::string line; std::getline(list, line);)
    if (const auto [digits, rest] = llvm::StringRef(line).split(' ');
        rest.substr(2) == "_text" || rest.substr(2) == "_stext") {
      kernel.anchor = {rest.substr(2).str(), std::strtoull(line.c_str(), nullptr, 16)};
      break;
    }
  return kernel;
}

KernelSymbols::KernelSymbols(const Kernel &kernel, const std::string &given) {
  const auto &[anchorName, anchorAddress] = kernel.anchor;
  const bool hasId = !kernel.buildId.empty();
  if (hasId ? isSameBuildId(kernel.buildId, runningBuildId()) : kernel.release == runningRelease())
    symbols_ = runningList();
  if (hasId && symbols_.empty())
    symbols_ = listIn(joinPath(perfCacheEntry(kernel.buildId), "kallsyms"));
  for (const std::string &path :
       {given, systemDebugFile(kernel.buildId), "/usr/lib/debug/boot/vmlinux-" + kernel.release})
    if (symbols_.empty() && isSameBuildId(kernel.buildId, buildIdOf(path).value_or("")))
      readImage(path);

  const auto anchor = std::ranges::find(symbols_, anchorName, &Symbol::name);
  const uint64_t shift = anchor == symbols_.end() ? 0 : anchorAddress - anchor->address;
  // Without an id, only the same address shows that this is the same kernel.
  if (anchor == symbols_.end() || anchorAddress == 0 || (!hasId && shift != 0))
    symbols_.clear();
  // Modules move on their own.
  std::erase_if(symbols_, [&](const Symbol &symbol) { return symbol.isInModule && shift != 0; });
  for (Symbol &symbol : symbols_) {
    symbol.address += shift;
    if (symbol.name == "_etext" || symbol.name == "_einittext")
      symbol.name.clear();
  }
}

const std::vector<KernelSymbols::Symbol> &KernelSymbols::runningList() {
  static const std::vector<Symbol> symbols = listIn("/proc/kallsyms");
  return symbols;
}

/// "ffffffff81000000 T name\t[module]". Addresses read as 0 without permission.
std::vector<KernelSymbols::Symbol> KernelSymbols::listIn(const std::string &path) {
  std::vector<Symbol> symbols;
  const std::string list = readKernelFile(path);
  for (const llvm::StringRef line : splitLines(list)) {
    const auto [digits, rest] = line.split(' ');
    const auto [name, module] = rest.substr(2).split('\t');
    if (uint64_t address = 0;
        !digits.getAsInteger(16, address) && address != 0 &&
        (rest.starts_with_insensitive("t") || rest.starts_with_insensitive("w")))
      symbols.push_back({address, name.str(), !module.empty()});
  }
  std::ranges::stable_sort(symbols, {}, &Symbol::address);
  return symbols;
}

void KernelSymbols::readImage(const std::string &path) {
  const BinaryFile image(path);
  const auto add = [&](llvm::StringRef name, uint64_t address, uint64_t) {
    symbols_.push_back({address, name.str()});
  };
  image.forEachLabel(add);
  image.forEachFunction(add);
  std::ranges::stable_sort(symbols_, {}, &Symbol::address);
}

void KernelSymbols::name(StackSet &set) const {
  constexpr uint64_t longestFunction = 1 << 17;
  for (StackAddress &address : set.addresses) {
    if (set.recording.modules[address.module].path != StackSet::kernel)
      continue;
    const uint64_t place = address.value - address.isReturn;
    const auto next = std::ranges::upper_bound(symbols_, place, {}, &Symbol::address);
    if (next != symbols_.begin() && place - next[-1].address < longestFunction)
      address.hint = next[-1].name;
  }
}

} // namespace heatlens::perf
