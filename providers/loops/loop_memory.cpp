#include "providers/loops/loop_memory.h"

#include "indexer/binary/x86_address.h"
#include "indexer/binary/x86_registers.h"
#include <llvm/ADT/StringSwitch.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/Support/Regex.h>

namespace heatlens {
namespace {

using Pattern = MemoryAccess::Pattern;
using enum x86::AddressPart;
using Values = llvm::ArrayRef<uint64_t>;

/// Gaps that are far wider than the others lie between two arrays, and not in one.
uint64_t extentOf(std::vector<uint64_t> addresses) {
  constexpr uint64_t lineBytes = 64;
  std::ranges::sort(addresses);
  std::vector<uint64_t> gaps;
  for (const auto [low, high] : llvm::zip(addresses, llvm::drop_begin(addresses)))
    gaps.push_back(high - low);
  std::ranges::sort(gaps);
  const uint64_t widest = llvm::SaturatingMultiply<uint64_t>(8, gaps[gaps.size() / 2] + lineBytes);
  uint64_t extent = lineBytes;
  for (const uint64_t gap : gaps)
    addCount(extent, std::min(gap, widest));
  return extent;
}

double repetitionOf(llvm::ArrayRef<uint64_t> addresses) {
  std::map<uint64_t, double> times;
  double pairs = 0;
  for (const uint64_t address : addresses)
    pairs += times[address]++;
  return 2 * pairs / double(addresses.size() * (addresses.size() - 1));
}

class AddressFinder {
public:
  AddressFinder(const CpuModel &model, const CountedCode &code, const FlowGraph::Loop &loop,
                llvm::ArrayRef<uint32_t> own, llvm::ArrayRef<uint32_t> path)
      : target_(model.target), code_(code), path_(path), printer_(target_.printer(true)) {
    for (const auto [position, at] : llvm::enumerate(path))
      if (std::ranges::binary_search(own, at))
        positions_[at] = position;
    for (const uint32_t block : loop.blocks)
      for (uint32_t at = code.graph.blocks[block].begin;
           at < code.graph.blocks[block].end && code.executions[block] > 0; ++at)
        noteWrites(at);
    if (code.evidence)
      for (const RegisterSample &sample : code.evidence->registers)
        if (const uint32_t at = code.instructionAt(sample.offset);
            std::ranges::binary_search(own, at) && sample.values.size() == x86::RegisterCount)
          samples_.emplace_back(at, sample.values);
  }

  /// Empty if it touches no memory, or only the stack's top.
  std::optional<MemoryAccess> accessOf(uint32_t at) {
    const llvm::MCInst &code = code_.instructions[at].code;
    const llvm::MCInstrDesc &description = target_.instructions->get(code.getOpcode());
    MemoryAccess access = {at, description.mayLoad(), description.mayStore()};
    if (!(access.loads || access.stores) || code_.instructions[at].isPadding)
      return std::nullopt;
    if (!target_.triple.isX86())
      return access;
    const std::optional<unsigned> first = x86::firstMemoryOperand(description);
    if (!first || *first + AddressParts > code.size() || nameOf(at).starts_with("PREFETCH"))
      return std::nullopt;
    access.width = widthOf(at);
    if (const std::optional<Operand> operand = operandOf(at, *first))
      describe(operands_[at] = *operand, access);
    return access;
  }

  void findForwardings(LoopMemory &memory) const {
    for (const MemoryAccess &store : memory.accesses)
      for (const MemoryAccess &load : memory.accesses)
        if (store.stores && load.loads && store.pattern == load.pattern &&
            store.stride == load.stride && isOnPath(store) && isOnPath(load))
          link(store, load, memory);
  }

private:
  struct Operand {
    uint32_t base = none;
    uint32_t index = none;
    uint64_t scale = 1;
    uint64_t displacement = 0;

    bool operator==(const Operand &) const = default;
  };
  /// An instruction that writes a register. It may add a constant, or another register.
  struct Write {
    uint32_t instruction = 0;
    std::optional<int64_t> constant;
    uint32_t added = none;
  };

  llvm::StringRef nameOf(uint32_t at) const {
    return target_.instructions->getName(code_.instructions[at].code.getOpcode());
  }
  bool isOnPath(const MemoryAccess &access) const {
    return positions_.contains(access.instruction) && operands_.contains(access.instruction);
  }

  uint32_t numberOf(llvm::MCRegister name) const {
    for (const llvm::MCPhysReg whole : target_.registers->superregs_inclusive(name))
      if (const auto *found =
              llvm::find(x86::registerNames, llvm::StringRef(target_.registers->getName(whole)));
          found != x86::registerNames.end())
        return found - x86::registerNames.begin();
    return none;
  }

  uint32_t widthOf(uint32_t at) const {
    const std::string intel =
        printInstruction(*printer_, code_.instructions[at].code, 0, *target_.subtarget);
    return llvm::StringSwitch<uint32_t>(
               llvm::StringRef(intel).split(" ptr").first.rsplit(' ').second)
        .Case("byte", 1)
        .Case("word", 2)
        .Case("dword", 4)
        .Case("xmmword", 16)
        .Case("ymmword", 32)
        .Case("zmmword", 64)
        .Default(8);
  }

  void noteWrites(uint32_t at) {
    const llvm::MCInst &code = code_.instructions[at].code;
    const llvm::MCInstrDesc &description = target_.instructions->get(code.getOpcode());
    const llvm::StringRef name = nameOf(at);
    Write write = {at};
    static const llvm::Regex counts("^(INC|DEC)(32|64)r$");
    static const llvm::Regex adds("^(ADD|SUB)(32|64)(ri|i32)");
    if (counts.match(name))
      write.constant = name.front() == 'I' ? 1 : -1;
    else if (adds.match(name) && code.getOperand(code.size() - 1).isImm())
      write.constant = code.getOperand(code.size() - 1).getImm() * (name.front() == 'A' ? 1 : -1);
    else if (name == "ADD64rr")
      write.added = numberOf(code.getOperand(2).getReg());

    llvm::SmallVector<llvm::MCRegister> written(description.implicit_defs());
    for (unsigned operand = 0; operand < description.getNumDefs(); ++operand)
      if (code.getOperand(operand).isReg())
        written.push_back(code.getOperand(operand).getReg());
    for (const llvm::MCRegister each : written)
      if (const uint32_t number = each ? numberOf(each) : none;
          number != none && (number != x86::RSP || !description.isCall()))
        writes_[number].push_back(write);
    if (description.isCall())
      for (const uint32_t number : {0, 1, 2, 6, 7, 8, 9, 10, 11})
        writes_[number].push_back({at});
  }

  std::optional<Operand> operandOf(uint32_t at, size_t first) const {
    const Instruction &instruction = code_.instructions[at];
    const auto part = [&](size_t which) { return instruction.code.getOperand(first + which); };
    if (!part(Base).isReg() || !part(Scale).isImm() || !part(Index).isReg() ||
        !part(Displacement).isImm())
      return std::nullopt;
    Operand operand = {none, none, uint64_t(part(Scale).getImm()),
                       uint64_t(part(Displacement).getImm())};
    for (auto [name, number] :
         {std::pair(part(Base).getReg(), &operand.base), {part(Index).getReg(), &operand.index}}) {
      if (name && llvm::StringRef(target_.registers->getName(name)) == "RIP")
        operand.displacement += instruction.address + instruction.size;
      else if (name && (*number = numberOf(name)) == none)
        return std::nullopt;
    }
    return operand;
  }

  Pattern patternOf(uint32_t number) const {
    if (number == none || writes_[number].empty())
      return Pattern::Fixed;
    const auto isStep = [&](const Write &write) {
      return write.constant || (write.added != none && writes_[write.added].empty());
    };
    return llvm::all_of(writes_[number], isStep) ? Pattern::Strided : Pattern::Irregular;
  }

  /// What the path adds to a strided register before a position.
  uint64_t addedBefore(uint32_t number, size_t position, Values values) const {
    uint64_t sum = 0;
    if (number == none)
      return sum;
    for (const Write &write : writes_[number])
      if (const auto found = positions_.find(write.instruction);
          found != positions_.end() && found->second < position)
        sum += write.constant ? *write.constant : values.empty() ? 0 : values[write.added];
    return sum;
  }

  /// Whether a register has one value at both, going from `from` to `to`.
  bool survives(uint32_t number, uint32_t from, uint32_t to) const {
    const bool isAlongPath = positions_.contains(from) && positions_.contains(to);
    if (!isAlongPath && (from > to || code_.graph.blockOf[from] != code_.graph.blockOf[to]))
      return false;
    return number == none || llvm::none_of(writes_[number], [&](const Write &write) {
             if (!isAlongPath)
               return from <= write.instruction && write.instruction < to;
             const auto after = [&](size_t position) {
               return (position + path_.size() - positions_.at(from)) % path_.size();
             };
             const size_t position = llvm::find(path_, write.instruction) - path_.begin();
             return position < path_.size() && after(position) < after(positions_.at(to));
           });
  }

  /// In the iteration of the sample, or for an irregular one in a neighbouring one.
  std::optional<uint64_t> addressAt(uint32_t at, uint32_t sampled, Values values) const {
    const Operand &operand = operands_.at(at);
    uint64_t address = operand.displacement;
    for (const auto &[number, scale] :
         {std::pair(operand.base, uint64_t(1)), {operand.index, operand.scale}}) {
      if (number == none)
        continue;
      const Pattern pattern = patternOf(number);
      if (pattern == Pattern::Irregular && !survives(number, sampled, at) &&
          !survives(number, at, sampled))
        return std::nullopt;
      address += scale * values[number];
      if (pattern == Pattern::Strided && positions_.contains(at) && positions_.contains(sampled))
        address += scale * (addedBefore(number, positions_.at(at), values) -
                            addedBefore(number, positions_.at(sampled), values));
    }
    return address;
  }

  void describe(const Operand &operand, MemoryAccess &access) const {
    constexpr size_t fewestAddresses = 6;
    access.pattern = std::max(patternOf(operand.base), patternOf(operand.index));
    const Values any = samples_.empty() ? Values() : samples_.front().second;
    if (access.pattern == Pattern::Strided)
      access.stride = int64_t(addedBefore(operand.base, path_.size(), any) +
                              operand.scale * addedBefore(operand.index, path_.size(), any));
    std::vector<uint64_t> addresses;
    for (const auto &[sampled, values] : samples_)
      if (const auto address = addressAt(access.instruction, sampled, values))
        addresses.push_back(*address);
    if (addresses.size() >= fewestAddresses) {
      access.footprint = extentOf(addresses);
      access.repetition = repetitionOf(addresses);
    }
    if (access.pattern == Pattern::Fixed)
      access.footprint = access.width;
  }

  /// How far the store's address is past the load's in one iteration, if that is steady.
  std::optional<int64_t> distanceOf(const MemoryAccess &store, const MemoryAccess &load) const {
    Operand written = operands_.at(store.instruction);
    const Operand &read = operands_.at(load.instruction);
    const auto offset = int64_t(written.displacement - read.displacement);
    written.displacement = read.displacement;
    if (store.pattern == Pattern::Irregular) {
      const auto [first, second] =
          std::minmax({store.instruction, load.instruction}, [&](auto left, auto right) {
            return positions_.at(left) < positions_.at(right);
          });
      return written == read && survives(read.base, first, second) &&
                     survives(read.index, first, second)
                 ? std::optional(offset)
                 : std::nullopt;
    }
    if (store.pattern == Pattern::Fixed && written == read)
      return offset;
    std::map<int64_t, size_t> votes;
    size_t voters = 0;
    for (const auto &[sampled, values] : llvm::ArrayRef(samples_).take_front(200))
      if (positions_.contains(sampled) && ++voters)
        ++votes[int64_t(addressAt(store.instruction, sampled, values).value_or(0) -
                        addressAt(load.instruction, sampled, values).value_or(0))];
    for (const auto &[distance, count] : votes)
      if (2 * count > voters)
        return distance;
    return std::nullopt;
  }

  void link(const MemoryAccess &store, const MemoryAccess &load, LoopMemory &memory) const {
    constexpr int64_t farthest = 6;
    constexpr double leastRepetition = 0.08;
    const size_t from = positions_.at(store.instruction);
    const size_t to = positions_.at(load.instruction);
    const std::optional<int64_t> ahead = distanceOf(store, load);
    if (!ahead || (store.pattern == Pattern::Irregular && from >= to &&
                   std::max(store.repetition, load.repetition) < leastRepetition))
      return;
    for (int64_t rounds = from < to ? 0 : 1; rounds <= farthest; ++rounds) {
      const int64_t start = rounds * load.stride - *ahead;
      if (start >= int64_t(store.width) || start + load.width <= 0)
        continue;
      memory.forwardings.push_back({from, to, size_t(rounds)});
      if (start < 0 || start + load.width > store.width)
        memory.blockedLoad = load.instruction;
      return;
    }
  }

  const McTarget &target_;
  const CountedCode &code_;
  const llvm::ArrayRef<uint32_t> path_;
  const std::unique_ptr<llvm::MCInstPrinter> printer_;
  /// On the path, by instruction.
  std::map<uint32_t, size_t> positions_;
  std::map<uint32_t, Operand> operands_;
  std::array<std::vector<Write>, x86::RegisterCount> writes_;
  std::vector<std::pair<uint32_t, Values>> samples_;
};

} // namespace

LoopMemory::LoopMemory(const CpuModel &model, const CountedCode &code, const FlowGraph::Loop &loop,
                       llvm::ArrayRef<uint32_t> own, llvm::ArrayRef<uint32_t> path) {
  AddressFinder finder(model, code, loop, own, path);
  for (const uint32_t at : own)
    if (const std::optional<MemoryAccess> access = finder.accessOf(at))
      accesses.push_back(*access);
  finder.findForwardings(*this);
}

} // namespace heatlens
