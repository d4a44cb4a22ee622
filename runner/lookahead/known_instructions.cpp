#include "runner/lookahead/known_instructions.h"

#include "indexer/binary/x86_address.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/ADT/StringSwitch.h>

namespace heatlens {
namespace {

using Kind = Operation::Kind;
using llvm::StringRef;

// All names are LLVM's. A name's stem is its leading capitals: "ADD" of "ADD64mi8".

StringRef stemOf(StringRef name) { return name.take_while(llvm::isUpper); }

llvm::StringSet<> setOf(StringRef words) {
  llvm::StringSet<> set;
  set.insert_range(llvm::split(words, ' '));
  return set;
}

/// Those that the look-ahead carries out by itself, on its copies.
Kind interpretedKindOf(StringRef name) {
  static const llvm::StringSet<> hints = setOf(
      "NOOP NOOPW NOOPL NOOPQ ENDBR PAUSE LFENCE SFENCE MFENCE CLFLUSH CLFLUSHOPT CLWB RDSSPD "
      "RDSSPQ PREFETCH PREFETCHT PREFETCHW PREFETCHNTA");
  if (hints.contains(stemOf(name)))
    return Kind::Nothing;
  return llvm::StringSwitch<Kind>(name)
      .Cases({"PUSH64r", "PUSH64rmr", "PUSH64rmm", "PUSH64i8", "PUSH64i32"}, Kind::Push)
      .Cases({"POP64r", "POP64rmr"}, Kind::Pop)
      .Case("LEAVE64", Kind::Leave)
      .Cases({"CALL64pcrel32", "CALL64r", "CALL64m", "CALL64r_NT", "CALL64m_NT"}, Kind::Call)
      .Case("RET64", Kind::Return)
      .Cases({"JMP_1", "JMP_4", "JMP64r", "JMP64m", "JMP64r_NT", "JMP64m_NT"}, Kind::Jump)
      .Cases({"JCC_1", "JCC_4"}, Kind::Branch)
      .Cases({"MOVSB", "MOVSW", "MOVSL", "MOVSQ"}, Kind::CopyString)
      .Cases({"STOSB", "STOSW", "STOSL", "STOSQ"}, Kind::FillString)
      .Default(Kind::Unknown);
}

bool isKnownScalar(StringRef name) {
  static const llvm::StringSet<> stems = setOf(
      "MOV MOVSX MOVZX MOVBE MOVNTI CMOV SETCC LEA XCHG XADD CMPXCHG BSWAP CBW CWD CWDE CDQ CDQE "
      "CQO "
      "ADD ADC ADCX ADOX SUB SBB INC DEC NEG MUL MULX IMUL DIV IDIV CMP TEST AND ANDN OR XOR NOT "
      "SHL SHR SAR SHLX SHRX SARX SHLD SHRD ROL ROR RORX RCL RCR BT BTC BTR BTS BSF BSR LZCNT "
      "TZCNT "
      "POPCNT BEXTR BLSI BLSMSK BLSR BZHI PDEP PEXT CRC CLC STC CMC CLD LAHF SAHF RDTSC RDTSCP "
      "LDMXCSR STMXCSR VLDMXCSR VSTMXCSR VZEROUPPER "
      // Those of the x87, without the ones that save or load its whole state.
      "SUBR DIVR LD ST ILD IST ISTT ABS CHS SQRT TST XAM XCH COM UCOM FCOM FCOMP FCOMPP FICOM "
      "FICOMP "
      "CMOVB CMOVBE CMOVE CMOVP CMOVNB CMOVNBE CMOVNE CMOVNP FLDCW FNSTCW FNSTSW FRNDINT FSCALE "
      "FPREM FXTRACT WAIT");
  // A bit's number in a register can lead far beyond the operand.
  const bool testsFarBit = stemOf(name).starts_with("BT") && name.ends_with("mr");
  return stems.contains(stemOf(name)) && !testsFarBit;
}

bool isVectorRegister(StringRef name) {
  return llvm::is_contained({"XMM", "YMM", "ZMM", "MM", "K"}, stemOf(name));
}

/// Those that NativeCpu has a copy of. Segments, controls, tiles and r16 to r31 are not.
bool isCopiedRegister(StringRef name) {
  static const llvm::StringSet<> fixed =
      setOf("RAX EAX AX AL AH RCX ECX CX CL CH RDX EDX DX DL DH RBX EBX BX BL BH RSP ESP SP SPL "
            "RBP EBP BP "
            "BPL RSI ESI SI SIL RDI EDI DI DIL EFLAGS DF MXCSR FPCW FPSW");
  unsigned number = 0;
  const bool isNumbered = stemOf(name) == "R" &&
                          llvm::to_integer(name.drop_front().take_while(llvm::isDigit), number) &&
                          number < 16;
  return isNumbered || fixed.contains(name) || isVectorRegister(name) || stemOf(name) == "ST";
}

} // namespace

Kind kindOf(const llvm::MCInst &code, const McTarget &target) {
  const StringRef name = target.instructions->getName(code.getOpcode());
  if (const Kind kind = interpretedKindOf(name); kind != Kind::Unknown)
    return kind;

  // The memory operand is replaced before the instruction runs, so its registers do not count.
  const llvm::MCInstrDesc &description = target.instructions->get(code.getOpcode());
  const std::optional<unsigned> memory =
      stemOf(name) == "LEA" ? 1 : x86::firstMemoryOperand(description);
  llvm::SmallVector<StringRef> registers;
  for (const auto &[index, operand] : llvm::enumerate(code))
    if (operand.isReg() && operand.getReg() && !(memory && index - *memory < x86::AddressParts))
      registers.push_back(target.registers->getName(operand.getReg()));
  // An instruction on vector registers computes with them and with nothing else. There are
  // thousands, so they are known by that and not by name.
  const bool isVector = llvm::any_of(registers, isVectorRegister);
  for (const llvm::MCRegister implied : llvm::concat<const llvm::MCPhysReg>(
           description.implicit_uses(), description.implicit_defs()))
    registers.push_back(target.registers->getName(implied));

  const bool hasHiddenMemory =
      !memory && (description.mayLoad() || description.mayStore() || name.contains("MASKMOV"));
  const bool isSafe = (isVector || isKnownScalar(name)) && !hasHiddenMemory &&
                      llvm::all_of(registers, isCopiedRegister);
  return isSafe ? Kind::Native : Kind::Unknown;
}

} // namespace heatlens
