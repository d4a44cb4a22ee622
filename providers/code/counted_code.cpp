#include "providers/code/counted_code.h"

#include "indexer/binary/debug_files.h"
#include "indexer/names/names.h"
#include "providers/code/flow_fitting.h"
#include "providers/code/row_counts.h"

namespace heatlens {
namespace {

/// Works out how often blocks ran from the counts of their lines.
class BlockCounter {
public:
  using CountOf = llvm::function_ref<Count(const CodeRow &)>;

  BlockCounter(CountedCode &code, bool takesLeast, CountOf countOf)
      : code_(code), takesLeast_(takesLeast), countOf_(countOf) {}

  void count() {
    std::vector<Evidence> evidence;
    for (uint32_t id = 0; id < code_.graph.blocks.size(); ++id) {
      const Count count = ofBlock(id);
      code_.blockCounts[id] = count.value_or(0);
      evidence.push_back(count ? Evidence::Shared : Evidence::None);
    }
    for (const auto &[place, owner] : owners_)
      if (owner != none)
        evidence[owner] = Evidence::Own;
    preferWaysWithoutCalls(code_.graph, code_.blockCounts);
    if (!code_.isRough)
      capByFlow(code_.graph, evidence, code_.blockCounts);
  }

private:
  /// Branch records end at calls, so the stretches between them are separate estimates.
  Count ofBlock(uint32_t id) {
    const FlowGraph::Block &block = code_.graph.blocks[id];
    uint64_t sum = 0;
    uint32_t stretches = 0;
    for (uint32_t begin = block.begin, at = begin; at < block.end; ++at)
      if (at + 1 == block.end || code_.instructions[at].flow == Instruction::Flow::Call)
        if (const Count count = ofStretch(id, std::exchange(begin, at + 1), at + 1)) {
          addCount(sum, *count);
          ++stretches;
        }
    return stretches ? Count(sum / stretches) : std::nullopt;
  }

  /// Code that was moved keeps its line, so one instruction's count says little.
  Count ofStretch(uint32_t block, uint32_t begin, uint32_t end) {
    llvm::SmallVector<uint64_t> counts;
    const CodeRow *last = nullptr;
    for (uint32_t at = begin; at < end; ++at)
      if (const CodeRow *row = code_.instructions[at].row; row && row != std::exchange(last, row))
        if (const Count count = countOf_(*row)) {
          counts.push_back(*count);
          uint32_t &owner =
              owners_.try_emplace({row->scope, row->line, row->discriminator}, block).first->second;
          owner = owner == block ? owner : none;
        }
    std::ranges::sort(counts);
    return counts.empty() ? std::nullopt : Count(counts[takesLeast_ ? 0 : (counts.size() - 1) / 2]);
  }

  CountedCode &code_;
  const bool takesLeast_;
  const CountOf countOf_;
  /// For each scope, line and discriminator, the one block that has it, or none if several have.
  llvm::DenseMap<std::tuple<uint32_t, uint32_t, uint32_t>, uint32_t> owners_;
};

/// A RecordedSymbol or a SymbolEvidence. Null unless the recording is of this very code.
template <typename Symbol>
const Symbol *symbolIn(const std::vector<Symbol> &symbols, const LoadedCode &unit,
                       const FunctionCode &function) {
  const auto isThis = [&](llvm::StringRef name) { return stemOf(name) == stemOf(function.name); };
  for (const Symbol &symbol : symbols)
    if (symbol.size == function.bytes.size() && llvm::any_of(foldedNames(symbol.name), isThis) &&
        (unit.binary.empty() || unit.module == symbol.module))
      return &symbol;
  return nullptr;
}

const CountedFunction *countedFunction(const FileCode &file, const LoadedCode &unit,
                                       const FunctionCode &function) {
  const Recording &recording = file.snapshot.index->recording();
  const RecordedModule *own = unit.module == none ? nullptr : &recording.modules[unit.module];
  for (const CountedModule &module : recording.counted.modules)
    if (!own || own->path == module.path || isSameBuildId(own->buildId, module.buildId))
      for (const CountedFunction &counted : module.functions)
        if (counted.size == function.bytes.size() &&
            (own ? counted.address == function.address
                 : stemOf(counted.name) == stemOf(function.name)))
          return &counted;
  return nullptr;
}

std::vector<const SimulatedInstruction *> simulatedOf(const FileCode &file, const LoadedCode &unit,
                                                      const FunctionCode &function,
                                                      const CountedCode &code) {
  const Recording &recording = file.snapshot.index->recording();
  if (unit.module == none && !code.counted)
    return {};
  // Code that was compiled again has no address, but its counts have.
  const uint64_t start = code.counted ? code.counted->address : function.address;
  std::vector<const SimulatedInstruction *> found;
  for (const SimulatedModule &module : recording.counted.simulated) {
    const RecordedModule *own = unit.module == none ? nullptr : &recording.modules[unit.module];
    if (own ? own->path != module.path && !isSameBuildId(own->buildId, module.buildId)
            : recording.counted.simulated.size() > 1)
      continue;
    for (auto next = std::ranges::lower_bound(module.instructions, start, {},
                                              &SimulatedInstruction::address);
         next != module.instructions.end() && next->address - start < function.bytes.size();
         ++next) {
      const bool isWhole =
          next->own.cycles.size() >= ScenarioCount &&
          (next->callee.cycles.empty() || next->callee.cycles.size() >= ScenarioCount);
      found.resize(code.instructions.size());
      found[code.instructionAt(next->address - start)] = isWhole ? &*next : nullptr;
    }
  }
  return found;
}

std::vector<FlowGraph::Jump> jumpsOf(const CountedCode &code) {
  std::vector<FlowGraph::Jump> jumps;
  if (const CountedFunction *counted = code.counted)
    for (const auto &[from, to, count] : counted->jumps)
      if (from - counted->address < counted->size && to - counted->address < counted->size)
        jumps.push_back({code.instructionAt(from - counted->address),
                         code.instructionAt(to - counted->address), count});
  std::ranges::sort(jumps, {}, &FlowGraph::Jump::from);
  return jumps;
}

uint64_t countAt(const CountedCode &code, uint32_t instruction) {
  const uint64_t address =
      code.instructions[instruction].address - code.instructions[0].address + code.counted->address;
  const auto run = std::ranges::lower_bound(code.counted->runs, address, {}, &CountedSpan::to);
  return run != code.counted->runs.end() && run->from <= address ? run->count : 0;
}

std::vector<uint64_t> executionsOfBlocks(const CountedCode &code) {
  std::vector<uint64_t> executions;
  for (const FlowGraph::Block &block : code.graph.blocks) {
    uint32_t first = block.begin;
    while (first + 1 < block.end && code.instructions[first].isPadding)
      ++first;
    executions.push_back(countAt(code, first));
  }
  return executions;
}

} // namespace

uint32_t CountedCode::instructionAt(uint64_t offset) const {
  return std::ranges::upper_bound(instructions, instructions.front().address + offset, {},
                                  &Instruction::address) -
         instructions.begin() - 1;
}

uint64_t CountedCode::executionsOf(uint32_t instruction) const {
  const uint32_t block = graph.blockOf[instruction];
  // BOLT has no counts for padding.
  return graph.blocks[block].hasCall && !instructions[instruction].isPadding
             ? countAt(*this, instruction)
             : executions[block];
}

double CountedCode::frequencyOf(uint32_t instruction) const {
  if (counted)
    return double(executionsOf(instruction));
  // The traces have an instruction with a prefix under the prefix's address.
  const uint32_t first = graph.blocks[graph.blockOf[instruction]].begin;
  const SimulatedInstruction *traced =
      simulatedAt(instruction) ? simulatedAt(instruction) : simulatedAt(first);
  return traced ? traced->rate : 0;
}

uint64_t CountedCode::edgeCount(uint32_t from, uint32_t to) const {
  const uint32_t last = graph.blocks[from].end - 1;
  const Instruction::Flow flow = instructions[last].flow;
  if (flow != Instruction::Flow::Branch && flow != Instruction::Flow::IndirectJump)
    return executionsOf(last);
  uint64_t taken = 0;
  for (const FlowGraph::Jump &jump :
       std::ranges::equal_range(jumps, last, {}, &FlowGraph::Jump::from))
    taken += flow == Instruction::Flow::Branch || graph.blockOf[jump.to] == to ? jump.count : 0;
  return flow == Instruction::Flow::Branch && to == from + 1
             ? executionsOf(last) - std::min(taken, executionsOf(last))
             : taken;
}

CountedCode::CountedCode(const FileCode &file, const LoadedCode &unit, const FunctionCode &function,
                         bool isIntel, const Progress &progress, Source source)
    : asProfiled(file.asProfiled(unit, function)),
      mayBeRecorded(source == Source::Best && file.snapshot.index &&
                    file.snapshot.index->info().isRecording() && (!file.isEdited || asProfiled) &&
                    file.snapshot.pin.steps.empty()),
      instructions(disassemble(unit.code, function, *unit.symbols, isIntel)),
      counted(mayBeRecorded ? countedFunction(file, unit, function) : nullptr),
      jumps(jumpsOf(*this)), graph(instructions, jumps), blockCounts(graph.blocks.size()) {
  if (counted)
    executions = executionsOfBlocks(*this);
  if (mayBeRecorded)
    simulated = simulatedOf(file, unit, function, *this);
  if (hasFrequencies())
    evidence = symbolIn(file.snapshot.index->recording().evidence, unit, function);
  if (!mayHaveSamples(file, function))
    return;
  const bool isAdditive = file.snapshot.index->metric().isAdditive();
  const RecordedSymbol *symbol =
      mayBeRecorded ? symbolIn(file.snapshot.index->recording().symbols, unit, function) : nullptr;
  if (symbol) {
    samples.resize(instructions.size());
    for (const auto &[offset, weight] : symbol->instructions) {
      const uint32_t at = instructionAt(offset);
      addCount(samples[at], weight);
      addCount(blockCounts[graph.blockOf[at]], weight);
    }
  } else if (file.isEdited && !asProfiled) {
    isRough = true;
    BlockCounter(*this, false, [&](const CodeRow &row) {
      const LineHeat *line = file.heatAt(file.ownLine(unit, function, row));
      return line ? line->count : std::nullopt;
    }).count();
  } else {
    isRough = isAdditive;
    const FunctionCode &profiled = asProfiled ? *asProfiled : function;
    const RowCounts counts = countRows(file, unit, profiled, progress);
    BlockCounter(*this, counts.areUpperBounds && !isAdditive, [&](const CodeRow &row) {
      return counts.of(profiled.rows[&row - function.rows.data()]);
    }).count();
  }
}

bool mayHaveSamples(const FileCode &file, const FunctionCode &function) {
  const IndexPointer &index = file.snapshot.index;
  const auto isSampled = [&](llvm::StringRef name) {
    return llvm::any_of(index->findVariants(name),
                        [&](FunctionId id) { return index->totals(id).inclusive > 0; });
  };
  const auto isFoldedWithIt = [&](const RecordedSymbol &symbol) {
    return symbol.size == function.bytes.size() &&
           llvm::is_contained(foldedNames(symbol.name), stemOf(function.name));
  };
  return index &&
         (isSampled(function.name) || llvm::any_of(index->recording().symbols, isFoldedWithIt) ||
          (!function.scopes.empty() && isSampled(function.scopes.front().function)));
}

} // namespace heatlens
