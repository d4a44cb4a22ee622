#include "runner/rewriting/code_swapper.h"

#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

namespace heatlens {
namespace {

constexpr uint64_t pageBytes = 4096;

bool isLibrary(llvm::StringRef path) { return llvm::sys::path::filename(path).contains(".so"); }

Descriptor memoryOf(pid_t thread) {
  return Descriptor::open(text("/proc/{0}/mem", thread), O_RDWR);
}

/// The ranges that are in use, in order.
using Ranges = std::vector<std::pair<uint64_t, uint64_t>>;

Ranges rangesOf(pid_t thread) {
  Ranges ranges;
  const std::string listing = threadFile(thread, "maps");
  for (llvm::StringRef line : llvm::split(listing, '\n'))
    if (uint64_t start = 0, end = 0;
        !line.consumeInteger(16, start) && line.consume_front("-") && !line.consumeInteger(16, end))
      ranges.emplace_back(start, end);
  return ranges;
}

/// Just below `code` if there is room. Otherwise far above it, out of the heap's way.
std::optional<uint64_t> freeAddressNear(uint64_t code, uint64_t size, Ranges used) {
  // A distance has 31 bits, and must also reach across the binary's data.
  constexpr uint64_t reach = 1536 << 20;
  constexpr uint64_t lowest = 1 << 20;
  std::ranges::sort(used);
  std::optional<uint64_t> below;
  std::optional<uint64_t> above;
  uint64_t gapStart = std::max(lowest, code - std::min(code, reach));
  for (const auto &[start, end] : used) {
    const uint64_t gapEnd = llvm::alignDown(std::min(start, code + reach), pageBytes);
    if (gapEnd >= gapStart + size)
      (start <= code ? below : above) = gapEnd - size;
    gapStart = std::max(gapStart, end);
  }
  return below ? below : above;
}

} // namespace

CodeSwapper::Binary::Binary(const std::string &path, uint64_t firstCounter)
    : path(path), code(path), layout(code, firstCounter) {}

CodeSwapper::CodeSwapper(llvm::ArrayRef<std::string> binaries, bool isSlowed)
    : isSlowed_(isSlowed) {
  uint64_t slabBytes = CounterFile::headerBytes;
  for (const std::string &path : binaries) {
    Binary &binary = binaries_.emplace_back(path, slabBytes);
    slabBytes = binary.layout.end();
    if (slabBytes > INT32_MAX)
      fail("{0} has too many indirect jumps", path);
    const CountingCopy trial(binary.code, binary.layout, 0, isSlowed);
    binary.imageBytes = llvm::alignTo(trial.image.size(), pageBytes);
  }
  counters_.emplace(slabBytes);
}

void CodeSwapper::noteFailure(std::string cause) {
  if (failure_.empty())
    failure_ = std::move(cause);
}

void CodeSwapper::onExec(Tracee &tracee) {
  std::deque<Errand> errands = errandsFor(tracee.id.thread);
  errands.push_front({counters_->path(), counters_->size()});
  start(tracee, std::move(errands));
}

void CodeSwapper::onBirth(Tracee &tracee) {
  const pid_t thread = tracee.id.thread;
  const std::optional<ThreadRegisters> registers = ThreadRegisters::of(thread);
  if (!registers || registers->gsBase == 0)
    return;
  // It has inherited its parent's slab.
  const uint64_t inherited = ::ptrace(PTRACE_PEEKDATA, thread, registers->gsBase, nullptr);
  if (inherited >= CounterFile::slabs)
    return;
  giveSlab(thread, registers->gsBase - inherited * counters_->slabBytes);
  watchForLibraries(tracee);
}

void CodeSwapper::onCall(Tracee &tracee, const SystemCall &call) {
  if (!call.result)
    return;
  if (const auto setup = setups_.find(tracee.id.thread); setup != setups_.end())
    return goOn(tracee, setup->second, call);
  tracee.stopsAtCalls = !complete_.contains(tracee.id.process);
  if (call.number != SYS_mmap || !(call.arguments[2] & PROT_EXEC))
    return;
  if (std::deque<Errand> errands = errandsFor(tracee.id.thread); !errands.empty())
    start(tracee, std::move(errands));
}

void CodeSwapper::onGone(const Tracee &tracee) {
  setups_.erase(tracee.id.thread);
  complete_.erase(tracee.id.thread);
  if (const auto slab = slabs_.extract(tracee.id.thread))
    counters_->giveBack(slab.mapped());
}

void CodeSwapper::start(Tracee &tracee, std::deque<Errand> errands) {
  std::optional<InjectedCalls> calls = InjectedCalls::begin(tracee);
  if (!calls)
    return;
  Setup &setup = setups_[tracee.id.thread] = {std::move(*calls), std::move(errands)};
  openNext(setup);
  setup.calls.goOn(tracee);
}

void CodeSwapper::openNext(Setup &setup) {
  std::array<char, 64> path = {};
  setup.errands.front().path.copy(path.data(), path.size() - 1);
  setup.calls.add(SYS_openat, {uint64_t(AT_FDCWD), setup.calls.put(path), O_RDWR | O_CLOEXEC});
}

void CodeSwapper::goOn(Tracee &tracee, Setup &setup, const SystemCall &call) {
  const pid_t thread = tracee.id.thread;
  const auto result = uint64_t(*call.result);
  if (*call.result < 0) {
    noteFailure(text("the program could not map the counters or their code: {0}",
                     llvm::sys::StrError(int(-*call.result))));
    setup.errands.clear();
  } else if (call.number == SYS_openat) {
    const Errand &errand = setup.errands.front();
    const bool isCode = errand.address != 0;
    setup.calls.add(SYS_mmap,
                    {errand.address, errand.size,
                     uint64_t(PROT_READ | (isCode ? PROT_EXEC : PROT_WRITE)),
                     uint64_t(isCode ? MAP_PRIVATE | MAP_FIXED_NOREPLACE : MAP_SHARED), result, 0});
    setup.calls.add(SYS_close, {result});
  } else if (call.number == SYS_mmap) {
    const Errand errand = setup.errands.front();
    setup.errands.pop_front();
    if (errand.address == 0)
      setup.counters = result;
    else if (result != errand.address ||
             ::pwrite(memoryOf(thread).get(), errand.oldCode.data(), errand.oldCode.size(),
                      off_t(errand.codeAddress)) != ssize_t(errand.oldCode.size()))
      noteFailure("the program's code could not be changed in its memory");
    if (!setup.errands.empty())
      openNext(setup);
  }
  if (setup.calls.goOn(tracee))
    return;
  if (setup.counters)
    giveSlab(thread, *setup.counters);
  setups_.erase(thread);
  watchForLibraries(tracee);
}

void CodeSwapper::giveSlab(pid_t thread, uint64_t counters) {
  std::optional<ThreadRegisters> registers = ThreadRegisters::of(thread);
  if (!registers)
    return;
  const std::optional<uint64_t> slab = counters_->take();
  if (slab)
    slabs_[thread] = *slab;
  else
    noteFailure(text("the program had over {0} threads at once", CounterFile::slabs));
  registers->gsBase = counters + slab.value_or(0) * counters_->slabBytes;
  registers->giveTo(thread);
}

void CodeSwapper::watchForLibraries(Tracee &tracee) {
  if (!slabs_.contains(tracee.id.thread) || complete_.contains(tracee.id.process))
    return;
  std::optional<std::vector<MappingSeen>> mappings;
  tracee.stopsAtCalls = llvm::any_of(binaries_, [&](const Binary &binary) {
    if (!isLibrary(binary.path))
      return false;
    if (!mappings)
      mappings = mappingsOf(tracee.id.thread);
    return std::ranges::find(*mappings, binary.path, &MappingSeen::path) == mappings->end();
  });
  if (!tracee.stopsAtCalls)
    complete_.insert(tracee.id.process);
}

std::deque<CodeSwapper::Errand> CodeSwapper::errandsFor(pid_t thread) {
  std::vector<Errand> errands;
  for (const MappingSeen &mapping : mappingsOf(thread))
    for (Binary &binary : binaries_)
      if (binary.path == mapping.path)
        if (std::optional<Errand> errand = errandFor(thread, binary, mapping, errands))
          errands.push_back(std::move(*errand));
  return {errands.begin(), errands.end()};
}

std::optional<CodeSwapper::Errand> CodeSwapper::errandFor(pid_t thread, Binary &binary,
                                                          const MappingSeen &mapping,
                                                          llvm::ArrayRef<Errand> earlier) {
  const MovableCode &code = binary.code;
  const uint64_t offset = code.binary.file.codeLayout().offsetOf(code.start()).value();
  const uint64_t address = mapping.start + offset - mapping.offset;
  if (offset < mapping.offset || address + code.bytes().size() > mapping.end)
    return std::nullopt;
  std::vector<uint8_t> inMemory(code.bytes().size());
  std::ignore = ::pread(memoryOf(thread).get(), inMemory.data(), inMemory.size(), off_t(address));
  if (code.bytes() != llvm::ArrayRef(inMemory))
    return std::nullopt;

  Ranges used = rangesOf(thread);
  for (const Errand &errand : earlier)
    used.emplace_back(errand.address, errand.address + errand.size);
  const std::optional<uint64_t> free = freeAddressNear(address, binary.imageBytes, std::move(used));
  if (!free) {
    noteFailure(text("there is no room beside {0} in the program's memory", binary.path));
    return std::nullopt;
  }
  const uint64_t linked = *free - (address - code.start());
  if (!binary.placed.contains(linked)) {
    CountingCopy copy(code, binary.layout, linked, isSlowed_);
    binary.placed[linked] = {fileInMemory(copy.image), std::move(copy.oldCode)};
  }
  const Placed &placed = binary.placed[linked];
  return Errand{placed.image.path(), binary.imageBytes, *free, address, placed.oldCode};
}

std::vector<CountedModule> CodeSwapper::counts() {
  if (!failure_.empty())
    throw Error(failure_);
  const std::vector<CounterValues> threads = counters_->read();
  std::vector<CountedModule> modules;
  for (Binary &binary : binaries_)
    if (!binary.placed.empty())
      modules.push_back(countsOf(binary.code, binary.layout, threads));
  return modules;
}

} // namespace heatlens
