#include "indexer/binary/mc_target.h"

#include "indexer/support/error.h"

#include <llvm/MC/MCTargetOptions.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/AArch64TargetParser.h>

#include <mutex>

namespace heatlens {
namespace {

const llvm::Target &targetFor(const llvm::Triple &triple) {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllDisassemblers();
    llvm::InitializeAllAsmParsers();
    llvm::InitializeAllTargetMCAs();
  });
  std::string error;
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (!target || !(triple.isX86() || triple.isAArch64() || triple.isRISCV()))
    fail("'{0}' is not an x86, AArch64 or RISC-V triple", triple.str());
  return *target;
}

} // namespace

McTarget::McTarget(const std::string &tripleName, const std::string &cpu)
    : triple(llvm::Triple::normalize(tripleName)), target(targetFor(triple)),
      registers(target.createMCRegInfo(triple)),
      syntax(target.createMCAsmInfo(*registers, triple, llvm::MCTargetOptions())),
      instructions(target.createMCInstrInfo()),
      analysis(target.createMCInstrAnalysis(instructions.get())),
      subtarget(target.createMCSubtargetInfo(triple, "", "")) {
  if (cpu.empty())
    return;
  if (!hasModelOf(cpu))
    fail("LLVM has no model of the CPU '{0}' for {1}. It has: {2}", cpu, triple.getArchName(),
         llvm::join(modelledCpus(), ", "));
  subtarget.reset(target.createMCSubtargetInfo(triple, cpu, ""));
}

bool McTarget::hasModelOf(llvm::StringRef cpu) const {
  return llvm::is_contained(modelledCpus(),
                            triple.isAArch64() ? llvm::AArch64::resolveCPUAlias(cpu) : cpu);
}

std::vector<std::string> McTarget::modelledCpus() const {
  std::vector<std::string> names;
  for (const llvm::SubtargetSubTypeKV &cpu : subtarget->getAllProcessorDescriptions()) {
    // RISC-V also lists names that are only for tuning, and LLVM aborts on a core of another width.
    const auto fitsWidth = [&](const llvm::SubtargetFeatureKV &feature) {
      return llvm::StringRef(feature.Key) == (triple.isArch64Bit() ? "64bit" : "32bit") &&
             cpu.Implies.getAsBitset()[feature.Value];
    };
    if (cpu.SchedModel->hasInstrSchedModel() &&
        (!triple.isRISCV() || llvm::any_of(subtarget->getAllProcessorFeatures(), fitsWidth)))
      names.emplace_back(cpu.Key);
  }
  return names;
}

std::unique_ptr<llvm::MCSubtargetInfo>
McTarget::withAllFeatures(const std::string &declared) const {
  // Some RISC-V extensions share encodings, so a file's own list is best.
  const std::string features =
      triple.isAArch64()  ? "+all"
      : !triple.isRISCV() ? ""
      : llvm::StringRef(declared).contains("+i")
          ? declared
          : "+m,+a,+f,+d,+c,+v,+zba,+zbb,+zbc,+zbs,+zcb,+zfa,+zfh,+zicond,+zifencei,+zvbb,+zvfh";
  return std::unique_ptr<llvm::MCSubtargetInfo>(target.createMCSubtargetInfo(triple, "", features));
}

std::unique_ptr<llvm::MCInstPrinter> McTarget::printer(bool isIntel) const {
  return std::unique_ptr<llvm::MCInstPrinter>(target.createMCInstPrinter(
      triple, triple.isX86() && isIntel, *syntax, *instructions, *registers));
}

std::string printInstruction(llvm::MCInstPrinter &printer, const llvm::MCInst &instruction,
                             uint64_t address, const llvm::MCSubtargetInfo &subtarget) {
  llvm::SmallString<64> printed;
  llvm::raw_svector_ostream out(printed);
  printer.printInst(&instruction, address, "", subtarget, out);
  std::string result;
  for (const char next : printed.str().trim())
    if (!llvm::isSpace(next))
      result += next;
    else if (result.back() != ' ')
      result += ' ';
  return result;
}

} // namespace heatlens
