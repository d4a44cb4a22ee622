#pragma once

#include "indexer/binary/mc_target.h"

#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCInst.h>

// Copies of one x86-64 instruction, for timing. llvm-exegesis makes such code too, but it pairs an
// instruction with others that this CPU may lack, divides by zero, and has no latency for a load.

namespace heatlens {

struct Snippet {
  /// Empty if it cannot be timed in this way.
  std::string code;
  /// The first copy, as llvm-exegesis writes it.
  std::string key;
  std::string firstCopy;
  size_t copies = 0;
  /// What rax, rcx and the others start with. The base of all memory is rsi, and it holds zeros.
  uint64_t registerValue = 1;
};

class SnippetMaker {
public:
  SnippetMaker();

  /// Why it must not or cannot be run on its own, or "".
  std::string obstacleTo(const llvm::MCInst &instruction) const;
  /// Each copy waits for the last.
  Snippet chained(const llvm::MCInst &instruction) const;
  /// No copy waits for another.
  Snippet independent(const llvm::MCInst &instruction) const;

  const McTarget target{"x86_64-unknown-linux-gnu"};

private:
  struct Shape;

  Shape shapeOf(const llvm::MCInst &instruction) const;
  /// The register of this size and kind in one of the slots that snippets use, or none.
  llvm::MCRegister inSlot(llvm::MCRegister like, size_t slot) const;
  llvm::MCInst placed(const llvm::MCInst &instruction, const Shape &shape, size_t slot) const;
  void append(const llvm::MCInst &instruction, Snippet &snippet) const;

  const std::unique_ptr<llvm::MCSubtargetInfo> features_ = target.withAllFeatures("");
  llvm::MCContext context_;
  const std::unique_ptr<const llvm::MCCodeEmitter> emitter_;
  llvm::StringMap<llvm::MCRegister> registers_;
};

} // namespace heatlens
