#pragma once

#include "indexer/open/traced_profile.h"
#include "queries/findings.h"
#include "queries/hottest.h"
#include "queries/inquiry.h"
#include "runner/run/subject.h"
#include "runner/sampling/event_choice.h"

/// Run my program, and profile it.
namespace heatlens {

struct RecordRequest {
  std::string output;
  Subject subject;
  SamplingOptions sampling;
  bool counts = false;
  bool countsAllocations = false;
  /// If not, `counts` only traces and simulates.
  bool countsExactly = true;
  /// None for the fastest that can count.
  Engine engine = Engine::None;
  /// The program's standard output goes to standard error, since heatlens needs it for itself.
  bool reservesOutput = false;
  /// For a recording that is one of many runs: their input. The program's output is then dropped.
  Input *sharedInput = nullptr;
  /// Called once the program has run, whatever fails after that. The flag says that it has written
  /// to heatlens's standard output, or may yet.
  std::function<void(const Ending &, bool hasUsedOutput)> onEnd = [](const Ending &, bool) {};
};

struct RecordAnswer {
  /// Of the new recording.
  Snapshot snapshot;
  std::string path;
  /// Where the last recording went, or empty.
  std::string previous;
  Ending ending;
};
RecordAnswer recordSamples(Inquiry &inquiry, RecordRequest request);

/// The first look at a new recording.
struct Highlights {
  std::vector<HotFunction> functions;
  /// These two are empty if no binary has debug information.
  std::optional<std::vector<FollowedHotLine>> lines;
  std::optional<FindingsAnswer> findings;
};
Highlights askHighlights(const Snapshot &snapshot, const Progress &progress);

struct BranchesAnswer {
  /// Its index is null if a program that failed left nothing to count.
  TracedProfile traced;
  std::string path;
  uint64_t samples = 0;
  double seconds = 0;
  bool isFromHardware = false;
  Sampler sampler = Sampler::Unknown;
  Ending ending;
};
BranchesAnswer recordBranches(Inquiry &inquiry, RecordRequest request);

} // namespace heatlens
