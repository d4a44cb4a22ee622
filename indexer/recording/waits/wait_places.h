#pragma once

#include "indexer/recording/stacks/stacks.h"
#include "indexer/recording/waits/wait_log.h"

#include <set>

namespace heatlens {

/// What the names on a log's stacks tell, once its addresses have their frames.
class WaitPlaces {
public:
  WaitPlaces(const WaitLog &log, const StackSet &set);

  WaitKind kindOf(const SeenWait &wait);
  bool isIdle(const ThreadLog &thread, const SeenWait &wait);
  const std::string &entryOf(const ThreadLog &thread) const { return entries_.at(&thread); }
  /// The few addresses that tell which line of the user's a stack is on.
  std::vector<uint32_t> ownPartOf(uint32_t stack) const;

private:
  struct Place {
    /// Stacks with the same lines have the same.
    size_t hash = 0;
    size_t ownFrames = 0;
    llvm::StringRef entry;
    /// As for kindOfWait().
    std::vector<llvm::StringRef> innerNames;
  };

  bool isOwn(const StackAddress &address, const SourceFrame &frame) const;
  const Place &placeOf(uint32_t stack);
  std::string findEntry(const ThreadLog &thread);
  void noteHabits(const ThreadLog &thread);
  bool isAlone(const ThreadLog &thread, WaitKind kind);

  const WaitLog &log_;
  const StackSet &set_;
  std::vector<bool> areFilesOwn_;
  std::vector<bool> areModulesOwn_;
  std::map<uint32_t, Place> places_;
  std::map<std::pair<uint32_t, WaitKind>, WaitKind> kinds_;
  std::map<const ThreadLog *, std::string> entries_;
  // The lives of threads without their joins, by process, and by process and entry function.
  std::map<uint32_t, uint64_t> processTimes_;
  std::map<std::pair<uint32_t, std::string>, uint64_t> groupTimes_;
  std::set<uint32_t> servers_;
  std::set<uint32_t> clients_;
  // These go by the hashes of places.
  std::set<size_t> lastPlaces_;
  std::set<size_t> holdingPlaces_;
  std::map<std::pair<const ThreadLog *, size_t>, uint64_t> longest_;
};

} // namespace heatlens
