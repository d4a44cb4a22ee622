#include "providers/loops/instruction_kinds.h"

#include <llvm/Support/Regex.h>

namespace heatlens {
namespace {

llvm::StringRef opcodeOf(const CpuModel &model, const Instruction &instruction) {
  return model.target.instructions->getName(instruction.code.getOpcode());
}

} // namespace

bool divides(const CpuModel &model, const Instruction &instruction) {
  const llvm::StringRef name = opcodeOf(model, instruction);
  return name.contains("DIV") || name.contains("SQRT");
}

bool isVectorArithmetic(const CpuModel &model, const Instruction &instruction) {
  static const llvm::Regex packed(
      "^V?(P(ADD|SUB|MUL|MADD|M(IN|AX)|CMP|SAD|S[LR][LA])|"
      "(ADD|SUB|MUL|DIV|SQRT|MIN|MAX|FN?M(ADD|SUB)...)P[SD])|v[0-9]+[if]");
  return packed.match(opcodeOf(model, instruction));
}

bool isScalarFloatArithmetic(const CpuModel &model, const Instruction &instruction) {
  static const llvm::Regex scalar("^V?(ADD|SUB|MUL|DIV|SQRT|MIN|MAX|FN?M(ADD|SUB)...)S[SD]");
  return scalar.match(opcodeOf(model, instruction));
}

bool isAtomic(const CpuModel &model, llvm::ArrayRef<Instruction> instructions, uint32_t at) {
  const llvm::StringRef name = opcodeOf(model, instructions[at]);
  const auto starts = [&](llvm::StringRef stem) { return name.starts_with(stem); };
  if (!model.target.triple.isX86())
    return llvm::any_of(std::array{"LDADD", "CAS", "SWP", "LDAX", "STLX", "DMB"}, starts);
  return starts("LOCK_") || starts("MFENCE") || (starts("XCHG") && name.ends_with("rm")) ||
         (at > 0 && opcodeOf(model, instructions[at - 1]) == "LOCK_PREFIX");
}

} // namespace heatlens
