#include "runner/rewriting/counting_copy.h"

#include "indexer/binary/x86_code.h"
#include "indexer/support/error.h"

#include <llvm/ADT/Sequence.h>

// The image starts with a table that has, for each byte of the old code, 1 more than the index of
// the instruction that starts there, or 0. Then come the landings, one for each of those numbers,
// which end an indirect jump. Then comes the code.

namespace heatlens {
namespace {

using Flow = Instruction::Flow;

constexpr uint8_t jumpOpcode = 0xe9;
constexpr size_t jumpBytes = 5;
constexpr size_t landingBytes = 16;
constexpr uint8_t throughGs = 0x65;
/// Below the stack pointer, a function may keep this much.
constexpr int32_t redZone = 128;
constexpr int32_t word = sizeof(uint64_t);

class ImageWriter {
public:
  ImageWriter(const MovableCode &code, const CounterLayout &layout, uint64_t address, bool isSlowed)
      : entries(code.instructions.size()), code_(code), layout_(layout), address_(address),
        isSlowed_(isSlowed), starts_(code.instructions.size()) {
    writeTable();
    writeLandings();
    for (const MovableCode::Function &function : code.functions)
      writeFunction(function);
    for (const auto [at, index] : references_)
      out.set32(at, starts_[index] - (at + sizeof(uint32_t)));
  }

  x86::Code out;
  /// For each instruction that is an entry, where in the image its old address is to lead.
  std::vector<uint32_t> entries;

private:
  /// The extensions of the opcode FF.
  enum Use : uint8_t { JumpThrough = 4, Push = 6 };

  void writeTable() {
    out.bytes.resize(llvm::alignTo(code_.bytes().size() * sizeof(uint32_t), landingBytes));
    for (const auto &[index, instruction] : llvm::enumerate(code_.instructions))
      out.set32((instruction.address - code_.start()) * sizeof(uint32_t), index + 1);
  }

  // Above the red zone, the stack has the old target and the program's RCX.
  void writeLandings() {
    landings_ = out.size();
    out.put({0x59, 0xc2, redZone, 0}); // pop rcx; ret 128
    for (const uint32_t index : llvm::seq<uint32_t>(code_.instructions.size())) {
      out.bytes.resize(llvm::alignTo(out.size(), landingBytes));
      out.put({0x59}); // pop rcx
      moveStack(redZone + word);
      jumpTo(index);
    }
  }

  void writeFunction(const MovableCode::Function &function) {
    out.bytes.resize(llvm::alignTo(out.size(), landingBytes));
    std::vector<std::pair<size_t, uint32_t>> branches;
    for (uint32_t index = function.first; index < function.end; ++index) {
      const MovedInstruction &instruction = code_.instructions[index];
      if (instruction.isEntry && index > function.first && code_.instructions[index - 1].goesOn())
        jumpTo(index);
      entries[index] = out.size();
      if (instruction.isEntry)
        count(layout_.arrivalsAt(index), index);
      starts_[index] = out.size();
      if (instruction.flow == Flow::Branch) {
        out.put({0x0f, uint8_t(0x80 | instruction.condition)}).put32(0);
        branches.emplace_back(out.size(), index);
      } else {
        writeInstruction(index, function);
      }
    }
    const uint64_t end = code_.instructions[function.end - 1].end();
    if (const uint32_t next = code_.indexOf(end); next != none)
      count(layout_.arrivalsAt(next), next);
    goTo(end);
    for (const auto [after, index] : branches) {
      out.set32(after - sizeof(uint32_t), out.size() - after);
      take(index);
    }
  }

  void writeInstruction(uint32_t index, const MovableCode::Function &function) {
    const MovedInstruction &instruction = code_.instructions[index];
    if (instruction.flow == Flow::Call) {
      // Cores know that a call of the next instruction is not returned from.
      out.put({0xe8}).put32(0);
      const uint64_t pushed = address_ + out.size();
      out.put({0x48, 0x81, 0x04, 0x24}).put32(instruction.end() - pushed); // add [rsp]
    }
    if (instruction.target)
      return take(index);
    if (instruction.flow == Flow::Call)
      return writeIndirectCall(index);
    if (instruction.flow == Flow::IndirectJump)
      return writeIndirectJump(index, function);
    uint32_t prefixed = index;
    while (code_.instructions[prefixed].isPrefix && prefixed + 1 < function.end)
      ++prefixed;
    // What steers is written anew, and its prefixes were only hints.
    if (prefixed == index || code_.instructions[prefixed].flow == Flow::Next)
      copy(instruction, code_.bytesOf(instruction));
  }

  void copy(const MovedInstruction &instruction, llvm::ArrayRef<uint8_t> bytes) {
    const size_t start = out.size();
    out.put(bytes);
    if (instruction.distanceAt == 0)
      return;
    const uint32_t distance = llvm::support::endian::read32le(&bytes[instruction.distanceAt]);
    out.set32(start + instruction.distanceAt, distance + instruction.address - (address_ + start));
  }

  /// Pushes or jumps through the operand of an indirect call or jump, when the stack has `grown`.
  void useOperand(const MovedInstruction &instruction, Use use, int32_t grown) {
    llvm::SmallVector<uint8_t, 16> bytes(code_.bytesOf(instruction));
    const size_t opcode = llvm::find(bytes, 0xff) - bytes.begin();
    uint8_t &mode = bytes[opcode + 1];
    mode = (mode & 0xc7) | use << 3;
    // The prefix `bnd` is not for a push. That of the data segment does nothing.
    std::replace(bytes.begin(), bytes.begin() + opcode, 0xf2, 0x3e);
    const bool hasHighBase = opcode > 0 && (bytes[opcode - 1] & 0xf1) == 0x41;
    if (mode >= 0xc0 || (mode & 7) != 4 || (bytes[opcode + 2] & 7) != 4 || hasHighBase)
      return copy(instruction, bytes);
    const size_t distanceAt = opcode + 3;
    const int32_t distance = mode < 0x40 ? 0
                             : mode < 0x80
                                 ? int8_t(bytes[distanceAt])
                                 : int32_t(llvm::support::endian::read32le(&bytes[distanceAt]));
    mode = (mode & 0x3f) | 0x80;
    out.put(llvm::ArrayRef(bytes).take_front(distanceAt)).put32(distance + grown);
  }

  /// RAX becomes the distance from the old code's start to the target, which is `depth` up the
  /// stack.
  void loadTarget(uint8_t depth) {
    out.put({0x48, 0x8b, 0x44, 0x24, depth}); // mov rax, [rsp + depth]
    loadAddress(code_.start());
    out.put({0x48, 0x29, 0xc8}); // sub rax, rcx
  }

  void writeIndirectCall(uint32_t index) {
    static_assert(CounterLayout::calleeSlots == 16);
    const uint32_t table = layout_.tableOf(index);
    useOperand(code_.instructions[index], Push, word);
    out.put({0x50, 0x51}); // push rax; push rcx
    loadTarget(2 * word);
    out.put({0x89, 0xc1, 0x81, 0xe1}).put32(0xf0);                // mov ecx, eax; and ecx, 0xf0
    out.put({0x48, 0xff, 0xc0});                                  // inc rax
    out.put({throughGs, 0x48, 0x83, 0xb9}).put32(table).put({0}); // cmp [table + rcx], 0
    const size_t isUsed = skipIf(0x75);
    out.put({throughGs, 0x48, 0x89, 0x81}).put32(table); // mov [table + rcx], rax
    endSkip(isUsed);
    out.put({throughGs, 0x48, 0x39, 0x81}).put32(table); // cmp [table + rcx], rax
    const size_t isOthers = skipIf(0x75);
    out.put({throughGs, 0x48, 0xff, 0x81}).put32(table + word); // inc [table + rcx + 8]
    endSkip(isOthers);
    out.put({0x59, 0x58}); // pop rcx; pop rax
    moveStack(word);
    useOperand(code_.instructions[index], JumpThrough, word);
  }

  void writeIndirectJump(uint32_t index, const MovableCode::Function &function) {
    moveStack(-redZone);
    useOperand(code_.instructions[index], Push, redZone);
    out.put({0x51, 0x50, 0x9f, 0x0f, 0x90, 0xc0, 0x50}); // push rcx, rax; lahf; seto al; push rax
    loadTarget(3 * word);
    out.put({0x48, 0x3d}).put32(code_.bytes().size()); // cmp rax, size
    out.put({0xb9}).put32(0);                          // mov ecx, 0
    const size_t isForeign = skipIf(0x73);
    loadAddress(address_);
    out.put({0x8b, 0x0c, 0x81, 0x85, 0xc9}); // mov ecx, [rcx + 4 rax]; test ecx, ecx
    const size_t isUnmoved = skipIf(0x74);
    out.put({0x8d, 0x81}).put32(-(function.first + 1));   // lea eax, [rcx - first - 1]
    out.put({0x3d}).put32(function.end - function.first); // cmp eax, count
    const size_t isInOtherFunction = skipIf(0x73);
    out.put({throughGs, 0x48, 0xff, 0x04, 0xc5}).put32(layout_.tableOf(index)); // inc [8 rax + …]
    const size_t isCounted = skipIf(0xeb);
    endSkip(isInOtherFunction);
    static_assert(CounterLayout::bytesForInstruction == 16 && landingBytes == 16);
    out.put({0x8d, 0x44, 0x09, 0xfe}); // lea eax, [2 rcx - 2]
    out.put({throughGs, 0x48, 0xff, 0x04, 0xc5}).put32(layout_.arrivalsAt(0));
    for (const size_t skip : {isForeign, isUnmoved, isCounted})
      endSkip(skip);
    out.put({0x89, 0xc8, 0x48, 0xc1, 0xe0, 4}); // mov eax, ecx; shl rax, 4
    loadAddress(address_ + landings_);
    out.put({0x48, 0x01, 0xc1});             // add rcx, rax
    out.put({0x58, 0x04, 0x7f, 0x9e, 0x58}); // pop rax; add al, 127; sahf; pop rax
    out.put({0xff, 0xe1});                   // jmp rcx
  }

  /// For a direct call, jump or branch.
  void take(uint32_t index) {
    const MovedInstruction &instruction = code_.instructions[index];
    if (instruction.flow == Flow::Call)
      increment(layout_.takenAt(index));
    else
      count(layout_.takenAt(index), code_.indexOf(instruction.target));
    goTo(instruction.target);
  }

  /// `next` is the instruction that runs after it, or none.
  void count(uint32_t counter, uint32_t next) {
    if (!code_.needsFlags(next))
      return increment(counter);
    moveStack(-redZone);
    out.put({0x50, 0x9f, 0x0f, 0x90, 0xc0}); // push rax; lahf; seto al
    increment(counter);
    out.put({0x04, 0x7f, 0x9e, 0x58}); // add al, 127; sahf; pop rax
    moveStack(redZone);
  }

  void increment(uint32_t counter) {
    if (isSlowed_)
      out.put({0xf0}); // lock
    out.put({throughGs, 0x48, 0xff}).putAbsolute(0, counter);
  }

  void goTo(uint64_t oldAddress) {
    if (const uint32_t index = code_.indexOf(oldAddress); index != none)
      return jumpTo(index);
    out.put({jumpOpcode});
    putDistanceTo(oldAddress);
  }

  void jumpTo(uint32_t index) {
    out.put({jumpOpcode});
    references_.emplace_back(out.size(), index);
    out.put32(0);
  }

  void putDistanceTo(uint64_t address) {
    out.put32(address - (address_ + out.size() + sizeof(uint32_t)));
  }
  /// Into RCX.
  void loadAddress(uint64_t address) {
    out.put({0x48, 0x8d, 0x0d});
    putDistanceTo(address);
  }
  /// It leaves the flags alone.
  void moveStack(int32_t bytes) { out.put({0x48, 0x8d, 0xa4, 0x24}).put32(bytes); }
  size_t skipIf(uint8_t shortBranch) { return out.put({shortBranch, 0}).size(); }
  void endSkip(size_t from) { out.bytes[from - 1] = out.size() - from; }

  const MovableCode &code_;
  const CounterLayout &layout_;
  const uint64_t address_;
  const bool isSlowed_;
  size_t landings_ = 0;
  std::vector<uint32_t> starts_;
  /// A distance in the image, and the instruction that it is to lead to.
  std::vector<std::pair<uint32_t, uint32_t>> references_;
};

/// Puts a jump at each entry. Where two entries lie too close for one, a short jump leads to one in
/// bytes that nothing runs any more.
class EntryWriter {
public:
  explicit EntryWriter(const MovableCode &code)
      : out{code.bytes().vec()}, code_(code), isFree_(out.size()) {
    for (const MovableCode::Function &function : code.functions) {
      uint64_t end = function.endOfRoom;
      mark(function.symbol->address, end - function.symbol->address, true);
      for (const uint32_t index : llvm::reverse(llvm::seq(function.first, function.end))) {
        const MovedInstruction &instruction = code.instructions[index];
        if (!instruction.isEntry)
          continue;
        rooms_[index] = std::min(jumpBytes, end - instruction.address);
        mark(instruction.address, rooms_[index], false);
        end = instruction.address;
      }
    }
  }

  void leadTo(uint64_t image, llvm::ArrayRef<uint32_t> entries) {
    constexpr size_t shortJumpBytes = 2;
    for (const auto [index, room] : rooms_) {
      const uint64_t entry = code_.instructions[index].address - code_.start();
      std::optional<uint64_t> jump = entry;
      if (room < jumpBytes)
        jump = room < shortJumpBytes ? std::nullopt : takeFreeBytesNear(entry + shortJumpBytes);
      if (!jump) {
        checkThatItCanStay(index, room);
        continue;
      }
      if (jump != entry) {
        out.bytes[entry] = 0xeb;
        out.bytes[entry + 1] = *jump - (entry + shortJumpBytes);
      }
      out.bytes[*jump] = jumpOpcode;
      out.set32(*jump + 1, image + entries[index] - (code_.start() + *jump + jumpBytes));
    }
  }

  x86::Code out;

private:
  void mark(uint64_t address, uint64_t size, bool isFree) {
    std::fill_n(isFree_.begin() + (address - code_.start()), size, isFree);
  }

  std::optional<uint64_t> takeFreeBytesNear(uint64_t from) {
    for (uint64_t at = from - std::min<uint64_t>(from, -INT8_MIN);
         at <= from + INT8_MAX && at + jumpBytes <= isFree_.size(); ++at)
      if (std::all_of(isFree_.begin() + at, isFree_.begin() + at + jumpBytes, std::identity())) {
        mark(code_.start() + at, jumpBytes, false);
        return at;
      }
    return std::nullopt;
  }

  /// Those few bytes then run uncounted, up to the next entry.
  void checkThatItCanStay(uint32_t index, uint64_t room) const {
    const uint64_t start = code_.instructions[index].address;
    for (; index < code_.instructions.size() && code_.instructions[index].address < start + room;
         ++index)
      if (llvm::is_contained({Flow::Branch, Flow::Jump, Flow::IndirectJump},
                             code_.instructions[index].flow))
        fail("the code at {0:x} leaves no room for a jump", start);
  }

  const MovableCode &code_;
  std::vector<bool> isFree_;
  /// By instruction.
  std::map<uint32_t, uint64_t> rooms_;
};

} // namespace

CountingCopy::CountingCopy(const MovableCode &code, const CounterLayout &layout, uint64_t address,
                           bool isSlowed) {
  ImageWriter copy(code, layout, address, isSlowed);
  EntryWriter old(code);
  old.leadTo(address, copy.entries);
  image = std::move(copy.out.bytes);
  oldCode = std::move(old.out.bytes);
}

} // namespace heatlens
