#include "runner/sampling/allocation_counter.h"

#include "indexer/recording/allocations/allocation_trailer.h"
#include "preload/allocation_table.h"

#include <llvm/Object/ELFObjectFile.h>

#include <sys/mman.h>
#include <sys/stat.h>

namespace heatlens {
namespace {

/// Why the loader would not load a library into it, or null. A script is tried.
const char *obstacleToPreloading(const std::string &program) {
  struct stat status = {};
  if (::stat(program.c_str(), &status) == 0 &&
      ((status.st_mode & S_ISUID && status.st_uid != ::getuid()) ||
       (status.st_mode & S_ISGID && status.st_gid != ::getgid())))
    return "it runs as another user";
  auto binary = llvm::expectedToOptional(llvm::object::ObjectFile::createObjectFile(program));
  if (!binary)
    return nullptr;
  const auto *object = llvm::dyn_cast<llvm::object::ELF64LEObjectFile>(binary->getBinary());
  if (!object)
    return "it is no 64-bit program";
  const auto segments = llvm::expectedToOptional(object->getELFFile().program_headers());
  const auto namesLoader = [](const auto &segment) {
    return segment.p_type == llvm::ELF::PT_INTERP;
  };
  return segments && llvm::none_of(*segments, namesLoader)
             ? "it is linked statically. Link it without -static"
             : nullptr;
}

AllocationLog::Module moduleOf(const AllocationTable::Module &counted, MappedFiles &files) {
  AllocationLog::Module module = {
      canonicalPath({counted.path.data(), ::strnlen(counted.path.data(), counted.path.size())}),
      llvm::toHex(llvm::ArrayRef(counted.buildId).take_front(counted.buildIdBytes), true)};
  // The program's own name for a library may be relative, or of a container.
  for (const bool needsPath : {true, false})
    for (uint32_t index = 0; index < files.size(); ++index)
      if (files[index].buildId == module.buildId &&
          (needsPath ? files[index].path == module.path : !module.buildId.empty())) {
        files.use(index);
        return {files[index].path, module.buildId};
      }
  return module;
}

AllocationCounts countsOf(const AllocationTable::Stack &stack, uint64_t peakNumber) {
  // A stack that always asks for about the same size is no container that grows.
  constexpr int leastMagnitudes = 3;
  const bool grows = std::popcount(stack.magnitudes.load()) >= leastMagnitudes;
  return {stack.count, stack.bytes, stack.temporary, grows ? stack.regrown.load() : 0,
          stack.peakNumber == peakNumber ? stack.held : 0};
}

} // namespace

AllocationCounter::AllocationCounter(const std::string &program) : library_(allocationLibrary) {
  if (const char *obstacle = obstacleToPreloading(program))
    fail("{0}: its allocations cannot be counted, since {1}", program, obstacle);
  memory_ = Descriptor(::memfd_create("heatlens-allocations", MFD_CLOEXEC));
  void *mapping = memory_ && ::ftruncate(memory_.get(), sizeof(AllocationTable)) == 0
                      ? ::mmap(nullptr, sizeof(AllocationTable), PROT_READ | PROT_WRITE, MAP_SHARED,
                               memory_.get(), 0)
                      : MAP_FAILED;
  if (mapping == MAP_FAILED)
    fail("cannot get memory to count allocations in: {0}", llvm::sys::StrError());
  table_ = static_cast<AllocationTable *>(mapping);
  table_->magic = AllocationTable::expectedMagic;
}

AllocationCounter::~AllocationCounter() { ::munmap(table_, sizeof(AllocationTable)); }

std::vector<std::string> AllocationCounter::variables() const {
  return {library_.variable(),
          // AddressSanitizer would end a program in which it is not the first library.
          withUsersList("ASAN_OPTIONS", "verify_asan_link_order=0"),
          text("{0}={1}", AllocationTable::variable, memory_.path())};
}

bool AllocationCounter::wasLoaded() const { return table_->processes > 0; }

bool AllocationCounter::wasBypassed() const { return table_->bypassingProcesses > 0; }

// The program could have written anything there.
AllocationLog AllocationCounter::log(MappedFiles &files) const {
  const AllocationTable &table = *table_;
  AllocationLog log = {.isSampled = table.allocations > AllocationTable::exactAllocations};
  for (const auto &module : llvm::ArrayRef(table.modules).take_front(table.moduleCount + 1))
    log.modules.push_back(module.key ? moduleOf(module, files) : AllocationLog::Module());
  for (const auto &counted : llvm::ArrayRef(table.stacks).take_front(table.stackCount + 1)) {
    AllocationLog::Stack stack = {.counts = countsOf(counted, table.peakNumber)};
    const size_t first = std::min<size_t>(counted.firstFrame, table.frames.size());
    for (const uint64_t frame :
         llvm::ArrayRef(table.frames).drop_front(first).take_front(counted.depth))
      stack.frames.push_back(
          {uint32_t(frame >> AllocationTable::offsetBits),
           frame & llvm::maskTrailingOnes<uint64_t>(AllocationTable::offsetBits)});
    if (stack.counts.count > 0 || stack.counts.heldAtPeak > 0)
      log.stacks.push_back(std::move(stack));
  }
  return log;
}

} // namespace heatlens
