#include "present/cause_words.h"

#include "indexer/support/units.h"
#include "present/table_notes.h"

namespace heatlens {
namespace {

const char *labelOf(Cause cause, const Breakdown &breakdown) {
  if (cause != Cause::Unknown)
    return nameOf(cause);
  return breakdown.isMostlyOverlap() ? "overlap" : "unexplained";
}

bool isBoundByDivider(const LoopModel &loop) {
  const auto isDivider = [](llvm::StringRef port) { return port.contains_insensitive("div"); };
  return (loop.measured && loop.measured->isBoundByDivider) ||
         (loop.limit.is(LoopLimit::Kind::Port) && llvm::any_of(loop.limit.names, isDivider));
}

bool isStreamed(const Causes &causes) {
  return causes.culpritOf(Cause::Memory).simulated.foreseen > 0.5;
}

bool isWiderThanStore(const Causes &causes) {
  return causes.culpritOf(Cause::StoreToLoad).simulated.widerThanStore > 0.2;
}

bool isInPageFaults(const Causes &causes) { return causes.inPageFaults > 0.5; }

Words evidenceOfMemory(const Words &instruction, const Causes &causes) {
  const Causes::Culprit &culprit = causes.culpritOf(Cause::Memory);
  const SimulatedInstruction &simulated = culprit.simulated;
  if (culprit.isInCallee)
    return words(
        "each {0} has {1:F2} misses of the first cache and {2:F2} of the second, in a simulation.",
        instruction, simulated.callee.firstCacheMisses, simulated.callee.secondCacheMisses);
  return words("{0}{1} misses the first cache {2} of the time, the second {3} and the TLB {4}, in "
               "a simulation.",
               instruction,
               simulated.footprint
                   ? text(" ranges over about {0}, {1}, and", byteSize(simulated.footprint),
                          isStreamed(causes) ? "in order" : "in leaps")
                   : "",
               percent(simulated.own.firstCacheMisses), percent(simulated.own.secondCacheMisses),
               percent(simulated.own.tlbMisses));
}

Words evidenceOfCore(const Words &instruction, const LoopModel &loop) {
  const LoopMeasurement &measured = *loop.measured;
  if (!measured.isBoundByDivider && !measured.bound)
    return instruction + " takes the most.";
  return words("the limit is {0}, and {1} takes the most.",
               measured.isBoundByDivider ? "the divider" : nameOf(*measured.bound), instruction);
}

const char *candidatesFor(const Causes &causes) {
  if (!causes.isSimulated)
    return "No trace covered this code, so it may be misses, mispredictions or waits for stores.";
  return "It may be branches that only the model foresees, the fetching of instructions, another "
         "thread on this core or on these cache lines, denormal numbers, or unsampled page faults.";
}

} // namespace

const char *nameOf(Cause cause) {
  return std::array{"core",    "memory", "branches", "store-to-load",
                    "atomics", "calls",  "kernel",   "unknown"}[size_t(cause)];
}

std::string cyclesLabel(double cycles) {
  return cycles < 9.95 ? text("{0:F1}", cycles) : shortCount(std::llround(cycles));
}

const char *plainLimit(const LoopModel &loop) {
  if (isBoundByDivider(loop))
    return "the divider";
  if (loop.limit.is(LoopLimit::Kind::Dependency))
    return "its dependency chain";
  if (loop.limit.is(LoopLimit::Kind::Port))
    return "its busiest port";
  return loop.limit.is(LoopLimit::Kind::Dispatch) ? "its instruction count" : "latencies";
}

Words instructionAt(const InstructionTable &table, uint32_t at) {
  const InstructionTable::Row &row = table.rows[at];
  const InstructionTable::Source *source =
      row.source == none ? nullptr : &table.sources[row.source];
  Words instruction = Words::code(displayTextOf(row));
  if (source)
    instruction +=
        text(" ({0}:{1})", printable(llvm::sys::path::filename(source->path)), source->line);
  return dataOf(row).empty() ? instruction
                             : words("{0} on {1}", instruction, Words::code(dataOf(row)));
}

std::string partsOf(const Breakdown &breakdown, double cycles) {
  // More would not fit in a lens.
  constexpr size_t mostParts = 3;
  constexpr double leastShare = 0.05;
  std::vector<std::string> parts;
  for (const Cause cause : breakdown.inOrder())
    if (const double share = breakdown[cause]; share >= leastShare && parts.size() < mostParts)
      parts.push_back(
          text("{0} {1}", labelOf(cause, breakdown),
               cycles > 0 ? cyclesLabel(share * cycles) : text("{0:F0}%", 100 * share)));
  return llvm::join(parts, ", ");
}

std::vector<Cause> notableCauses(const Breakdown &breakdown) {
  constexpr double leastShare = 0.1;
  std::vector<Cause> causes;
  llvm::copy_if(breakdown.inOrder(), std::back_inserter(causes),
                [&](Cause cause) { return breakdown[cause] >= leastShare; });
  return causes;
}

Words evidenceOf(Cause cause, const Causes &causes, const LoopModel &loop,
                 const InstructionTable &table) {
  const Causes::Culprit &culprit = causes.culpritOf(cause);
  const Words label = Words(text("{0}: ", labelOf(cause, causes.breakdown))).capitalized();
  if (cause == Cause::Unknown && causes.breakdown.isMostlyOverlap())
    return label +
           "misses and mispredictions wait at the same time, so only mending both saves that.";
  if (culprit.row == none)
    return label +
           (cause == Cause::Unknown ? candidatesFor(causes) : "no one instruction stands out.");
  const Words instruction = instructionAt(table, culprit.row);
  const SimulatedInstruction &simulated = culprit.simulated;
  switch (cause) {
  case Cause::Core:
    return label + evidenceOfCore(instruction, loop);
  case Cause::Memory:
    return label + evidenceOfMemory(instruction, causes);
  case Cause::Branches:
    return label + (culprit.isInCallee
                        ? words("each {0} has {1:F2} mispredictions, in a simulation.", instruction,
                                simulated.callee.mispredictions)
                        : words("{0} is mispredicted {1} of the time, in a simulation.",
                                instruction, percent(simulated.own.mispredictions)));
  case Cause::StoreToLoad:
    return label + instruction +
           (culprit.isInCallee ? " loads what was stored just before."
            : isWiderThanStore(causes)
                ? " reads more than the store before it wrote, so it waits for the cache."
                : " reads what was stored just before.");
  case Cause::Atomics:
    return label + words("the samples lie behind {0}, which is atomic.", instruction);
  case Cause::Calls:
    return label + words("the most is under {0}.", instruction);
  case Cause::Kernel:
    return label + (isInPageFaults(causes)
                        ? words("it supplies new pages, mostly for {0}.", instruction)
                        : words("the most is under {0}.", instruction));
  case Cause::Unknown:
    return label + words("the most lies at {0}. {1}", instruction, candidatesFor(causes));
  }
  return {};
}

const char *adviceFor(Cause cause, const Causes &causes, const LoopModel &loop) {
  switch (cause) {
  case Cause::Memory:
    return isStreamed(causes) ? "use smaller types, or do more with each block while it is cached"
                              : "keep the data compact and visit it in order, prefetch, or "
                                "interleave independent lookups";
  case Cause::Branches:
    return "compute both sides and select, use a table, or group the data by the way it goes";
  case Cause::StoreToLoad:
    return isWiderThanStore(causes)
               ? "build the value in a register, and store it whole"
               : "keep the value in a local variable, or spread the updates over several copies";
  case Cause::Atomics:
    return "give each thread its own copy and combine them at the end, or update less often";
  case Cause::Calls:
    return "call less often, hoist or inline the call, or look into what it calls";
  case Cause::Kernel:
    return isInPageFaults(causes) ? "reuse memory, use less of it, or use huge pages"
                                  : "make fewer and larger system calls";
  default:
    return loop.isOutsideLoops      ? "call it less often, or do less in each call"
           : isBoundByDivider(loop) ? "multiply by a reciprocal, or use a narrower type"
           : loop.measured->bound && loop.measured->bound->is(LoopLimit::Kind::Dependency)
               ? "split the chain among several accumulators, or take work off it"
           : loop.measured->hasVectorCode
               ? "use wider vectors (-march), or do less in each iteration"
           : loop.hasCall || !loop.measured->bound ? "do less in each iteration"
                                                   : "vectorise it, or do less in each iteration";
  }
}

} // namespace heatlens
