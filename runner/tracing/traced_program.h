#pragma once

#include <llvm/ADT/StringRef.h>

#include <sys/types.h>

/// The program that a traced process runs.
namespace heatlens {

/// The kernel's own small library in heatlens's process. Every 64-bit process has the same.
llvm::StringRef vdsoImage();
/// The address of an instruction in the process that makes a system call, or 0.
uint64_t systemCallAddressIn(pid_t process);

/// A sandbox that the program has entered may kill it for a system call that it does not expect.
bool isInOwnSandbox(pid_t thread);

/// Whether it uses ptrace, or has a sanitizer whose leak checker does.
bool mayTraceOthers(pid_t process);

/// For a process that is stopped just after its exec. A traced program does not get its file's
/// privileges. If that has any, this returns true, and the process repeats the exec once it is let
/// go.
bool execAgainIfPrivileged(pid_t process);

} // namespace heatlens
