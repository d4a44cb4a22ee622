#pragma once

#include "indexer/recording/perf/format.h"
#include "indexer/recording/perf/recorder_notes.h"
#include "indexer/support/files.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include <map>

namespace heatlens::perf {

/// The part of a perf_event_attr that says how to read samples. Later fields are skipped.
struct Event {
  std::string name;
  /// 0 if the kernel chose each period.
  uint64_t fixedPeriod = 0;
  uint64_t sampleFields = 0;
  uint64_t counterFormat = 0;
  uint64_t branchKinds = 0;
  uint64_t userRegisters = 0;
  bool stampsAllRecords = false;
  bool listsSwitches = false;
  /// All of it, as it is stored.
  std::string attribute;

  bool has(SampleField field) const { return sampleFields & field; }
  /// With --call-graph lbr, the branch records are the calls that have not returned.
  bool hasBranchCallStack() const { return branchKinds >> 11 & 1; }
  /// Only between two of all taken branches did the code run straight on.
  bool hasAllBranches() const {
    return has(BranchStack) && !hasBranchCallStack() && (branchKinds >> 3 & 1);
  }
};

/// What a recording says about itself. A file has it up front and at its end. A pipe has it as
/// records, which add() takes.
class Header {
public:
  explicit Header(const InputFile &file);

  void add(const Record &record);

  /// An index in `events`.
  uint32_t eventOf(const Record &record) const;
  uint32_t eventWithId(uint64_t id) const;
  /// 0 if the record has no time.
  uint64_t timeOf(const Record &record) const;
  /// The process and the thread of a record that is no sample. 0 if it does not say.
  std::pair<uint32_t, uint32_t> threadOf(const Record &record) const;
  /// A flight recorder only lists what was mapped when it ends.
  bool listsMappingsLast() const {
    return !notes && (llvm::is_contained(commandLine, "--overwrite") ||
                      llvm::is_contained(commandLine, "--tail-synthesize"));
  }

  std::vector<Event> events;
  /// By path.
  std::map<std::string, std::string, std::less<>> buildIds;
  std::string architecture = "x86_64";
  std::string kernelRelease;
  /// Of perf itself.
  std::vector<std::string> commandLine;
  /// Only if heatlens recorded it.
  std::optional<RecorderNotes> notes;
  /// More records are in data.0, data.1 and so on, beside the file.
  bool isFolder = false;
  uint64_t dataBegin = 0;
  uint64_t dataEnd = 0;
  /// perf was killed, or the file was cut.
  bool isUnfinished = false;

private:
  void addEvent(llvm::StringRef attribute, llvm::StringRef ids);
  void addBuildId(const Record &record);
  void addFeature(Feature feature, Fields fields);
  void readFeatures(const InputFile &file, llvm::ArrayRef<Word> present);

  boost::unordered_flat_map<uint64_t, uint32_t> eventsById_;
};

/// In hexadecimal. `bytes` are 20 for the id and one for its length, which old versions lack.
std::string buildIdIn(llvm::StringRef bytes, std::optional<uint8_t> length);

} // namespace heatlens::perf
