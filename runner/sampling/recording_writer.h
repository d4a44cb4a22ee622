#pragma once

#include "indexer/recording/perf/recorder_notes.h"
#include "indexer/support/bytes.h"
#include "runner/sampling/happenings.h"

#include <linux/perf_event.h>

namespace heatlens {

/// Writes a perf.data as perf would. Each sample has its callers as a chain of addresses.
class RecordingWriter {
public:
  /// The fields of a sample that all recordings have.
  static constexpr uint64_t basicFields = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                                          PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN;

  /// `file` is open and empty. Samples have branches and registers if `event` does.
  RecordingWriter(int file, const perf_event_attr &event, std::string eventName);

  /// Lets the kernel's functions be named later.
  void addKernel();
  bool hasKernel() const { return hasKernel_; }
  void add(const Mapped &mapped, const std::string &path, const std::string &buildId);
  void add(const Named &named);
  void add(const Born &born);
  void add(const Exited &exited);
  void add(const Sampled &sample);
  void add(const Verbatim &record);
  /// Takes a tagged Journal.
  void addJournal(llvm::StringRef part);
  /// Says that nothing earlier is still to come.
  void endRound();

  void finish(llvm::ArrayRef<std::string> commandLine, const perf::RecorderNotes &notes);

  /// Why the file is incomplete, as when the disk is full, or "". Nothing is written after that.
  const std::string &failure() const { return failure_; }

private:
  using Features = std::map<perf::Feature, std::string>;

  void addTask(perf::RecordType type, const Origin &origin, ThreadId parent);
  void beginRecord();
  void endRecord(perf::RecordType type, uint16_t flags);
  void addOrigin(const Origin &origin);
  void addWords(llvm::ArrayRef<uint64_t> words);
  std::string header(uint64_t dataBytes, const Features &features) const;
  void flush();
  void writeAt(uint64_t offset, llvm::StringRef bytes);

  const int file_;
  perf_event_attr event_;
  const std::string eventName_;
  ByteWriter buffer_;
  size_t recordStart_ = 0;
  uint64_t written_ = 0;
  bool hasKernel_ = false;
  /// By path.
  std::map<std::string, std::string> buildIds_;
  std::string failure_;
};

} // namespace heatlens
