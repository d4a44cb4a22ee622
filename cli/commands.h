#pragma once

#include "cli/session.h"
#include "indexer/binary/disassembly.h"
#include "providers/contexts/reaggregation.h"
#include "providers/ports/audit.h"
#include "providers/tuning/policy_search.h"
#include "runner/racing/layout_race.h"
#include "runner/racing/race.h"
#include "runner/run/subject.h"
#include "runner/sampling/event_choice.h"

/// The subcommands. Each throws Error for bad input. docs/cli.md describes them.
namespace heatlens {

struct AnnotateOptions {
  std::string file;
  bool all = false;
  unsigned context = 2;
  size_t functions = 0; ///< Only this many of the hottest, if not 0.
  std::vector<std::string> analyses;
};
void annotate(Session &session, const AnnotateOptions &options);

struct TopOptions {
  size_t limit = 20;
  std::string sort = "total";
  bool splitsInlined = false;
  bool listsLines = false;
  bool hasLibraryLines = false;
  /// "library", "thread" or "".
  std::string grouping;
  bool warns = true;
};
void top(Session &session, const TopOptions &options);

struct FunctionOptions {
  std::string name;
  std::optional<size_t> limit;
};
void showFunction(Session &session, const FunctionOptions &options);

/// Returns false if it found an error.
bool doctor(Session &session);

struct OutputOptions {
  std::string path;
  std::optional<OutputFormat> format;
  bool overwrite = false;
};
void buildIndex(Session &session, const OutputOptions &output);
void convert(Session &session, const OutputOptions &output);
/// Warns of what the format cannot hold, and returns that.
std::vector<std::string> save(Session &session, const ProfileIndex &index,
                              const OutputOptions &output);

struct ReaggregateOptions {
  ReaggregationRequest request;
  bool dryRun = false;
};
void reaggregateProfile(Session &session, const ReaggregateOptions &options,
                        const OutputOptions &output);

struct PortsOptions {
  /// FUNCTION or FILE:LINE.
  std::string subject;
  std::string assembly;
  std::string compareWith;
  bool labelsSpills = false;
  bool showsAll = false;

  /// The path is empty if only a function is named.
  std::pair<std::string, uint32_t> fileAndLine() const;
};
void showPorts(Session &session, const PortsOptions &options);
/// Those on the paths of the subject's hot loops, or all if it has no loop.
std::vector<Instruction> hotInstructions(Session &session, const PortsOptions &options,
                                         std::string &triple);
void measure(Session &session, const PortsOptions &options, const OutputOptions &output);

struct AuditCommand {
  std::string path;
  std::string html;
  AuditOptions options;
};
void showAudit(Session &session, const AuditCommand &command);

struct EvictionsOptions {
  std::string file;
  std::string function;
  std::string object;
  bool replays = false;
};
void showEvictions(Session &session, const EvictionsOptions &options);

struct TuneOptions {
  std::string file;
  std::string function;
  std::string output;
  std::string object;
  SearchOptions search;
  BuildCommands commands;
};
void tune(Session &session, const TuneOptions &options);

struct CcOptions {
  std::string policy;
  std::vector<std::string> command;
};
/// The process becomes the compiler.
void compileWithPolicy(Session &session, const CcOptions &options);

struct RecordOptions {
  /// Empty for the usual name.
  std::string output;
  std::string endingFile;
  Subject subject;
  SamplingOptions sampling;
  bool counts = false;
  /// "bolt", "callgrind", or "" for the fastest that can count.
  std::string engine;
};
void record(Session &session, const RecordOptions &options);

struct CleanOptions {
  bool all = false;
};
void clean(Session &session, const CleanOptions &options);

struct MergeOptions {
  std::vector<std::string> profiles;
  std::vector<uint64_t> weights;
};
void merge(Session &session, const MergeOptions &options, const OutputOptions &output);

struct DiffOptions {
  std::optional<double> failAbove;
  std::optional<double> failSlower;
  std::optional<double> failInstructions;
};
/// Returns false if a share or a time grew by more than that.
bool diff(Session &session, const DiffOptions &options);

void showRace(Session &session, const RaceRequest &request);

struct ReportOptions {
  std::string output;
  size_t limit = 30;
};
void report(Session &session, const ReportOptions &options);

} // namespace heatlens
