#include "indexer/binary/debuginfod.h"

#include "indexer/support/error.h"

#include <llvm/Support/DynamicLibrary.h>
#include <llvm/Support/Process.h>

namespace heatlens::debuginfod {
namespace {

// It is loaded on demand, since it brings some thirty libraries that would slow every start.
llvm::sys::DynamicLibrary library() {
  return llvm::sys::DynamicLibrary::getPermanentLibrary("libdebuginfod.so.1");
}

template <typename Function> Function *functionNamed(const std::string &name) {
  return reinterpret_cast<Function *>(library().getAddressOfSymbol(name.c_str()));
}

} // namespace

bool isEnabled() {
  return !llvm::StringRef(llvm::sys::Process::GetEnv("DEBUGINFOD_URLS").value_or(""))
              .trim()
              .empty();
}

bool lacksClient() { return isEnabled() && !library().isValid(); }

std::string fetch(llvm::StringRef kind, const std::string &buildId, const Progress &progress) {
  if (!isEnabled() || buildId.empty())
    return "";
  progress.report("Asking debuginfod", 0, 1);
  try {
    return runJob(Download{kind.str(), buildId}, progress);
  } catch (const Error &) {
    return "";
  }
}

std::string fetchInWorker(llvm::StringRef kind, const std::string &buildId) {
  if (!isEnabled() || buildId.empty() || !library().isValid())
    return "";
  void *client = functionNamed<void *()>("debuginfod_begin")();
  char *path = nullptr;
  // The length 0 says that the id is in hexadecimal.
  const auto find =
      functionNamed<int(void *, const char *, int, char **)>("debuginfod_find_" + kind.str());
  return client && find(client, buildId.c_str(), 0, &path) >= 0 ? path : "";
}

} // namespace heatlens::debuginfod
