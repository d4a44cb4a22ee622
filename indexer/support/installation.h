#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace heatlens {

/// Looks under the folder that holds this program's `bin`, so an installation can be moved.
std::optional<std::string> installedFile(llvm::StringRef pathInPrefix);

/// Holds Clang's built-in headers: those of a release, or else those of the LLVM of the build.
llvm::StringRef clangResourceDirectory();
/// The path of a release's llvm-profgen, or else the name to look up on PATH.
llvm::StringRef profgenProgram();

/// The folder in an XDG variable, or `inHome` if that holds no absolute path.
std::string userFolder(llvm::StringRef variable, llvm::StringRef inHome);

} // namespace heatlens
