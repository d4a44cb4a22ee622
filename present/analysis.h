#pragma once

#include "present/annotation.h"
#include "providers/code/file_code.h"
#include "queries/heat.h"

namespace heatlens {

using CodeAnnotator = Annotator<CompiledLine>;

/// Adds the function around the line, or if there is none the line itself.
void addToBasis(const FileCode &code, uint32_t line, Basis<CompiledLine> &basis);

/// Slow work on a file's machine code. docs/architecture.md shows how to add one.
struct Analysis {
  /// Of the setting that turns it off, and for `annotate --with`.
  const char *name;
  /// Before the file's name, while it runs.
  const char *activity;
  bool (*appliesTo)(llvm::StringRef path);
  /// Such work is only guessed to be wanted, and an edit stops it.
  bool (*needsCompiler)(const CodeQuestion &);
  std::shared_ptr<const CodeAnnotator> (*run)(const CodeQuestion &, const Progress &);
  /// Whether to start it unasked.
  bool (*isWorthIt)(const FileHeat &) = deservesAnalysis;
};

/// In the order in which a hover shows them.
llvm::ArrayRef<Analysis> analyses();

} // namespace heatlens
