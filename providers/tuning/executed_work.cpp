#include "providers/tuning/executed_work.h"

#include "indexer/names/names.h"
#include "providers/code/counted_code.h"
#include "providers/project/sources.h"
#include "providers/tuning/flow_equations.h"

namespace heatlens {
namespace {

using Variable = FlowEquations::Variable;

/// Merged tails ran as often as all that they stand for.
void addTails(llvm::ArrayRef<FinalBlock> blocks, Variable first, Variable firstOrigin,
              FlowEquations &equations) {
  std::map<uint32_t, std::vector<Variable>> copies;
  std::map<uint32_t, std::vector<uint32_t>> merged;
  for (const auto &[index, block] : llvm::enumerate(blocks))
    for (const auto &[kind, origins] : block.tails) {
      copies[kind].push_back(first + index);
      if (!origins.empty())
        merged[kind] = origins;
    }
  for (auto &[kind, origins] : merged) {
    for (uint32_t &origin : origins)
      origin += firstOrigin;
    const Variable total = equations.addVariables(1);
    equations.addSum(total, origins);
    equations.addSum(total, copies[kind]);
  }
}

/// Returns the first final block's variable. One of the allocator's blocks ran as often as all the
/// copies of its instructions did, as far as most of them agree on where those are.
Variable addFinalBlocks(llvm::ArrayRef<FinalBlock> blocks, Variable firstOrigin,
                        FlowEquations &equations) {
  std::vector<std::vector<uint32_t>> successors;
  for (const FinalBlock &block : blocks)
    successors.push_back(block.successors);
  const Variable first = equations.addGraph(successors);

  std::map<uint32_t, std::map<uint32_t, std::vector<Variable>>> copies;
  for (const auto &[index, block] : llvm::enumerate(blocks))
    for (const auto &[origin, position] : block.origins)
      if (std::vector<Variable> &places = copies[origin][position];
          !llvm::is_contained(places, first + index))
        places.push_back(first + index);
  for (const auto &[origin, byPosition] : copies) {
    std::map<std::vector<Variable>, size_t> votes;
    for (const auto &[position, places] : byPosition)
      ++votes[places];
    equations.addSum(firstOrigin + origin,
                     std::ranges::max_element(votes, {}, [](const auto &vote) {
                       return std::pair(vote.second, vote.first.size());
                     })->first);
  }
  addTails(blocks, first, firstOrigin, equations);
  return first;
}

/// Time stands for executions if each instruction of a block takes as long.
double executionsAt(const CountedCode &code, uint32_t instruction) {
  return code.counted ? double(code.executionsOf(instruction)) : code.weightOf(instruction);
}

} // namespace

ExecutedWork::ExecutedWork(const FileEvictions &evictions, const FunctionEvictions &subject,
                           const Progress &progress)
    : file(evictions), function(subject) {
  const std::string &name = function.allocation->name;
  const CodePointer unit = compile({.candidates = {{}}}, progress);
  const FunctionAllocation *allocation = allocationIn(*unit);
  const auto code = std::ranges::find(unit->code.functions, name, &FunctionCode::name);
  const std::vector<FinalBlock> &blocks = unit->compiled->candidates.front();
  if (!allocation || code == unit->code.functions.end() || blocks.empty())
    fail("{0}: LLVM's verifier rejects even the default code of {1}, so no other can be checked",
         file.code->path, displayNameOf(name));
  successors_ = allocation->successors;

  const CountedCode counted(*file.code, *unit, *code, false, progress);
  isExact = counted.counted;
  FlowEquations equations;
  const Variable firstOrigin = equations.addGraph(successors_);
  const Variable first = addFinalBlocks(blocks, firstOrigin, equations);
  for (const CodeSymbol &label : code->labels)
    for (const uint32_t block : spillsOfLabel(label))
      equations.set(first + block,
                    executionsAt(counted, counted.instructionAt(label.address - code->address)));
  counts_ = equations.solve(firstOrigin, successors_.size());
  before = of(blocks);
}

CodePointer ExecutedWork::compile(Replay request, const Progress &progress) const {
  request.function = function.allocation->name;
  return file.code->snapshot.sources->code().compile(function.unit->compiled->files.front(),
                                                     progress, request);
}

const FunctionAllocation *ExecutedWork::allocationIn(const LoadedCode &unit) const {
  const auto found = std::ranges::find(unit.compiled->functions, function.allocation->name,
                                       &FunctionAllocation::name);
  return found == unit.compiled->functions.end() ? nullptr : &*found;
}

Work ExecutedWork::of(llvm::ArrayRef<FinalBlock> blocks) const {
  FlowEquations equations;
  const Variable firstOrigin = equations.addVariables(counts_.size());
  const Variable first = addFinalBlocks(blocks, firstOrigin, equations);
  for (const auto [block, count] : llvm::enumerate(counts_))
    equations.set(firstOrigin + block, count);
  Work work;
  for (const auto &[block, count] : llvm::zip(blocks, equations.solve(first, blocks.size())))
    for (const auto kind :
         {&Work::instructions, &Work::loads, &Work::stores, &Work::reloads, &Work::spills})
      work.*kind += count * (block.work.*kind);
  return work;
}

} // namespace heatlens
