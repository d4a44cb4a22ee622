#include "indexer/counting/bolt_counts.h"

#include "indexer/counting/counted_binary.h"
#include "indexer/profile/record.h"
#include "indexer/support/files.h"

#include <llvm/Object/ELFObjectFile.h>

// Each line is an edge: "1 FUNCTION OFFSET 1 FUNCTION OFFSET MISPREDICTIONS COUNT". It lists every
// edge between blocks, also those that fall through, and every call.

namespace heatlens {
namespace {

using Flow = Instruction::Flow;

/// BOLT numbers the local symbols of one name by their addresses: "helper/2".
llvm::StringMap<uint64_t> addressesByName(const BinaryFile &file) {
  llvm::StringMap<uint64_t> addresses;
  llvm::StringMap<std::set<uint64_t>> locals;
  for (const llvm::object::ELFSymbolRef symbol : file.object().symbols()) {
    const auto name = llvm::expectedToOptional(symbol.getName());
    const auto address = llvm::expectedToOptional(symbol.getAddress());
    if (!name || !address || *address == 0)
      continue;
    if (symbol.getBinding() == llvm::ELF::STB_LOCAL)
      locals[*name].insert(*address);
    else
      addresses[*name] = *address;
  }
  for (const auto &[name, places] : locals)
    for (const auto [number, address] : llvm::enumerate(places))
      addresses[text("{0}/{1}", name, number + 1)] = address;
  return addresses;
}

/// An end in no function of the program is 0.
std::vector<CountedSpan> readEdges(const std::string &path, const BinaryFile &program) {
  const llvm::StringMap<uint64_t> addresses = addressesByName(program);
  const auto addressOf = [&](llvm::StringRef name, llvm::StringRef offset) -> uint64_t {
    const uint64_t start = addresses.lookup(name);
    uint64_t distance = 0;
    return start == 0 || offset.getAsInteger(16, distance) ? 0 : start + distance;
  };
  std::vector<CountedSpan> edges;
  const std::string content = readFile(path);
  for (const llvm::StringRef line : splitLines(content)) {
    llvm::SmallVector<llvm::StringRef, 8> words;
    llvm::SplitString(line, words);
    if (uint64_t count = 0; words.size() == 8 && !words[7].getAsInteger(10, count))
      edges.push_back({addressOf(words[1], words[2]), addressOf(words[4], words[5]), count});
  }
  return edges;
}

class FunctionCounter {
public:
  FunctionCounter(CountedBinary &binary, const SymbolTable::Symbol &symbol)
      : binary_(binary), symbol_(symbol), code_(binary.decode(symbol)) {}

  void addEdge(const CountedSpan &edge) {
    const Instruction *source = instructionAt(edge.from);
    // BOLT gives a conditional tail call a block of its own, under the address of the one before.
    if (source && source->flow == Flow::Branch && source->target == none && edge.to <= edge.from)
      return;
    addCount(arrivals_[edge.to], edge.count);
    hasInnerEdges_ |= source && source->flow != Flow::Call;
    if (source && isTaken(*source, edge.to))
      jumps_.push_back(edge);
  }

  /// Returns the jumps inside it.
  std::vector<CountedSpan> finish() {
    std::vector<uint64_t> counts;
    uint64_t running = 0;
    for (const Instruction &instruction : code_) {
      if (const auto arrival = arrivals_.find(instruction.address); arrival != arrivals_.end())
        running = arrival->second;
      // Only the calls to it were counted.
      if (running > 0 && !hasInnerEdges_ &&
          (instruction.flow == Flow::Branch || instruction.target != none))
        return {};
      counts.push_back(running);
      running = instruction.flow == Flow::Next || instruction.flow == Flow::Call ? running : 0;
    }
    binary_.addFunction(symbol_, code_, counts);
    return std::move(jumps_);
  }

private:
  const Instruction *instructionAt(uint64_t address) const {
    const auto found = std::ranges::lower_bound(code_, address, {}, &Instruction::address);
    return found != code_.end() && found->address == address ? &*found : nullptr;
  }

  bool isTaken(const Instruction &source, uint64_t to) const {
    if (source.flow != Flow::Branch)
      return source.flow != Flow::Next && (source.flow != Flow::Call || to == symbol_.address);
    const Instruction *next = &source + 1;
    while (next < &code_.back() && next->isPadding && next->address != to)
      ++next;
    return next > &code_.back() || next->address != to;
  }

  CountedBinary &binary_;
  const SymbolTable::Symbol &symbol_;
  const std::vector<Instruction> code_;
  std::map<uint64_t, uint64_t> arrivals_;
  std::vector<CountedSpan> jumps_;
  bool hasInnerEdges_ = false;
};

} // namespace

CountedModule readBoltCounts(const std::string &path, const std::string &program) {
  CountedBinary binary(program);
  std::map<const SymbolTable::Symbol *, std::vector<CountedSpan>> byTarget;
  std::vector<CountedSpan> jumps;
  for (const CountedSpan &edge : readEdges(path, binary.file)) {
    const auto names = binary.symbols.around(edge.to);
    if (edge.to != 0 && !names.empty())
      byTarget[&SymbolTable::best(names, "")].push_back(edge);
    if (edge.to == 0 || names.data() != binary.symbols.around(edge.from).data())
      jumps.push_back(edge);
  }
  for (const auto &[symbol, edges] : byTarget) {
    FunctionCounter counter(binary, *symbol);
    for (const CountedSpan &edge : edges)
      counter.addEdge(edge);
    llvm::append_range(jumps, counter.finish());
  }
  for (const CountedSpan &jump : jumps)
    binary.addJump(jump);
  return binary.finish();
}

} // namespace heatlens
