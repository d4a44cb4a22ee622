#pragma once

#include "indexer/recording/perf/processes.h"
#include "runner/sampling/mapped_files.h"
#include "runner/sampling/recording_writer.h"

namespace heatlens {

/// Completes the journal of waits with their stacks, and writes it in parts.
class JournalWriter {
public:
  JournalWriter(const MappedFiles &files, RecordingWriter &writer)
      : files_(files), writer_(writer) {}

  /// `frames` are the thread's, the innermost first.
  void add(const Parked &parked, llvm::ArrayRef<uint64_t> frames, const perf::AddressSpace &space);
  void add(const Journal &part);
  void flush();

private:
  Journal::Address addressOf(uint64_t address, const perf::AddressSpace &space);

  const MappedFiles &files_;
  RecordingWriter &writer_;
  Journal pending_;
  /// By their indexes in `files_`.
  std::map<uint32_t, uint32_t> fileIds_;
  std::map<std::vector<std::pair<uint32_t, uint64_t>>, uint32_t> stackIds_;
  uint32_t stackCount_ = 0;
};

} // namespace heatlens
