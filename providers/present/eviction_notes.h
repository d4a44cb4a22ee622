#pragma once

#include "providers/evictions/file_evictions.h"
#include "providers/present/analysis.h"
#include "providers/tuning/source_edits.h"

namespace heatlens {

/// Hot spill code, who caused it, and the optimisations that were missed on hot lines.
class EvictionNotes final : public CodeAnnotator {
public:
  static Analysis analysis();
  EvictionNotes(std::shared_ptr<const FileEvictions> found, std::vector<SourceEdit> helpful);

  const std::string &source() const override { return evictions->code->content; }
  void explain(CompiledLine line, llvm::StringRef word, Prose &out) const override;

  const std::shared_ptr<const FileEvictions> evictions;
  const std::vector<SourceEdit> edits;

private:
  void addHintsAndLenses();
  void addEdits();
  void addDiagnostics();
  void addDiagnostic(const FunctionEvictions &function, uint32_t spill);
};

} // namespace heatlens
