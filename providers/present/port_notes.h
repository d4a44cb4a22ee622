#pragma once

#include "providers/ports/file_ports.h"
#include "providers/present/analysis.h"

namespace heatlens {

/// What instructions cost, and what limits each hot loop.
class PortNotes final : public CodeAnnotator {
public:
  static Analysis analysis();
  explicit PortNotes(std::shared_ptr<const FilePorts> modelled);

  const std::string &source() const override { return ports->code->content; }
  void explain(CompiledLine line, llvm::StringRef word, Prose &out) const override;

  const std::shared_ptr<const FilePorts> ports;

private:
  void addAssemblyNotes();
  void addLoops();

  /// On the line of each loop, and on that of its culprit.
  std::map<uint32_t, FilePorts::Loop> verdicts_;
};

} // namespace heatlens
