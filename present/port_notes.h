#pragma once

#include "present/analysis.h"
#include "queries/ports.h"

namespace heatlens {

/// What instructions cost, and what limits each hot loop.
class PortNotes final : public CodeAnnotator {
public:
  static Analysis analysis();
  explicit PortNotes(const PortsAnswer &answer);

  const std::string &source() const override { return ports->code->content; }
  void explain(CompiledLine line, llvm::StringRef word, Page &out) const override;
  Basis<CompiledLine> basisOf(CompiledLine line) const override;

  const std::shared_ptr<const FilePorts> ports;

private:
  void addAssemblyNotes();
  void addLoops(const std::set<uint32_t> &staleLoops);
  Basis<CompiledLine> basisOf(const FilePorts::Loop &loop) const;

  /// On the line of each loop, and on that of its culprit.
  std::map<uint32_t, FilePorts::Loop> verdicts_;
};

} // namespace heatlens
