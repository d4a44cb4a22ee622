#include "present/table_notes.h"

#include "indexer/names/names.h"
#include "present/metric_words.h"
#include "present/value_words.h"

namespace heatlens {
namespace {

std::vector<double> pressureOf(const InstructionTable &table, llvm::ArrayRef<uint32_t> rows) {
  std::vector<double> sums(table.resources.size());
  for (const uint32_t row : rows)
    if (const uint32_t cost = table.rows[row].cost; cost != none)
      std::ranges::transform(sums, table.costs[cost].pressure, sums.begin(), std::plus());
  return sums;
}

std::string nameOfPlainLimit(const LoopLimit &limit) {
  constexpr size_t mostPorts = 3;
  const llvm::ArrayRef<std::string> names = limit.names;
  if (limit.kind == LoopLimit::Kind::Dispatch)
    return text("the dispatch width of {0}", limit.dispatchWidth);
  if (limit.kind == LoopLimit::Kind::Dependency)
    return "the dependency chain through " + llvm::join(names, ", ");
  return llvm::join(names.take_front(mostPorts), ", ") +
         (names.size() > mostPorts ? text(" and {0} more", names.size() - mostPorts) : "");
}

/// Empty for assembly text, which has no profile.
std::string noteOnCounts(const InstructionTable &table) {
  using enum InstructionTable::Counts;
  if (table.counts == Instructions)
    return text(
        "For each instruction, {0}.{1}", meaningOfCounts(table.metric),
        table.metric.hasSkid()
            ? " A timer's sample lands after the instruction that took the time, and is moved back."
            : "");
  if (table.counts != None)
    return text("For each block, {0}. They are worked out from its lines{1}.",
                meaningOfCounts(table.metric),
                table.counts == BlocksRoughly ? ", and only roughly" : "");
  const bool isText = table.origin.kind != CodeOrigin::Kind::Binary && !table.origin.isCompiled();
  return isText ? "" : "The profile has no samples in this code.";
}

} // namespace

std::string originOf(const CodeOrigin &origin) {
  switch (origin.kind) {
    using enum CodeOrigin::Kind;
  case Binary:
    return "from the binary " + origin.file;
  case Compiled:
    return "compiled from " + origin.file;
  case CompiledByGuess:
    return text("compiled from {0} with guessed flags", origin.file);
  case PreprocessedAssembly:
    return text("from {0}, preprocessed", origin.file);
  case Assembly:
    break;
  }
  return "from " + origin.file;
}

const char *originOf(const CpuChoice &cpu) {
  return std::array{"as set", "from the compile flags", "this machine",
                    "a default, since none is known"}[size_t(cpu.origin)];
}

std::string nameOf(const LoopLimit &limit) {
  return (limit.isMixed ? "latencies and buffers, then " : "") + nameOfPlainLimit(limit);
}

const char *kindOf(const LoopLimit &limit) {
  return limit.isMixed ? "mixed"
                       : std::array{"", "port", "dispatch", "dependency"}[size_t(limit.kind)];
}

std::string displayTextOf(const InstructionTable::Row &row) {
  if (row.callee.empty())
    return printable(row.text);
  return printable(row.text.substr(0, row.text.size() - row.callee.size()) +
                   shortName(displayNameOf(row.callee), 40));
}

std::string spillOf(const InstructionTable::Row &row) {
  std::vector<std::string> labels;
  for (const ValueName &name : row.spilled)
    labels.push_back(shortLabel(name));
  if (labels.empty() && row.movesSpill)
    labels.push_back(row.data.empty() ? "a temporary" : row.data);
  return labels.empty() ? ""
                        : (row.isReload ? "reload of " : "spill of ") + llvm::join(labels, ", ");
}

std::string dataOf(const InstructionTable::Row &row) {
  return row.spilled.empty() && !row.movesSpill ? shortName(row.data, 60) : "";
}

std::string describe(llvm::ArrayRef<AuditCluster::Dimension> differences) {
  std::vector<std::string> parts;
  for (const AuditCluster::Dimension &dimension : differences)
    parts.push_back(text("{0} {1:F2} measured, {2} modelled", dimension.name, dimension.measured,
                         dimension.modelled ? text("{0:F2}", *dimension.modelled) : "not"));
  return llvm::join(parts, "; ");
}

std::vector<std::string> caveatsOf(const LoopModel &loop, const InstructionTable &table) {
  std::vector<std::string> caveats;
  if (!loop.region.empty())
    caveats.emplace_back("As in llvm-mca, all of it is repeated, whatever its branches do.");
  if (loop.isInterpreter)
    caveats.emplace_back("It is an interpreter, and an iteration is one of its operations.");
  if (loop.hasCall && loop.region.empty())
    caveats.emplace_back("The model leaves out what its calls do.");
  if (loop.hasInnerLoop)
    caveats.emplace_back("Its inner loops are counted as running once.");
  if (loop.blocksOnPath < loop.blocks)
    caveats.push_back(text("It has branches. The {0} path is simulated: {1} of its {2} blocks.",
                           table.hasCounts() ? "hottest" : "fall-through", loop.blocksOnPath,
                           loop.blocks));
  if (loop.usesMeasurements)
    caveats.emplace_back("The figure has your measurements where they contradict the model.");
  if (loop.unmodelled)
    caveats.push_back(text("The model lacks {0}, which the figure leaves out.",
                           plural(loop.unmodelled, "instruction")));
  return caveats;
}

std::vector<std::string> notesOf(const InstructionTable &table) {
  std::vector<std::string> notes;
  if (table.isStale)
    notes.emplace_back("Stale: this code is from before your edits. Build and profile again.");
  for (const std::string &region : table.longRegions)
    notes.push_back(text("The region {0} is past the limit of {1:N} instructions.", region,
                         InstructionTable::longestPath));
  if (table.loopCount > table.loops.size())
    notes.push_back(
        text("Only {0} of its {1} loops were simulated.", table.loops.size(), table.loopCount));
  if (table.engine != Engine::None)
    notes.push_back(
        text("A loop's verdict is measured: its time at {0:F2} GHz, over the "
             "iterations that {1} counted. Its parts come from samples and a simulation.",
             table.cyclesPerNanosecond, nameOf(table.engine)));
  notes.push_back(
      text("Cycles and ports come from LLVM's model of {0} ({1}), not from a measurement. It "
           "assumes that all loads hit the cache and that all branches are predicted.",
           table.cpu.name, originOf(table.cpu)));
  if (const size_t missing = std::ranges::count(table.rows, none, &InstructionTable::Row::cost))
    notes.push_back(text("The model lacks {0}.", plural(missing, "instruction")));
  if (std::string note = noteOnCounts(table); !note.empty())
    notes.push_back(std::move(note));
  if (table.origin.isCompiled())
    notes.push_back(text("This code was {0}{1}, and may differ from the code that was profiled.",
                         originOf(table.origin), table.isOptimized ? "" : " at -O0"));
  if (table.ignoresMeasurements)
    notes.push_back(text("The measurements are not of {0}, so they are not used.", table.cpu.name));
  if (!table.foreignCpu.empty())
    notes.push_back(text("The CPU that is set, {0}, is of another architecture than this code.",
                         table.foreignCpu));
  return notes;
}

std::string captionOf(const LoopModel &loop, const InstructionTable &table) {
  if (loop.limit.is(LoopLimit::Kind::Unknown))
    return text("{0} that the {1} model lacks", plural(loop.instructions.size(), "instruction"),
                table.cpu.name);
  const bool isContradicted = loop.pileUp != none || (loop.measured && loop.measured->cycles > 0 &&
                                                      loop.measured->cause() != Cause::Core);
  return text("{0} · {1:F1} cycles/iteration{2} ({3} model)",
              plural(loop.instructions.size(), "instruction"), loop.cyclesPerIteration,
              loop.hasCall     ? ", plus its calls"
              : isContradicted ? " at best"
                               : " · bound by " + nameOf(loop.limit),
              table.cpu.name);
}

std::string biasOf(const InstructionTable::Row &row) {
  return row.taken ? "taken " + percent(double(*row.taken) / double(row.executions)) : "";
}

std::string summarizeRows(const InstructionTable &table, llvm::ArrayRef<uint32_t> rows) {
  uint64_t uops = 0;
  size_t missing = 0;
  for (const uint32_t row : rows)
    if (const uint32_t cost = table.rows[row].cost; cost == none)
      ++missing;
    else
      uops += table.costs[cost].uops;
  std::string summary = text("{0}, {1}", plural(rows.size(), "instruction"), plural(uops, "µop"));
  const std::vector<double> sums = pressureOf(table, rows);
  if (const auto busiest = llvm::max_element(sums); *busiest > 0)
    summary += text(", busiest: {0} {1:F2}", table.resources[busiest - sums.begin()], *busiest);
  return text("{0} ({1} model{2})", summary, table.cpu.name,
              missing ? text(", which lacks {0}", missing) : "");
}

} // namespace heatlens
