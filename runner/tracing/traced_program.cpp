#include "runner/tracing/traced_program.h"

#include "indexer/binary/binary_file.h"
#include "indexer/support/error.h"
#include "runner/run/process_tree.h"
#include "runner/tracing/machine.h"
#include "runner/tracing/memory_copy.h"

#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

namespace heatlens {
namespace {

std::string programOf(pid_t process) { return text("/proc/{0}/exe", process); }

/// What the kernel told the program at its start, such as AT_EXECFN. 0 if it did not.
uint64_t auxiliaryValue(pid_t process, uint64_t type) {
  const std::string table = threadFile(process, "auxv");
  std::array<uint64_t, 2> entry = {};
  for (size_t at = 0; at + sizeof entry <= table.size(); at += sizeof entry) {
    std::memcpy(entry.data(), &table[at], sizeof entry);
    if (entry[0] == type)
      return entry[1];
  }
  return 0;
}

bool grantsPrivileges(const std::string &program) {
  struct stat file = {};
  return ::geteuid() != 0 && ::stat(program.c_str(), &file) == 0 &&
         ((file.st_mode & S_ISUID && file.st_uid != ::geteuid()) ||
          (file.st_mode & S_ISGID && file.st_gid != ::getegid()) ||
          ::getxattr(program.c_str(), "security.capability", nullptr, 0) > 0);
}

} // namespace

llvm::StringRef vdsoImage() {
  const auto *header = std::bit_cast<const ElfW(Ehdr) *>(::getauxval(AT_SYSINFO_EHDR));
  if (!header)
    return "";
  return {reinterpret_cast<const char *>(header),
          header->e_shoff + size_t(header->e_shnum) * header->e_shentsize};
}

uint64_t systemCallAddressIn(pid_t process) {
  const llvm::StringRef code = Architecture::host().systemCallCode;
  const size_t offset = vdsoImage().find(code);
  const uint64_t vdso = auxiliaryValue(process, AT_SYSINFO_EHDR);
  if (vdso == 0 || offset == llvm::StringRef::npos)
    return 0;
  MemoryCopy memory;
  memory.startOver(process);
  return memory.bytesAt(vdso + offset, code.size()) == code ? vdso + offset : 0;
}

bool isInOwnSandbox(pid_t thread) {
  static const ThreadStatus own(::getpid());
  const ThreadStatus status(thread);
  return status.number("Seccomp") != own.number("Seccomp") ||
         status.number("Seccomp_filters") != own.number("Seccomp_filters");
}

bool mayTraceOthers(pid_t process) {
  try {
    const BinaryFile program(programOf(process));
    const llvm::StringRef imports = program.section(".dynstr");
    return llvm::any_of(std::array{"ptrace", "__asan_init", "__lsan_", "liblsan", "__hwasan_init"},
                        [&](const char *name) { return imports.contains(name); });
  } catch (const Error &) {
    return false;
  }
}

bool execAgainIfPrivileged(pid_t process) {
  if (!grantsPrivileges(programOf(process)))
    return false;
  std::optional<ThreadRegisters> registers = ThreadRegisters::of(process);
  const uint64_t instruction = systemCallAddressIn(process);
  if (!registers || instruction == 0)
    return false;
  // The stack starts with the number of arguments. Two lists follow, each with a null at its end.
  MemoryCopy memory;
  memory.startOver(process);
  uint64_t count = 0;
  memory.read(registers->stackPointer(), &count, sizeof count);
  const uint64_t arguments = registers->stackPointer() + sizeof count;
  const uint64_t environment = arguments + (count + 1) * sizeof count;
  registers->prepareCall(instruction, SYS_execve,
                         {auxiliaryValue(process, AT_EXECFN), arguments, environment});
  registers->giveTo(process);
  return true;
}

} // namespace heatlens
