#pragma once

#include "cli/session.h"
#include "present/annotated_file.h"
#include "queries/diff.h"
#include "queries/measure.h"
#include "queries/race.h"
#include "queries/reaggregation.h"
#include "queries/record.h"
#include "queries/trying/try.h"
#include "queries/tuning.h"

/// The subcommands. Each asks one question and prints its answer, or throws Error for bad input.
/// docs/cli.md describes them.
namespace heatlens {

struct AnnotateOptions : ListingOptions {
  std::string file;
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
};
void top(Session &session, const TopOptions &options);

struct FunctionOptions {
  std::string name;
  std::optional<size_t> limit;
};
void showFunction(Session &session, const FunctionOptions &options);

struct ListOptions {
  size_t limit = 10;
};
void showWaits(Session &session, const ListOptions &options);
void showFindings(Session &session, const ListOptions &options);
/// With no limit, it lists 20, or all in JSON.
void showLoops(Session &session, const std::optional<size_t> &limit);

/// With no limit, it lists 10, or all in JSON.
void showAllocations(Session &session, const std::optional<size_t> &limit);

struct FieldsOptions {
  std::string type;
  size_t limit = 5;
};
void showFields(Session &session, const FieldsOptions &options);

/// Returns false if it found an error.
bool doctor(Session &session);

struct OutputOptions {
  std::string path;
  std::optional<OutputFormat> format;
  /// Which of its formats is found out later.
  bool isForGcc = false;
  bool overwrite = false;
};
void buildIndex(Session &session, const OutputOptions &output);
void convert(Session &session, const OutputOptions &output);

struct ReaggregateOptions {
  ReaggregationRequest request;
  bool dryRun = false;
};
void reaggregateProfile(Session &session, const ReaggregateOptions &options,
                        const OutputOptions &output);

struct PortsOptions : CodeName {
  std::string compareWith;
  bool labelsSpills = false;
  bool showsAll = false;
};
void showPorts(Session &session, const PortsOptions &options);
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
void compile(Session &session, const CcOptions &options);

struct RecordOptions : RecordRequest {
  std::string endingFile;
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

/// Returns false unless the gate passes.
bool diff(Session &session, const Gate &gate);

void showRace(Session &session, const RaceRequest &request);

struct TryOptions : TryRequest {
  std::vector<std::string> patchFiles;
};
void showTry(Session &session, const TryOptions &options);

struct ReportOptions {
  std::string output;
  size_t limit = 30;
};
void report(Session &session, const ReportOptions &options);

} // namespace heatlens
