#include "runner/sampling/mapped_files.h"

#include "indexer/jobs/store.h"
#include "indexer/recording/stacks/stacks.h"
#include "runner/run/process_tree.h"
#include "runner/tracing/traced_program.h"

#include <llvm/Support/xxhash.h>

#include <dlfcn.h>
#include <sys/mman.h>

namespace heatlens {
namespace {

constexpr llvm::StringLiteral vdsoName = "[vdso]";

Descriptor openVdso() {
  Descriptor file(::memfd_create("vdso", MFD_CLOEXEC));
  std::ignore = ::write(file.get(), vdsoImage().data(), vdsoImage().size());
  return file;
}

/// The very file that is mapped, or none if no name leads to it any more.
Descriptor openMapped(pid_t thread, const MappingSeen &mapping, const std::string &path) {
  const std::string folder = text("/proc/{0}/", thread);
  // Anyone may read this link, but only root may open it.
  const std::string link = text("{0}map_files/{1:x-}-{2:x-}", folder, mapping.start, mapping.end);
  const std::string inItsRoot = folder + "root" + path;
  for (const std::string &candidate : {inItsRoot, path, link, folder + "exe"}) {
    if (!llvm::sys::fs::is_regular_file(candidate))
      continue;
    Descriptor file = Descriptor::open(candidate, O_RDONLY);
    if (!file)
      continue;
    if (!mapping.buildId.empty()
            ? isSameBuildId(mapping.buildId, buildIdOf(file.path()).value_or(""))
            : FileStamp::of(file.path()).inode == mapping.inode)
      return file;
    // Some file systems give a mapping another inode than its file.
    if (std::error_code error; candidate == inItsRoot && mapping.buildId.empty() &&
                               std::filesystem::read_symlink(link, error) == path)
      return file;
  }
  return {};
}

} // namespace

std::vector<MappingSeen> mappingsOf(pid_t thread) {
  std::vector<MappingSeen> mappings;
  const std::string listing = threadFile(thread, "maps");
  for (const llvm::StringRef line : llvm::split(listing, '\n')) {
    // "start-end permissions offset device inode path"
    llvm::SmallVector<llvm::StringRef, 6> fields;
    line.split(fields, ' ', 5);
    fields.resize(6);
    const auto [start, end] = fields[0].split('-');
    const llvm::StringRef path = fields[5].ltrim(' ');
    if (MappingSeen mapping;
        fields[1].contains('x') && llvm::to_integer(start, mapping.start, 16) &&
        llvm::to_integer(end, mapping.end, 16) && llvm::to_integer(fields[2], mapping.offset, 16) &&
        llvm::to_integer(fields[4], mapping.inode, 10)) {
      mapping.path = path.empty() ? "//anon" : path;
      mappings.push_back(std::move(mapping));
    }
  }
  return mappings;
}

MappedFiles::HeldFile MappedFiles::open(pid_t thread, const MappingSeen &mapping) {
  llvm::StringRef path = mapping.path;
  path.consume_back(" (deleted)");
  HeldFile file = {{path.str(), mapping.buildId}};
  // A 32-bit process has another vdso.
  if (path == vdsoName && mapping.start > UINT32_MAX)
    file.handle = openVdso();
  else if (path.starts_with("/") && !isGeneratedCode(path))
    file.handle = openMapped(thread, mapping, file.path);
  if (!file.handle)
    return file;
  file.stamp = FileStamp::of(file.handle.path());
  file.buildId = buildIdOf(file.handle.path()).value_or("");
  file.build = !file.buildId.empty()
                   ? file.buildId
                   : text("{0:x-}", llvm::xxh3_64bits(text("{0} {1} {2} {3}", path, file.stamp.size,
                                                           file.stamp.inode,
                                                           file.stamp.modifiedNanoseconds)));
  return file;
}

uint32_t MappedFiles::hold(pid_t thread, const MappingSeen &mapping) {
  const std::string identity =
      mapping.buildId.empty() ? std::to_string(mapping.inode) : mapping.buildId;
  const auto [known, isNew] = indexes_.try_emplace({mapping.path, identity});
  if (!isNew) {
    const HeldFile &file = files_[known->second];
    const bool isOverwritten =
        file.handle && !FileStamp::of(file.handle.path()).hasSameContent(file.stamp);
    if (!isOverwritten)
      return known->second;
  }
  HeldFile file = open(thread, mapping);
  for (const auto &[index, other] : llvm::enumerate(files_)) {
    if (other.path != file.path)
      continue;
    // A file that was held before it was deleted is known by its inode.
    const bool isSame = file.handle ? other.build == file.build
                                    : other.handle && other.stamp.inode == mapping.inode;
    if (isSame)
      return known->second = index;
    // Without a build id, only its path can tell a build from the one before.
    if (file.handle && file.buildId.empty())
      file.path = store::pathOfBuild(file.build);
  }
  files_.push_back(std::move(file));
  return known->second = files_.size() - 1;
}

void MappedFiles::startCopy(HeldFile &file) {
  if (file.copy.valid())
    return;
  file.copy = std::async(std::launch::async, [&file] {
    return store::keepBuild(file.build, file.handle.path(), file.stamp);
  });
}

void MappedFiles::use(uint32_t index) {
  HeldFile &file = files_[index];
  if (std::exchange(file.isUsed, true) || !file.handle)
    return;
  const auto hasDebugInfo = [&] {
    return buildIdOf(file.handle.path()) && BinaryFile(file.handle.path()).hasDebugInfo();
  };
  if (!isSystemFile(file.path) || !file.isAtItsPath() || hasDebugInfo())
    startCopy(file);
}

const UnwindTable *MappedFiles::tableOf(uint32_t index, bool waits) {
  static const UnwindTable noTable;
  use(index);
  HeldFile &file = files_[index];
  if (!file.handle)
    return &noTable;
  if (!file.table.valid())
    file.table = std::async(std::launch::async, [this, &file] {
      return loadUnwindTableOfOpenFile(file.handle.path(), file.build, progress_);
    });
  const bool isReady = file.table.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  return isReady || waits ? &file.table.get() : nullptr;
}

void MappedFiles::expect(const std::string &program) {
  // Nearly every program has the C library that heatlens has.
  Dl_info library = {};
  ::dladdr(::dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &library);
  std::vector<uint32_t> expected;
  for (const std::string &path : {program, std::string(library.dli_fname ? library.dli_fname : "")})
    if (buildIdOf(path))
      expected.push_back(
          hold(::getpid(), {.path = canonicalPath(path), .inode = FileStamp::of(path).inode}));
  for (const bool waits : {false, true})
    for (const uint32_t index : expected)
      tableOf(index, waits);
}

MappedFiles::Kept MappedFiles::finish() {
  Kept kept;
  for (HeldFile &file : files_) {
    if (!file.isUsed)
      continue;
    // The system may have been upgraded meanwhile.
    if (file.handle && !file.isAtItsPath())
      startCopy(file);
    if (file.copy.valid() && file.copy.get())
      kept.builds.push_back(file.build);
    if (file.buildId.empty() && file.path.starts_with('/'))
      kept.copies.push_back(
          {file.path, file.build, file.stamp.size, file.stamp.modifiedNanoseconds});
  }
  return kept;
}

} // namespace heatlens
