#pragma once

#include "present/analysis.h"
#include "queries/evictions.h"

namespace heatlens {

/// Hot spill code, who caused it, and the optimisations that were missed on hot lines.
class EvictionNotes final : public CodeAnnotator {
public:
  static Analysis analysis();
  explicit EvictionNotes(EvictionsAnswer found);

  const std::string &source() const override { return answer.file->code->content; }
  void explain(CompiledLine line, llvm::StringRef word, Page &out) const override;
  Basis<CompiledLine> basisOf(CompiledLine line) const override;

  const EvictionsAnswer answer;

private:
  void addHintsAndLenses();
  void addEdits();
  void addDiagnostics();
  void addDiagnostic(const FunctionEvictions &function, uint32_t spill);
};

} // namespace heatlens
