#pragma once

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrAnalysis.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>

namespace heatlens {

/// LLVM's description of an architecture and one of its CPUs. Immutable.
class McTarget {
public:
  /// Throws if LLVM lacks the architecture or the CPU.
  explicit McTarget(const std::string &tripleName, const std::string &cpu = "");

  /// Those that LLVM has a scheduling model of.
  std::vector<std::string> modelledCpus() const;
  /// It also takes the other names of a CPU, such as apple-m1.
  bool hasModelOf(llvm::StringRef cpu) const;
  /// For reading code, which may use more than any one CPU has.
  std::unique_ptr<llvm::MCSubtargetInfo> withAllFeatures(const std::string &declared) const;
  std::unique_ptr<llvm::MCInstPrinter> printer(bool isIntel) const;

  const llvm::Triple triple;
  const llvm::Target &target;
  std::unique_ptr<const llvm::MCRegisterInfo> registers;
  std::unique_ptr<const llvm::MCAsmInfo> syntax;
  std::unique_ptr<const llvm::MCInstrInfo> instructions;
  std::unique_ptr<const llvm::MCInstrAnalysis> analysis;
  std::unique_ptr<const llvm::MCSubtargetInfo> subtarget;
};

/// On one line, with single spaces.
std::string printInstruction(llvm::MCInstPrinter &printer, const llvm::MCInst &instruction,
                             uint64_t address, const llvm::MCSubtargetInfo &subtarget);

} // namespace heatlens
