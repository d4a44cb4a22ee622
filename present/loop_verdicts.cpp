#include "present/loop_verdicts.h"

#include "indexer/names/names.h"
#include "indexer/support/units.h"
#include "present/table_notes.h"

namespace heatlens {
namespace {

using Cause = LoopMeasurement::Cause;

std::string cyclesLabel(double cycles) {
  return cycles < 9.95 ? text("{0:F1}", cycles) : shortCount(std::llround(cycles));
}

bool isBoundByDivider(const LoopModel &loop) {
  const auto isDivider = [](llvm::StringRef port) { return port.contains_insensitive("div"); };
  return (loop.measured && loop.measured->isBoundByDivider) ||
         (loop.limit.is(LoopLimit::Kind::Port) && llvm::any_of(loop.limit.names, isDivider));
}

/// "its dependency chain", without LLVM's names.
const char *plainLimit(const LoopModel &loop) {
  if (isBoundByDivider(loop))
    return "the divider";
  if (loop.limit.is(LoopLimit::Kind::Dependency))
    return "its dependency chain";
  if (loop.limit.is(LoopLimit::Kind::Port))
    return "its busiest port";
  return loop.limit.is(LoopLimit::Kind::Dispatch) ? "its instruction count" : "latencies";
}

/// Empty if no one thing bounds it.
std::string boundOf(const LoopMeasurement &measured) {
  return measured.isBoundByDivider ? "the divider" : measured.bound ? nameOf(*measured.bound) : "";
}

Words instructionAt(const InstructionTable &table, uint32_t at) {
  const InstructionTable::Row &row = table.rows[at];
  const InstructionTable::Source *source =
      row.source == none ? nullptr : &table.sources[row.source];
  return words(
      "{0}{1}", Words::code(displayTextOf(row)),
      source ? text(" ({0}:{1})", printable(llvm::sys::path::filename(source->path)), source->line)
             : "");
}

Words evidenceOf(const LoopMeasurement &measured, const InstructionTable &table) {
  const Words culprit = instructionAt(table, measured.culprit);
  const InstructionTable::Row &row = table.rows[measured.culprit];
  switch (measured.cause) {
  case Cause::Memory:
    return measured.faultsPages ? culprit + " touches new pages, which the kernel has to supply."
           : measured.footprint
               ? words("{0} ranges over about {1}, {2}.", culprit, byteSize(measured.footprint),
                       measured.isSequential ? "in order" : "in leaps")
               : culprit + " takes far longer than a cache hit.";
  case Cause::Branches:
    return row.taken ? words("{0} is taken {1} of the time.", culprit,
                             percent(double(*row.taken) / double(row.executions)))
                     : culprit + " goes to many places.";
  case Cause::StoreToLoad:
    return culprit + (measured.isWiderThanStore
                          ? " reads more than the store before it wrote, so it waits for the cache."
                          : " reads what was stored just before.");
  case Cause::Calls:
    return words("Most of its time is under {0}.", culprit);
  default:
    return words("{0}{1} takes the most time.",
                 boundOf(measured).empty() ? "" : text("The limit is {0}. ", boundOf(measured)),
                 culprit);
  }
}

const char *adviceFor(const LoopModel &loop) {
  const LoopMeasurement &measured = *loop.measured;
  switch (measured.cause) {
  case Cause::Memory:
    return measured.faultsPages ? "reuse the buffer, or use huge pages"
           : measured.isSequential
               ? "use smaller types, or do more with each block while it is cached"
               : "keep the data compact and visit it in order, prefetch, or "
                 "interleave independent lookups";
  case Cause::Branches:
    return "compute both sides and select, use a table, or group the data by the way it goes";
  case Cause::StoreToLoad:
    return measured.isWiderThanStore
               ? "build the value in a register, and store it whole"
               : "keep the value in a local variable, or spread the updates over several copies";
  case Cause::Calls:
    return "call less often, hoist or inline the call, or look into what it calls";
  default:
    return isBoundByDivider(loop) ? "multiply by a reciprocal, or use a narrower type"
           : loop.limit.is(LoopLimit::Kind::Dependency)
               ? "split the chain among several accumulators, or take work off it"
           : measured.hasVectorCode ? "use wider vectors (-march), or do less in each iteration"
                                    : "vectorise it, or do less in each iteration";
  }
}

} // namespace

const char *nameOf(Cause cause) {
  return std::array{
      "unknown", "core", "memory", "branches", "store-to-load", "calls"}[size_t(cause)];
}

bool hasVerdict(const LoopModel &loop) {
  return loop.measured || loop.pileUp != none || loop.isStale;
}

std::string verdictOf(const LoopModel &loop, const InstructionTable &table) {
  if (loop.isStale)
    return staleVerdict;
  const std::string modelled = cyclesLabel(loop.cyclesPerIteration);
  if (loop.pileUp != none)
    return text("samples pile up behind a load · model: {0} cycles if cached", modelled);
  if (!loop.measured)
    return loop.limit.is(LoopLimit::Kind::Unknown)
               ? text("the {0} model lacks these instructions", table.cpu.name)
               : text("{0} model: {1} cycles/iteration{2}", table.cpu.name, modelled,
                      loop.hasCall ? ", plus its calls" : text(", from {0}", plainLimit(loop)));
  const LoopMeasurement &measured = *loop.measured;
  if (measured.cycles == 0)
    return text("{0} iterations · cycles not measured", shortCount(measured.iterations));
  const std::string cycles = cyclesLabel(measured.cycles) + " cycles an iteration";
  const std::string ideal = cyclesLabel(measured.idealCycles);
  if (measured.isInherited)
    return "its inner loops take the time · " + cycles;
  switch (measured.cause) {
  case Cause::Core:
    return text("{0} · {1}",
                boundOf(measured).empty() ? "keeps the core busy"
                                          : text("bound by {0}", plainLimit(loop)),
                cycles);
  case Cause::Memory:
    return text("waits for memory · {0}, {1} if cached", cycles, ideal);
  case Cause::Branches:
    return text("mispredicts branches · {0}, {1} if predicted", cycles, ideal);
  case Cause::StoreToLoad:
    return text("a load waits for a store · {0}, {1} without", cycles, ideal);
  case Cause::Calls:
    return "its calls take the time · " + cycles;
  default:
    return text("cause unknown · {0}, {1} by the model", cycles, ideal);
  }
}

std::vector<Words> explanationOf(const LoopModel &loop, const InstructionTable &table) {
  if (loop.pileUp != none)
    return {words("Most of its samples lie behind {0}, so it may wait for memory or for a store, "
                  "which the model leaves out. {1} tells.",
                  instructionAt(table, loop.pileUp), Words::code("heatlens record --counts"))};
  if (!loop.measured)
    return {};
  const LoopMeasurement &measured = *loop.measured;
  std::vector<Words> sentences;
  if (measured.cause != Cause::Unknown)
    sentences.push_back(evidenceOf(measured, table));
  if (measured.cause != Cause::Unknown && !measured.isInherited)
    sentences.emplace_back(text("A fix could save at most {0} of the program's time. Try to {1}.",
                                percent(measured.saving), adviceFor(loop)));
  if (!loop.remark.empty() && !measured.hasVectorCode && measured.cause != Cause::Calls)
    sentences.emplace_back(text("It was not vectorised: {0}.", loop.remark));
  sentences.emplace_back(text(
      "{0}, {1} each time it starts{2}.", plural(measured.iterations, "iteration"),
      cyclesLabel(double(measured.iterations) / double(std::max<uint64_t>(1, measured.entries))),
      measured.cycles > 0 ? text(", in {0}; the cycles are good to about {1:F0}%",
                                 duration(measured.nanoseconds), std::ceil(100 * measured.error))
                          : ""));
  return sentences;
}

std::string placeOf(const FilePorts::Loop &loop, const std::string &folder) {
  const std::string function = shortName(printable(displayNameOf(loop.table->name)), 40);
  const uint32_t source = loop.model().source;
  return source == none || loop.table->sources[source].path.empty()
             ? function
             : text("{0}:{1} in {2}", shortPath(loop.table->sources[source].path, folder),
                    loop.table->sources[source].line, function);
}

Page pageOf(llvm::ArrayRef<FilePorts::Loop> loops, const std::string &folder) {
  Page page;
  if (loops.empty())
    return page;
  page.gap().heading("Why the loops are slow; 'heatlens ports FILE:LINE' says what to try");
  for (const FilePorts::Loop &loop : loops) {
    const std::string share = text("{0,7}  ", percent(loop.model().measured->share));
    page.item(verdictOf(loop.model(), *loop.table), share)
        .detail(placeOf(loop, folder), share.size());
  }
  return page;
}

} // namespace heatlens
