#pragma once

/// heatlens and LLVM change the process's signals and limits for their own needs. The user's
/// program must inherit those that heatlens was started with, as under nohup or ulimit.
namespace heatlens::inheritance {

/// Whether heatlens was started with this signal ignored.
bool ignores(int signal);

/// For a new process, just before it becomes the program. It is safe after a fork.
void restore();

/// Recording takes files for each thread and library, often more than the usual 1,024.
void allowManyOpenFiles();

} // namespace heatlens::inheritance
