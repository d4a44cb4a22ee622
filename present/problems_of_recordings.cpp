// The words for what is wrong with a recording.
#include "present/problem_data.h"

#include "runner/run/ending.h"

namespace heatlens {
namespace {

constexpr const char *recordAgain = "Record again to see a new build.";

std::string withDebuginfod(const std::string &fix, bool lacksClient) {
  return text("{0}{1}", fix,
              lacksClient
                  ? " DEBUGINFOD_URLS is set, and its client is missing: install libdebuginfod1."
                  : "");
}

std::string otherEvents(const ProblemData &data) {
  std::vector<std::string> events;
  for (size_t at = 1; at < data.problem.names.size(); ++at)
    events.push_back(text("{0} ({1:N} samples)", data.name(at), data.count(at - 1)));
  return llvm::join(events, ", ");
}

Explanation brokenStacks(const char *fix) {
  return {"Most call stacks are missing or broken, so calling contexts are incomplete. Line counts "
          "are right.",
          fix};
}

Explanation notSampled(const ProblemData &data, const char *where, const char *fix) {
  return {text("Another {0} of CPU time, {1} of all, is not sampled and is in no share. It was "
               "spent {2}.",
               data.time(0), data.share(1), where),
          fix};
}

} // namespace

std::optional<Explanation> explainRecording(const ProblemData &data) {
  switch (data.problem.code) {
    using enum Problem::Code;
  case Quoted:
    return Explanation{data.name(0), data.name(1)};
  case Failure:
    return Explanation{data.name()};
  case LostSamples:
    return Explanation{
        text("The recorder lost {0}, {1} of all. What ran then looks colder than it was.",
             plural(data.count(), "sample"), data.share(1)),
        "Record with a lower frequency, or with larger buffers: raise 'ulimit -l', and give perf "
        "-m."};
  case Throttled:
    return Explanation{
        text("The kernel throttled sampling {0}{1}. What ran then has no samples.",
             plural(data.count(), "time"),
             data.figure(1) < 0 ? "" : text(", for about {0} of the time", data.share(1))),
        "Record with a lower frequency, or raise kernel.perf_event_max_sample_rate."};
  case RecordingCutShort:
    return Explanation{"The recording is cut short: it was not finished, or it was not copied "
                       "whole. Only the samples up to there are shown.",
                       "Record or copy it again."};
  case StacksCut:
    return Explanation{text("{0} of the samples lack their outer callers: the stack was deep, and "
                            "had changed before it was read. Line counts are right.",
                            data.share()),
                       "Build with -fno-omit-frame-pointer, and record with --call-graph fp."};
  case OtherEventsHidden:
    return Explanation{text("Only the event {0} is shown. The recording also has {1}.", data.name(),
                            otherEvents(data)),
                       text("Choose one with {0}.", wayToGive("--event", "event"))};
  case RecursionFolded:
    return Explanation{
        text("Recursion made more than {0:N} calling contexts, so its repeated rounds are shown as "
             "one. The totals of lines and functions are exact; depths are too low.",
             data.count()),
        "To see every round, record fewer samples."};
  case StacksWithoutFrames:
    return brokenStacks("Build with -fno-omit-frame-pointer and record with perf's -g, or record "
                        "with --call-graph dwarf.");
  case StacksTooDeep:
    return brokenStacks("The stacks may be deeper than perf's copies of them. 'heatlens record' "
                        "has no such limit.");
  case StacksWithoutTables:
    return brokenStacks("Build with -fasynchronous-unwind-tables.");
  case FunctionsFolded:
    return Explanation{text("Functions with identical code were folded into one, so their samples "
                            "cannot be told apart, and are on the lines of the first: {0}.",
                            data.name()),
                       "To see which one ran, look at the callers, or link with --icf=none and "
                       "compile with -fno-ipa-icf."};
  case ModuleGone:
    return Explanation{data.name() + " is not here."};
  case OtherBuild:
    return Explanation{data.name() + " is another build."};
  case OtherBuildId:
    return Explanation{text("{0} is another build: its build id is {1}, and the recording has {2}.",
                            data.name(0), data.name(1).empty() ? "missing" : data.name(1),
                            data.name(2))};
  case FunctionsMoved:
    return Explanation{data.name() +
                       " is another build: its functions are not where the recording has them."};
  case ModuleLost:
    return Explanation{
        text("{0} Its samples, {1} of all, have no line.", data.cause().message, data.share()),
        withDebuginfod(text("Give the recorded build with {0}.", wayToGiveBinary()), data.flag(1))};
  case ModuleRefused:
    return Explanation{
        text("{0}: {1}", data.name(), data.cause().message),
        text("Record again, or give the recorded build with {0}.", wayToGiveBinary())};
  case StoreCopyUsed:
    return Explanation{
        data.name() +
            " has been rebuilt or removed. The store's copy of the recorded build is used.",
        recordAgain};
  case PerfCopyUsed:
    return Explanation{data.cause().message + " perf's copy of the recorded build is used.",
                       recordAgain};
  case SameIdUsed:
    return Explanation{
        text("{0} {1} has the recorded build id, and is used.", data.cause().message, data.name()),
        recordAgain};
  case RebuiltSinceRecorded:
    return Explanation{
        data.name() + " has been rebuilt since it was recorded. Counts are of the recorded build.",
        "Record again to see the new build."};
  case TakenByName:
    return Explanation{
        text("{0} is not here. {1} is taken for it by its name, since the recording "
             "has no build id to check it by.",
             data.name(0), data.name(1)),
        text("If it is another build, give the recorded one with {0}.", wayToGiveBinary())};
  case NewerThanRecording:
    return Explanation{data.name() +
                           " is newer than the recording, which has no build id to check it by.",
                       "If it was rebuilt, record again."};
  case DebugInfoUnreadable:
    return Explanation{data.name(), "Put the file back, or build with -g."};
  case NoDebugInfo:
    return Explanation{
        data.name() + " has no debug information, so its samples are on no line.",
        withDebuginfod(data.flag(0)
                           ? "Install its debug package, or set DEBUGINFOD_URLS."
                           : "Build it with -g and record again, or install its debug package.",
                       data.flag(1))};
  case AddressesInNoFunction:
    return Explanation{text("The addresses of {0} of the samples are in no function of {1}.",
                            data.share(), data.name()),
                       "If this is saved text, open the perf.data instead, or save it with 'perf "
                       "script --show-mmap-events'."};
  case PartLacksDebugInfo:
    return Explanation{text("A part of {0} has no debug information, such as {1}, so {2} of the "
                            "samples are on no line.",
                            data.name(0), data.name(1), data.share()),
                       "Build that part with -g too, and record again."};
  case CallgrindHasNoStacks:
    return Explanation{"Callgrind keeps no call stacks, so there are no calling contexts.",
                       "'heatlens record --counts' has those, time and exact counts."};
  case CallgrindCutShort:
    return Explanation{"The file ends before its totals, so counts are missing.",
                       "Record or copy it again."};
  case FoldedHasNoLines:
    return Explanation{"Folded stacks name functions and no lines.",
                       "For lines, open the recording that they were made from."};
  case BadFramePattern:
    return Explanation{"The profile's pattern of frames to drop or keep is not understood: " +
                           data.name(),
                       "Apply it first with 'pprof -proto'."};
  case BranchesNeedProgram:
    return Explanation{
        "The branch records need their program to give execution counts, so samples are shown.",
        text("Give the recorded build with {0}.", wayToGiveBinary())};
  case BranchesOfOneModule:
    return Explanation{
        text("Only the branches in {0} are counted, {1} of all.", data.name(), data.share()),
        text("Give another file with {0}, or see all samples with {1}.", wayToGiveBinary(),
             wayToGive("--event", "event"))};
  case AllocationsDamaged:
    return Explanation{"The allocations at the end of the recording are damaged.",
                       "Record again with --allocations."};
  case HeaptrackCutShort:
    return Explanation{"This file of heaptrack is cut short, so it lacks the last allocations."};
  case AllocationsUnknown:
    return Explanation{data.name() + " has no allocations.",
                       "Count them with 'heatlens record --allocations'. They are of the whole "
                       "run, so choose no thread, process or range of time."};
  case CountsDamaged:
    return Explanation{"The recording's exact counts are damaged, so only its time is shown.",
                       "Record or copy it again."};
  case FunctionsUncounted:
    return Explanation{
        text("There are no counts for {0} of your time, as in {1}.", data.share(), data.name()),
        "Record with --counts --engine callgrind."};
  case NotSimulated:
    return Explanation{
        text("The program could not be traced, so misses and mispredictions are not known: {0}",
             data.name())};
  case CountsVary:
    return Explanation{
        text("counted once more, the program ran {0} of the instructions", data.share())};
  case TimesVary:
    return Explanation{
        text("the program took {0} in one run and {1} in another", data.time(0), data.time(1))};
  case OtherWork:
    // Times alone prove nothing, since a neighbour's use of the cache can change them severalfold.
    if (data.hasCause() && data.problem.causes.front().code == TimesVary)
      return Explanation{
          text("No cycles are shown, since {0}. Either the runs did different work, or other "
               "programs that share this machine's cores or cache changed their speed.",
               data.cause().message),
          "Record again. If the first run differs from later ones, run the program once before."};
    return Explanation{
        text("The timed run and the counted run did different work: {0}. So no cycles are shown.",
             data.cause().message),
        "Give the program a fixed piece of work, with a fixed seed and its input in a file."};
  case RanOtherCode:
    return Explanation{
        text("{0} of the first one's time is in code that the second never ran, as in {1}",
             data.share(), data.name())};
  case RanTooManyInstructions:
    return Explanation{text("the second ran {0} instructions, too many for the {1} of the first",
                            shortCount(data.count()), data.time(1))};
  case WentByTheClock:
    return Explanation{text("the first took {0}, and the second only {1} although counting slows "
                            "it, as if the program goes by the clock",
                            data.time(0), data.time(1))};
  case Crashed:
    return Explanation{
        text("The program {0}, so the recording ends there.",
             data.flag() ? Ending{.signal = int(data.count())}.description() : data.name()),
        "Mend the crash, and record again."};
  case FewSamples:
    return Explanation{
        text("The recording has only {0}, too few to tell hot lines from others.",
             plural(data.count(), "sample")),
        "Give the program more work, or record with --repeat or a higher --frequency."};
  case KernelNotSampled:
    return notSampled(data, "in the kernel, or by threads too short for a sample",
                      "To sample the kernel too: 'sudo sysctl kernel.perf_event_paranoid=1'.");
  case TimeNotSampled:
    return notSampled(data, "by threads too short for a sample, or between samples that came late",
                      data.flag(2) ? "Record with a higher --frequency."
                                   : "perf_event would sample more of it.");
  case MostlyUnexplained:
    return Explanation{text("The samples cover {0} of {1} of wall time. This recording does not "
                            "tell whether the rest was {2}queued for a core or waiting.",
                            data.time(0), data.time(1), data.flag(2) ? "in the kernel, " : ""),
                       "One by 'heatlens record' does."};
  case MuchWaiting:
    return Explanation{text("Threads waited for {0}, which is {1} of the time that they had work, "
                            "and no part of the CPU time.",
                            data.time(0), data.share(1)),
                       "'heatlens waits' says where."};
  case MuchQueued:
    return Explanation{
        text("Threads were queued for a core for {0}, and ran for {1}.", data.time(0),
             data.time(1)),
        "Other work shared the cores, or the program has more busy threads than cores."};
  case WaitsUnknown:
    return Explanation{data.name() + ": this profile does not tell when threads waited.",
                       "Record with 'heatlens record', or add --switch-events and -e "
                       "sched:sched_switch to 'perf record'."};
  case WaitsHidden:
    return Explanation{"The recorder was not allowed to see where some threads waited, so those "
                       "waits are on no line.",
                       "It needs what a debugger needs. Let heatlens start the program, or attach "
                       "as root."};
  default:
    return std::nullopt;
  }
}

} // namespace heatlens
