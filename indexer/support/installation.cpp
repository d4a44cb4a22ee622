#include "indexer/support/installation.h"

#include "indexer/support/error.h"
#include "indexer/support/files.h"

#include <llvm/Config/llvm-config.h>

#include <filesystem>
#include <llvm/Support/Process.h>

namespace heatlens {
namespace {

/// scripts/lib/release.sh fills this folder.
std::optional<std::string> bundledLlvmFile(llvm::StringRef path) {
  return installedFile(text("lib/heatlens/llvm/{0}", path));
}

} // namespace

std::optional<std::string> installedFile(llvm::StringRef pathInPrefix) {
  std::error_code error;
  // The kernel has resolved symbolic links, and names the folder even after an upgrade.
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", error);
  const std::filesystem::path file = program.parent_path().parent_path() / pathInPrefix.str();
  if (error || !std::filesystem::exists(file, error))
    return std::nullopt;
  return file.string();
}

llvm::StringRef clangResourceDirectory() {
  static const std::string directory = bundledLlvmFile(text("lib/clang/{0}", LLVM_VERSION_MAJOR))
                                           .value_or(HEATLENS_CLANG_RESOURCE_DIR);
  return directory;
}

llvm::StringRef profgenProgram() {
  static const std::string program =
      bundledLlvmFile("bin/llvm-profgen").value_or(text("llvm-profgen-{0}", LLVM_VERSION_MAJOR));
  return program;
}

std::string userFolder(llvm::StringRef variable, llvm::StringRef inHome) {
  if (const std::string chosen = llvm::sys::Process::GetEnv(variable).value_or("");
      chosen.starts_with('/'))
    return chosen;
  llvm::SmallString<128> home;
  if (!llvm::sys::path::home_directory(home) || home.empty())
    llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/false, home);
  return joinPath(home, inHome);
}

} // namespace heatlens
