#include "runner/rewriting/movable_code.h"

#include "indexer/binary/frame_entries.h"
#include "indexer/binary/mc_target.h"
#include "indexer/binary/x86_code.h"
#include "indexer/names/names.h"
#include "indexer/support/units.h"

#include <llvm/ADT/StringSet.h>

namespace heatlens {
namespace {

using Flow = Instruction::Flow;
using llvm::StringRef;

/// The copy and its tables take about 15 times as much, and must lie within 2 GiB.
constexpr uint64_t mostCodeBytes = 48 << 20;

const McTarget &target() {
  static const McTarget x86("x86_64-unknown-linux-gnu");
  return x86;
}

bool canRunElsewhere(StringRef name, Flow flow) {
  if (flow == Flow::Branch)
    return name == "JCC_1" || name == "JCC_4";
  if (flow == Flow::Call || flow == Flow::IndirectJump)
    return name.starts_with("CALL64") || name.starts_with("JMP64");
  return flow != Flow::Invalid && !llvm::is_contained({"SYSCALL", "INT", "XBEGIN_4"}, name);
}

/// Empty if it has such an operand, and that cannot be found among its bytes.
std::optional<uint8_t> positionOfDistance(const llvm::MCInst &code, StringRef bytes) {
  const auto isRelative = [](const llvm::MCOperand &operand) {
    return operand.isReg() && StringRef(target().registers->getName(operand.getReg())) == "RIP";
  };
  const auto *base = llvm::find_if(code, isRelative);
  if (base == code.end())
    return 0;
  // The scale and the index lie between the base and the distance.
  const auto distance = uint32_t(base[3].getImm());
  for (size_t at = 2; at + sizeof distance <= bytes.size(); ++at)
    if ((bytes[at - 1] & 0xc7) == 5 &&
        llvm::support::endian::read32le(&bytes.data()[at]) == distance)
      return at;
  return std::nullopt;
}

MovedInstruction::Flags useOfFlags(StringRef name, const llvm::MCInstrDesc &description) {
  using enum MovedInstruction::Flags;
  const auto isFlags = [](llvm::MCRegister each) {
    return StringRef(target().registers->getName(each)) == "EFLAGS";
  };
  if (llvm::any_of(description.implicit_uses(), isFlags) || name.contains("CMOV"))
    return Reads;
  // No calling convention passes them on.
  return x86::replacesFlags(name) || description.isCall() || description.isReturn() ? Replaces
                                                                                    : Passes;
}

} // namespace

MovableCode::MovableCode(const std::string &path) : binary(path) {
  const BinaryFile &file = binary.file;
  if (file.object().getArch() != llvm::Triple::x86_64)
    fail("{0} is not code for x86-64", path);
  if (file.section(".symtab").empty())
    fail("{0} has no symbols; do not strip it", path);
  if (file.section(".text").size() > mostCodeBytes)
    fail("{0} has over {1} of code", path, byteSize(mostCodeBytes));
  FrameEntries frames(file, path);

  std::vector<std::pair<const SymbolTable::Symbol *, std::vector<MovedInstruction>>> candidates;
  // A function's table of jumps may lead into its cold part, so the two move together or not at
  // all.
  llvm::StringSet<> unmovable;
  std::vector<uint64_t> entries = std::move(frames.landingPads);
  for (const SymbolTable::Symbol &each : binary.symbols.all()) {
    entries.push_back(each.address);
    const SymbolTable::Symbol &symbol =
        SymbolTable::best(binary.symbols.startingAt(each.address), "");
    if (&symbol != &each)
      continue;
    const auto frame = frames.sizes.find(symbol.address);
    bool isMovable = frame != frames.sizes.end() && frame->second == symbol.size;
    if (isMovable)
      candidates.emplace_back(&symbol, decode(symbol.address, symbol.size, isMovable));
    if (!isMovable)
      unmovable.insert(stemOf(symbol.name));
  }
  for (const auto &[symbol, code] : candidates)
    if (!unmovable.contains(stemOf(symbol->name)) && !code.empty() &&
        (functions.empty() || functions.back().endOfRoom <= symbol->address))
      add(*symbol, code);
  if (functions.empty())
    fail("{0} has no tables for unwinding; build it with -fasynchronous-unwind-tables", path);

  const CodeLayout layout = file.codeLayout();
  const uint64_t size = functions.back().endOfRoom - start();
  const std::optional<uint64_t> offset = layout.offsetOf(start());
  if (!offset || layout.offsetOf(start() + size - 1) != *offset + size - 1)
    fail("{0} has its code in several segments", path);
  bytes_ = llvm::arrayRefFromStringRef(file.object().getData().substr(*offset, size));
  checkTargets(path);
  addTargetsOfUnmovedCode(entries);
  for (const uint64_t address : entries)
    if (const uint32_t index = indexOf(address); index != none)
      instructions[index].isEntry = true;
}

std::vector<MovedInstruction> MovableCode::decode(uint64_t address, uint64_t size,
                                                  bool &isMovable) const {
  const StringRef bytes = binary.file.bytesAt(address, size);
  std::vector<MovedInstruction> code;
  for (const Instruction &decoded : binary.decode({address, size})) {
    const StringRef name = target().instructions->getName(decoded.code.getOpcode());
    const std::optional<uint8_t> distanceAt =
        positionOfDistance(decoded.code, bytes.substr(decoded.address - address, decoded.size));
    isMovable &= distanceAt && canRunElsewhere(name, decoded.flow);
    MovedInstruction instruction = {
        .address = decoded.address,
        .flow = decoded.flow,
        .size = decoded.size,
        .distanceAt = distanceAt.value_or(0),
        .flags = useOfFlags(name, target().instructions->get(decoded.code.getOpcode())),
        .isPrefix = name.ends_with("_PREFIX")};
    if (llvm::is_contained({Flow::Call, Flow::Jump, Flow::Branch}, decoded.flow))
      target().analysis->evaluateBranch(decoded.code, decoded.address, decoded.size,
                                        instruction.target);
    if (name.starts_with("JCC"))
      instruction.condition = decoded.code.getOperand(1).getImm();
    // A static program calls address 0 for a weak function that it lacks. Any bad address will do.
    if (instruction.target == 0 && (name.contains("pcrel") || name.starts_with("JMP_")))
      instruction.target = 1;
    code.push_back(instruction);
  }
  return code;
}

void MovableCode::add(const SymbolTable::Symbol &symbol, llvm::ArrayRef<MovedInstruction> code) {
  constexpr uint64_t alignment = 16;
  Function function = {&symbol, uint32_t(instructions.size()),
                       uint32_t(instructions.size() + code.size()), code.back().end()};
  bool followsCall = false;
  for (MovedInstruction instruction : code) {
    instruction.function = functions.size();
    instruction.isEntry = std::exchange(followsCall, instruction.flow == Flow::Call);
    instructions.push_back(instruction);
  }
  const uint64_t gap = llvm::alignTo(function.endOfRoom, alignment) - function.endOfRoom;
  const StringRef after = binary.file.bytesAt(function.endOfRoom, gap);
  const auto isPadding = [&](const Instruction &each) {
    return (each.isPadding || after[each.address - function.endOfRoom] == '\xcc') &&
           binary.symbols.startingAt(each.address).empty();
  };
  if (!code.back().goesOn() && after.size() == gap &&
      llvm::all_of(binary.decode({function.endOfRoom, gap}), isPadding))
    function.endOfRoom += gap;
  functions.push_back(function);
}

void MovableCode::checkTargets(const std::string &path) const {
  for (const MovedInstruction &instruction : instructions) {
    const auto after =
        std::ranges::upper_bound(instructions, instruction.target, {}, &MovedInstruction::address);
    if (after != instructions.begin() && after[-1].address < instruction.target &&
        instruction.target < after[-1].end())
      fail("{0} jumps into the middle of an instruction, at {1:x}", path, instruction.address);
  }
}

void MovableCode::addTargetsOfUnmovedCode(std::vector<uint64_t> &entries) const {
  const auto addBetween = [&](uint64_t from, uint64_t to) {
    // A symbol sets the decoding right again after data.
    while (from < to) {
      const llvm::ArrayRef<SymbolTable::Symbol> symbols = binary.symbols.all();
      const auto *next = std::ranges::upper_bound(symbols, from, {}, &SymbolTable::Symbol::address);
      const uint64_t end = next == symbols.end() ? to : std::min(to, next->address);
      bool isMovable = false;
      for (const MovedInstruction &instruction : decode(from, end - from, isMovable))
        if (instruction.target)
          entries.push_back(instruction.target);
      from = end;
    }
  };
  for (const llvm::object::SectionRef section : binary.file.object().sections()) {
    if (!section.isText())
      continue;
    const uint64_t end = section.getAddress() + section.getSize();
    uint64_t from = section.getAddress();
    for (const Function &function : functions)
      if (function.symbol->address >= from && function.symbol->address < end)
        addBetween(std::exchange(from, function.endOfRoom), function.symbol->address);
    addBetween(from, end);
  }
}

uint32_t MovableCode::indexOf(uint64_t address) const {
  const auto found =
      std::ranges::lower_bound(instructions, address, {}, &MovedInstruction::address);
  return found != instructions.end() && found->address == address ? found - instructions.begin()
                                                                  : none;
}

bool MovableCode::needsFlags(uint32_t index) const {
  constexpr int mostSteps = 40;
  for (int step = 0; step < mostSteps && index != none; ++step) {
    const MovedInstruction &instruction = instructions[index];
    if (instruction.flags != MovedInstruction::Flags::Passes)
      return instruction.flags == MovedInstruction::Flags::Reads;
    index = instruction.flow == Flow::Jump   ? indexOf(instruction.target)
            : instruction.flow == Flow::Next ? indexOf(instruction.end())
                                             : none;
  }
  return true;
}

} // namespace heatlens
