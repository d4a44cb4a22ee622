// A problem is a code with its data. Only present/ turns one into a sentence, so no logic reads a
// sentence, and no stored file holds one.
#pragma once

#include "indexer/support/error.h"

#include <vector>

namespace heatlens {

/// Something that makes an answer empty or doubtful.
struct Problem {
  /// A note tells what a command is doing, and is no part of its result.
  enum class Severity { Error, Warning, Info, Note };

  /// Each comment lists the data: its names, its figures and its cause, each kind in order.
  enum class Code : uint32_t {
    // Indexes and recordings store these, so new ones go just before EndOfStored.
    Quoted,      ///< message, fix: as a file of format 1 has them
    Failure,     ///< an error's message
    LostSamples, ///< samples, share
    Throttled,   ///< times, share or -1
    RecordingCutShort,
    StacksCut,         ///< share
    OtherEventsHidden, ///< the shown event, the others; the samples of those
    RecursionFolded,   ///< limit
    StacksWithoutFrames,
    StacksTooDeep,
    StacksWithoutTables,
    FunctionsFolded,       ///< function
    ModuleGone,            ///< path
    OtherBuild,            ///< path
    OtherBuildId,          ///< path, its id, the recorded id
    FunctionsMoved,        ///< path
    ModuleLost,            ///< share, lacksDebuginfod, cause
    StoreCopyUsed,         ///< path
    PerfCopyUsed,          ///< cause
    SameIdUsed,            ///< the other path, cause
    TakenByName,           ///< path, the other path
    NewerThanRecording,    ///< path
    DebugInfoUnreadable,   ///< an error's message
    NoDebugInfo,           ///< path, isSystems, lacksDebuginfod
    AddressesInNoFunction, ///< path, share
    PartLacksDebugInfo,    ///< path, function, share
    CallgrindHasNoStacks,
    CallgrindCutShort,
    FoldedHasNoLines,
    BadFramePattern, ///< pattern
    BranchesNeedProgram,
    BranchesOfOneModule, ///< path, share
    CountsDamaged,
    FunctionsUncounted,     ///< function, share
    OtherWork,              ///< cause
    RanOtherCode,           ///< function, share
    RanTooManyInstructions, ///< instructions, time
    WentByTheClock,         ///< the timed run's time, the counted run's
    WaitsHidden,
    CountsVary,   ///< the second count over the first
    TimesVary,    ///< the timed run's time, a later run's
    NotSimulated, ///< an error's message
    AllocationsDamaged,
    HeaptrackCutShort,
    EndOfStored,

    // The inputs.
    UnknownKey = 1000, ///< file, key
    UnknownSyntax,     ///< syntax
    WrongSettingType,  ///< key, type
    NoProfile,         ///< folder
    OnlyBrokenProfile, ///< cause
    EmptyFile,         ///< path
    NotAProfile,       ///< path
    PassedOver,        ///< the file in its place, cause
    NoSamples,
    BadSettingsFile,      ///< cause
    BadProfile,           ///< cause
    BadSources,           ///< cause
    ModuleRefused,        ///< recording, cause
    StoreUnwritable,      ///< folder, reason
    InBase,               ///< cause
    InFile,               ///< file name, cause
    RebuiltSinceRecorded, ///< path
    Crashed,              ///< signal; or else the words that the store of 0.1.0 has
    FewSamples,           ///< samples
    KernelNotSampled,     ///< time, share
    TimeNotSampled,       ///< time, share, isByPerfEvent
    MostlyUnexplained,    ///< CPU time, wall time, leavesOutKernel
    MuchWaiting,          ///< time, share of the threads' lives
    MuchQueued,           ///< time, CPU time
    WaitsUnknown,         ///< recording
    AllocationsUnknown,   ///< recording
    // Mapping a source file.
    BinaryLacksDebugInfo, ///< binary
    BinaryLacksProbes,    ///< binary
    UnitIncomplete,       ///< an error's message, remedy
    UnitsIncomplete,      ///< the first error's message, units, remedy
    NotCOrCpp,
    FewIncludersCompiled, ///< compiled, all
    AmbiguousFile,        ///< one path, the other
    FileTakenByName,      ///< path
    NoCodeOfFile,         ///< binary
    BuiltAfterEdit,       ///< binary
    ChangedSinceBuilt,    ///< binary, wasCompiledAgain
    Reanchored,
    EditedSinceProfiled, ///< changed lines that had samples
    MayBeEdited,         ///< functions, their number
    StaleFunctions,      ///< functions, their number
    AmbiguousFunctions,  ///< functions, their number
    NoSamplesInFile,
    NoSamplesUnderPin,
    CountsOfOriginal,         ///< path
    ProbesWithoutLines,       ///< functions, their number
    NoDefinition,             ///< functions, their number, hasBinary
    SourcesMissing,           ///< the hottest, their number
    FileChangedSinceBuilt,    ///< path
    FileChangedSinceProfiled, ///< path
    // Comparing.
    OtherUnit,         ///< for the base and the new one: file, event; kind of metric
    OtherProgram,      ///< base
    OneSideLacksLines, ///< file, isBase
    // Machine code.
    OtherCode, ///< function, binary, compiler; the number of functions
    NotOptimized,
    LinkTimeOptimized,
    OtherCompiler, ///< compiler
    GuessedFlags,
    RefusedFlags,     ///< flags
    UnsafeLlvmOption, ///< option
    PluginsLeftOut,
    UnknownInstructions, ///< file, opcode; measurements
    // Making a profile for the compiler.
    BinaryGoneBeforeCounting, ///< path
    BinaryUncountable,        ///< path
    BuiltUnlike,              ///< path, the first binary
    NoDiscriminators,         ///< path
    NothingWritten,           ///< output, cause if any
    TooFewBranchSamples,      ///< samples, enough
    // The server's state.
    LoadingCancelled, ///< how to load again
    LoadingCrashed,   ///< how to load again, cause
    BadInput,         ///< isSettingsFile, cause
    CountsFromBefore,
    NoComparison,       ///< cause
    ReaggregationEnded, ///< cause; none if it is another profile
    MappingFailed,      ///< cause
    AnalysisFailed,     ///< cause
    NotOnDisk,
    // What a command is doing.
    UsingProfile,  ///< path; its origin, candidates
    ComparingWith, ///< path
    NoLineHere,
    SeveralCopies,      ///< copies, sawAll
    TimerSampler,       ///< why perf_event is refused; samples a second
    InterruptSampler,   ///< why perf_event is refused
    RecordingProcess,   ///< process
    RecordingRepeats,   ///< timed runs, countsToo, isInputTerminal
    RaceRepeats,        ///< isInputTerminal
    TuningRepeats,      ///< isInputTerminal
    InBackground,       ///< the first process's name; its id, processes, isWatched
    LeftRunning,        ///< the first process's name; its id, processes
    FewerRuns,          ///< reason; runs, wanted
    ProgramEnded,       ///< status, signal
    RacerFailed,        ///< status
    TimedCommandFailed, ///< status
    Interrupted,        ///< output
    CountingRun,        ///< why not the faster engine; engine, expected time
    Recounting,
    Retiming,
    TracingRun,   ///< isAttached
    LoadFailed,   ///< status
    ServerKilled, ///< program; seconds
    AllocationsBypassed,
    TryPlan,       ///< build command, program; seconds, isInputTerminal
    TrialsPlanned, ///< the trials; runs
    TrialEnded,    ///< name; ratio, or 0 if it has none
    End
  };

  Severity severity = Severity::Warning;
  Code code = Code::Failure;
  std::vector<std::string> names;
  std::vector<double> figures;
  /// One at most.
  std::vector<Problem> causes;

  template <typename... Data> static Problem error(Code code, const Data &...data) {
    return of(Severity::Error, code, data...);
  }
  template <typename... Data> static Problem warning(Code code, const Data &...data) {
    return of(Severity::Warning, code, data...);
  }
  template <typename... Data> static Problem info(Code code, const Data &...data) {
    return of(Severity::Info, code, data...);
  }
  template <typename... Data> static Problem note(Code code, const Data &...data) {
    return of(Severity::Note, code, data...);
  }
  /// Sorts `data` into names, figures and the cause.
  template <typename... Data> static Problem of(Severity severity, Code code, const Data &...data) {
    Problem problem = {severity, code};
    (problem.add(data), ...);
    return problem;
  }
  /// The problem that the error carries, or else its message as a Failure.
  static Problem behind(const std::exception &error);

  /// Whether this file is the first thing that it or its cause names.
  bool isAbout(llvm::StringRef path) const;
  bool operator==(const Problem &) const = default;

private:
  template <typename Datum> void add(const Datum &datum) {
    if constexpr (std::is_same_v<Datum, Problem>)
      causes.push_back(datum);
    else if constexpr (std::is_enum_v<Datum>)
      figures.push_back(double(int64_t(datum)));
    else if constexpr (std::is_arithmetic_v<Datum>)
      figures.push_back(double(datum));
    else if constexpr (std::is_same_v<Datum, std::vector<std::string>>)
      names.insert(names.end(), datum.begin(), datum.end());
    else
      names.emplace_back(datum);
  }
};

/// An error that has no words yet. Who shows an error gets its text through Problem::behind().
class ProblemError : public Error {
public:
  explicit ProblemError(Problem cause)
      : Error(text("problem {0}", uint32_t(cause.code))),
        problem(std::make_shared<const Problem>(std::move(cause))) {}

  /// Shared, so that copying the exception cannot throw.
  std::shared_ptr<const Problem> problem;
};

} // namespace heatlens
