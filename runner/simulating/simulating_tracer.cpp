#include "runner/simulating/simulating_tracer.h"

#include "indexer/binary/binary_file.h"
#include "runner/run/inheritance.h"
#include "runner/tracing/machine.h"
#include "runner/tracing/perf_event.h"

namespace heatlens {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

/// Enough to turn the first cache over many times, and short enough for hundreds of traces.
constexpr size_t stepsInTrace = 150'000;
constexpr size_t warmingSteps = 40'000;
/// Copying a page costs as much as a hundred steps.
constexpr size_t mostPages = 3000;
/// The time for all traces is that of the program, within these bounds.
constexpr Seconds leastTracing = 600ms;
constexpr Seconds mostTracing = 15s;
/// A guess for the first trace.
constexpr Seconds usualTrace = 5ms;

} // namespace

SimulatingTracer::SimulatingTracer(Subject subject, std::chrono::nanoseconds cpuTime,
                                   bool mayInterrupt)
    : subject_(std::move(subject)), cpuTime_(cpuTime),
      clock_(chooseStopClock(subject_, refusalOfEvents(), mayInterrupt)),
      core_(MachineCosts::ofThisMachine(), ahead_.instructionsInFlight()), meanHeld_(usualTrace) {}

Observed SimulatingTracer::record(const Circumstances &circumstances) {
  inheritance::allowManyOpenFiles();
  Stops stops(clock_, subject_.isAttached(), *this);
  return observe(subject_, circumstances, stops);
}

std::chrono::nanoseconds SimulatingTracer::interval() {
  // A program that is stopped more often hardly gets on.
  constexpr Seconds shortest = 500us;
  // The traces thin out if it runs for longer than was expected.
  const Seconds cpuTime = std::max(cpuTime_, used_ / 2);
  const double stops = std::clamp<Seconds>(cpuTime_, leastTracing, mostTracing) / meanHeld_;
  return std::chrono::duration_cast<std::chrono::nanoseconds>(
      std::max<Seconds>({cpuTime / stops, shortest, resolutionOf(clock_)}));
}

void SimulatingTracer::onStop(ThreadId id, std::chrono::nanoseconds cpuTime) {
  // The interval must not follow the last trace alone, or costly ones would be rarer.
  constexpr double stopsInMean = 50;
  const auto start = std::chrono::steady_clock::now();
  used_ += cpuTime;
  const std::optional<ThreadRegisters> registers = ThreadRegisters::of(id.thread);
  if (!registers || registers->isInCall())
    return;
  if (const double chance = chanceOfTraceAt(registers->programCounter());
      std::bernoulli_distribution(chance)(random_) && ahead_.startAt(id.thread))
    traceFrom(id, registers->programCounter(), chance);
  meanHeld_ += (std::chrono::steady_clock::now() - start - meanHeld_) / stopsInMean;
}

double SimulatingTracer::chanceOfTraceAt(uint64_t address) {
  constexpr uint64_t stretchBytes = 256;
  constexpr double stopsAlwaysTraced = 4;
  return std::min(1.0, std::sqrt(stopsAlwaysTraced / ++stopsByStretch_[address / stretchBytes]));
}

void SimulatingTracer::traceFrom(ThreadId id, uint64_t start, double chance) {
  trace();
  StoppedMappings &mappings = processes_[id.process];
  mappings.update({id}, start, files_);
  tally_.endTrace(float(1 / chance), [&](uint64_t address) -> std::optional<TraceTally::Place> {
    if (const perf::AddressSpace::Mapping *mapping = mappings.space.find(address))
      return {{mapping->module, address + mapping->shift}};
    return std::nullopt;
  });
}

void SimulatingTracer::trace() {
  core_.startTrace();
  size_t steps = 0;
  const auto isWithin = [&](size_t mostSteps) {
    return steps < mostSteps && ahead_.pagesCopied() * stepsInTrace < mostPages * mostSteps;
  };
  const auto follow = [&](size_t mostSteps) {
    return ahead_.follow([&](const Step &step) {
      tally_.add(step, core_.take(step));
      ++steps;
      return isWithin(mostSteps);
    });
  };
  // A trace that meets a system call while it warms up is all there is of such code.
  if (!follow(warmingSteps))
    return;
  tally_.dropTrace();
  follow(stepsInTrace);
}

std::vector<SimulatedModule> SimulatingTracer::modules() {
  std::vector<SimulatedModule> modules;
  for (const uint32_t index : tally_.files()) {
    const MappedFiles::File &file = files_[index];
    const std::string held = files_.heldPathOf(index);
    if (held.empty() || isSystemFile(file.path))
      continue;
    const CodeLayout layout = BinaryFile(held).codeLayout();
    modules.push_back({file.path, file.buildId, tally_.instructionsOf(index)});
    for (SimulatedInstruction &instruction : modules.back().instructions)
      instruction.address = layout.addressOf(instruction.address).value_or(0);
    std::ranges::sort(modules.back().instructions, {}, &SimulatedInstruction::address);
  }
  return modules;
}

} // namespace heatlens
