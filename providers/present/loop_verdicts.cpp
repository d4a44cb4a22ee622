#include "providers/present/loop_verdicts.h"

#include "indexer/profile/names.h"
#include "indexer/support/units.h"

namespace heatlens {
namespace {

using Cause = LoopMeasurement::Cause;

std::string cyclesLabel(double cycles) {
  return cycles < 9.95 ? text("{0:F1}", cycles) : shortCount(std::llround(cycles));
}

/// "its dependency chain", without LLVM's names.
std::string plainLimit(const LoopModel &loop) {
  const llvm::StringRef name = loop.limit.name;
  if (loop.measured && loop.measured->bound == LoopMeasurement::divider)
    return LoopMeasurement::divider;
  if (loop.limit.kind == "dependency")
    return "its dependency chain";
  if (loop.limit.kind == "port")
    return name.contains_insensitive("div") ? LoopMeasurement::divider : "its busiest port";
  return loop.limit.kind == "dispatch" ? "its instruction count" : "latencies";
}

std::string instructionAt(const InstructionTable &table, uint32_t at) {
  const InstructionTable::Row &row = table.rows[at];
  const InstructionTable::Source *source =
      row.source == none ? nullptr : &table.sources[row.source];
  return text(
      "`{0}`{1}", row.displayText(),
      source ? text(" ({0}:{1})", printable(llvm::sys::path::filename(source->path)), source->line)
             : "");
}

std::string evidenceOf(const LoopMeasurement &measured, const InstructionTable &table) {
  const std::string culprit = instructionAt(table, measured.culprit);
  const InstructionTable::Row &row = table.rows[measured.culprit];
  switch (measured.cause) {
  case Cause::Memory:
    return measured.faultsPages ? culprit + " touches new pages, which the kernel has to supply."
           : measured.footprint
               ? text("{0} ranges over about {1}, {2}.", culprit, byteSize(measured.footprint),
                      measured.isSequential ? "in order" : "in leaps")
               : culprit + " takes far longer than a cache hit.";
  case Cause::Branches:
    return row.taken ? text("{0} is taken {1} of the time.", culprit,
                            percent(double(*row.taken) / double(row.executions)))
                     : culprit + " goes to many places.";
  case Cause::StoreToLoad:
    return culprit + (measured.isWiderThanStore
                          ? " reads more than the store before it wrote, so it waits for the cache."
                          : " reads what was stored just before.");
  case Cause::Calls:
    return text("Most of its time is under {0}.", culprit);
  default:
    return text("{0}{1} takes the most time.",
                measured.bound.empty() ? "" : text("The limit is {0}. ", measured.bound), culprit);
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
    return plainLimit(loop) == LoopMeasurement::divider
               ? "multiply by a reciprocal, or use a narrower type"
           : loop.limit.kind == "dependency"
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

bool hasVerdict(const LoopModel &loop) { return loop.measured || loop.pileUp != none; }

std::string verdictOf(const LoopModel &loop, const InstructionTable &table) {
  const std::string modelled = cyclesLabel(loop.cyclesPerIteration);
  if (loop.pileUp != none)
    return text("samples pile up behind a load · model: {0} cycles if cached", modelled);
  if (!loop.measured)
    return loop.limit.kind.empty()
               ? text("the {0} model lacks these instructions", table.cpu.name)
               : text("{0} model: {1} cycles/iteration{2}", table.cpu.name, modelled,
                      loop.hasCall ? ", plus its calls" : ", from " + plainLimit(loop));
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
                measured.bound.empty() ? "keeps the core busy" : "bound by " + plainLimit(loop),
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

std::vector<std::string> explanationOf(const LoopModel &loop, const InstructionTable &table) {
  if (loop.pileUp != none)
    return {text("Most of its samples lie behind {0}, so it may wait for memory or for a store, "
                 "which the model leaves out. `heatlens record --counts` tells.",
                 instructionAt(table, loop.pileUp))};
  if (!loop.measured)
    return {};
  const LoopMeasurement &measured = *loop.measured;
  std::vector<std::string> sentences;
  if (measured.cause != Cause::Unknown)
    sentences.push_back(evidenceOf(measured, table));
  if (measured.cause != Cause::Unknown && !measured.isInherited)
    sentences.push_back(text("A fix could save at most {0} of the program's time. Try to {1}.",
                             percent(measured.saving), adviceFor(loop)));
  if (!loop.remark.empty() && !measured.hasVectorCode && measured.cause != Cause::Calls)
    sentences.push_back(text("It was not vectorised: {0}.", loop.remark));
  sentences.push_back(text(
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

TextPage pageOf(llvm::ArrayRef<FilePorts::Loop> loops, const std::string &folder) {
  TextPage page;
  if (loops.empty())
    return page;
  page.add();
  page.add("Why the loops are slow; 'heatlens ports FILE:LINE' says what to try",
           TextPage::Tone::Heading);
  for (const FilePorts::Loop &loop : loops) {
    page.add(text("{0,7}  {1}", percent(loop.model().measured->share),
                  verdictOf(loop.model(), *loop.table)));
    page.add(text("{0,7}  {1}", "", placeOf(loop, folder)), TextPage::Tone::Quiet);
  }
  return page;
}

} // namespace heatlens
