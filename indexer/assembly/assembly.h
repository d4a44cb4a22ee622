#pragma once

#include "indexer/binary/machine_code.h"
#include "indexer/jobs/job.h"
#include "indexer/source/compile_commands.h"
#include "indexer/support/files.h"

namespace heatlens {

bool isAssembly(llvm::StringRef path);

/// A job, since directives can make the parser loop or abort.
struct ParseAssembly {
  std::string path;
  /// Without one, it takes the first architecture that has `cpu` and can read the file.
  std::string triple;
  std::string cpu;
  bool isIntel = false;
  /// For the preprocessor.
  CompileCommand command;

  using Result = UnitCode;
  static constexpr const char *name = "parse-assembly";
  JobPlan plan() const { return {.description = path, .version = packed(FileStamp::of(path))}; }
  Result run(JobTrace &) const;
};

} // namespace heatlens
