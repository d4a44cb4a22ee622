#include "queries/record_steps.h"

#include "indexer/recording/allocations/allocation_events.h"
#include "runner/sampling/recorder.h"

namespace heatlens {

void prepareToRecord(Inquiry &inquiry, RecordRequest &request) {
  const std::string &database = inquiry.inputs().settings().compileCommandsDir;
  if (const llvm::StringRef name = llvm::sys::path::filename(database);
      !name.empty() && llvm::all_of(name, llvm::isDigit) && !llvm::sys::fs::is_directory(database))
    fail("{0}: there is no such folder. -p names the folder of compile_commands.json; to attach to "
         "a process, write --pid {0}",
         name);
  inquiry.checkGivenInputs();
  // A setting filters what is shown. The new recording has one event, so it needs no filter.
  const std::string &event = inquiry.given.event;
  const bool isOfHeap = allocationEvent(event).has_value();
  if (isOfHeap && !request.countsAllocations)
    fail("the event {0} needs --allocations", event);
  const bool isDerived = event == Metric::wallTime().name || isOfHeap;
  request.sampling.event = isDerived ? "" : event;
  inquiry.inputs().useEvent(isDerived && !request.counts ? event : "");
  if (request.counts && !request.sampling.isOfCpuTime())
    throw Error("counts go with samples of time; leave out --event");
  // A flat profile has many small functions, and each needs ten samples for its causes.
  constexpr unsigned frequencyForCauses = 4000;
  if (request.counts && request.sampling.frequency == 0)
    request.sampling.frequency = frequencyForCauses;
}

void explainSampler(const Inquiry &inquiry, Sampler sampler) {
  if (sampler == Sampler::Timer)
    inquiry.notify(Problem::note(Problem::Code::TimerSampler, refusalOfEvents(),
                                 std::chrono::seconds(1) / resolutionOf(StopClock::Timer)));
  else if (sampler == Sampler::Interrupt)
    inquiry.notify(Problem::warning(Problem::Code::InterruptSampler, refusalOfEvents()));
}

void keepSources(Inquiry &inquiry) {
  constexpr size_t mostFunctions = 500;
  const Snapshot &snapshot = inquiry.snapshotWithSources();
  std::set<FunctionId> functions;
  for (const FunctionCost &cost :
       hottestFunctions(snapshot, &FunctionTotals::inclusive, mostFunctions, inquiry.progress))
    functions.insert(cost.function);
  for (const RecordedStack &stack : snapshot.index->recording().waiting.stacks)
    for (const RecordedStack::Frame &frame : stack.frames)
      functions.insert(frame.function);
  for (const FunctionId function : functions)
    snapshot.sources->locate(function, std::nullopt, inquiry.progress);
}

} // namespace heatlens
