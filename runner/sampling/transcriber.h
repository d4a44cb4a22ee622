#pragma once

#include "runner/sampling/journal_writer.h"
#include "runner/sampling/recording_writer.h"
#include "runner/sampling/stack_reader.h"
#include "runner/sampling/symbol_warmer.h"

#include <unordered_map>

namespace heatlens {

/// Takes what a sampler sees, in the order of time. It unwinds each sample and writes it at once,
/// so no copy of a stack reaches the disk, and memory does not grow with the run.
class Transcriber {
public:
  Transcriber(MappedFiles &files, RecordingWriter &writer)
      : files_(files), writer_(writer), stacks_(files) {}

  void add(Happening happening);
  void addWatched(Watched watched);
  /// Holds the file at once, whatever is still waiting.
  void addMapping(const Origin &origin, const MappingSeen &mapping);

  /// A sample waits while its binary's table for unwinding is read, and all later ones with it.
  /// This goes on with them as far as it can.
  void catchUp();
  void finish();
  bool isWaiting() const { return !waiting_.empty(); }

  /// Whether a recent sample needed the running program's stack, which goes stale quickly.
  bool isUrgent() const { return urgentSamples_ > 0; }

  struct Totals {
    uint64_t samples = 0;
    /// The sum of their periods.
    uint64_t weight = 0;
    uint64_t cutStacks = 0;
    uint64_t waits = 0;
  };
  const Totals &totals() const { return totals_; }

private:
  void writeWaiting(bool waitsForTables);
  /// These return false if it has to wait.
  bool write(Happening &happening, bool waitsForTables);
  bool write(Sampled &sample, bool waitsForTables);
  bool write(const Parked &parked, bool waitsForTables);
  void noteUsedFiles(const Sampled &sample, const perf::AddressSpace &space);

  MappedFiles &files_;
  RecordingWriter &writer_;
  StackReader stacks_;
  JournalWriter journal_{files_, writer_};
  SymbolWarmer warmer_;
  std::deque<Happening> waiting_;
  /// By process. A mapping's module is its index in `files_`.
  std::unordered_map<pid_t, perf::AddressSpace> spaces_;
  std::atomic<unsigned> urgentSamples_ = 0;
  Totals totals_;
};

} // namespace heatlens
