#pragma once

#include "indexer/jobs/worker.h"
#include "indexer/open/open_profile.h"
#include "indexer/support/output_file.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <cstdlib>

namespace heatlens {

/// A folder for one test, with a cache and a store of its own.
class Scratch {
public:
  Scratch() {
    llvm::SmallString<128> made;
    require(!llvm::sys::fs::createUniqueDirectory("heatlens-unit", made), "a folder can be made");
    top_ = canonicalPath(made);
    ::setenv("XDG_CACHE_HOME", joinPath(top_, "cache").c_str(), /*replace=*/1);
    ::setenv("XDG_DATA_HOME", joinPath(top_, "data").c_str(), /*replace=*/1);
    if (const char *program = std::getenv("HEATLENS"))
      setWorkerExecutable(program);
  }
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;
  ~Scratch() { std::ignore = llvm::sys::fs::remove_directories(top_); }

  std::string root() const { return joinPath(top_, "project"); }

  std::string write(llvm::StringRef name, llvm::StringRef content) const {
    std::string path = joinPath(root(), name);
    require(!llvm::sys::fs::create_directories(llvm::sys::path::parent_path(path)),
            "a folder can be made");
    saveFile(path, content);
    return path;
  }

  IndexPointer index(llvm::StringRef profile) const {
    return openProfile(write("app.prof", profile), Progress());
  }

private:
  std::string top_;
};

} // namespace heatlens
