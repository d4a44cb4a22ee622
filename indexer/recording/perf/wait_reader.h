#pragma once

#include "indexer/recording/perf/processes.h"
#include "indexer/recording/perf/sample.h"
#include "indexer/recording/waits/journal.h"
#include "indexer/recording/waits/wait_log.h"

namespace heatlens::perf {

/// Logs the waits of a recording. heatlens's own has a journal of them. One of perf's has them if
/// it was made with --switch-events, and their stacks if it also sampled sched:sched_switch.
class WaitReader {
public:
  WaitReader(const Header &header, Processes &processes, StackSet &set, WaitLog &log)
      : header_(header), processes_(processes), set_(set), log_(log) {}

  void add(const Record &record);
  bool wantsSamplesOf(uint32_t event) const;
  void addSample(uint32_t event, const Sample &sample, uint64_t weight,
                 const std::vector<uint32_t> &stack);
  /// `whole` is for a recording that does not note its runs.
  void finish(TimeSpan whole);

private:
  struct SwitchedThread {
    size_t index = 0;
    ThreadClock clock;
    /// Of its latest sched_switch, or none.
    uint32_t stack = none;
  };

  bool hasSwitches() const;
  bool isSwitchEvent(uint32_t event) const;
  uint32_t intern(const std::vector<uint32_t> &stack);
  void addJournal(const Journal &part);
  void addWait(const Journal::Wait &wait);
  void addSwitch(const Record &record);
  void endThread(uint32_t id, uint64_t time, bool isLeft);

  const Header &header_;
  Processes &processes_;
  StackSet &set_;
  WaitLog &log_;
  boost::unordered_flat_map<std::vector<uint32_t>, uint32_t> stackIds_;
  /// These two go by the thread's id.
  std::map<uint32_t, std::vector<LoggedSample>> samples_;
  std::map<uint32_t, SwitchedThread> switched_;
  // The journal's lists, with the set's modules and the log's stacks in place of its own.
  std::vector<uint32_t> files_;
  std::vector<uint32_t> stacks_;
  std::vector<Journal::Sighting> sightings_;
  /// By thread.
  std::map<uint32_t, uint32_t> lastSightings_;
};

} // namespace heatlens::perf
