#pragma once

#include "providers/hotness/file_heat.h"
#include "providers/present/annotation.h"

namespace heatlens {

struct AnalysisInput {
  std::string path;
  std::shared_ptr<Inputs> inputs;
  /// Null for assembly text.
  std::shared_ptr<const FileHeat> heat;
};

using CodeAnnotator = Annotator<CompiledLine>;

/// Slow work on a file's machine code. docs/architecture.md shows how to add one.
struct Analysis {
  /// Of the setting that turns it off, and for `annotate --with`.
  const char *name;
  /// Before the file's name, while it runs.
  const char *activity;
  bool (*appliesTo)(llvm::StringRef path);
  /// Such work is only guessed to be wanted, and an edit stops it.
  bool (*needsCompiler)(const AnalysisInput &);
  std::shared_ptr<const CodeAnnotator> (*run)(const AnalysisInput &, const Progress &);
};

/// In the order in which a hover shows them.
llvm::ArrayRef<Analysis> analyses();

} // namespace heatlens
