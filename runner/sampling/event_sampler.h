// Samples with perf_event. The kernel takes each sample, and the program is never stopped.
//
// Each CPU has two buffers. One is for samples, which are large, and is emptied every few
// milliseconds. The other is for mappings, forks and names. It wakes heatlens at once, so that a
// file is opened before it can be deleted, and no flood of samples can push one of its records out.
#pragma once

#include "indexer/recording/perf/header.h"
#include "runner/run/subject.h"
#include "runner/sampling/event_choice.h"
#include "runner/sampling/ring.h"
#include "runner/sampling/transcriber.h"

namespace heatlens {

class EventSampler : public Observer {
public:
  EventSampler(const EventChoice &choice, bool isAttached, Transcriber &transcriber);
  ~EventSampler() override;

  void begin(pid_t process) override;
  void end() override;

  /// What the event counted in all runs, sampled or not. A clock counts the kernel's time too.
  uint64_t counted() const { return counted_; }

private:
  struct Channel {
    perf_event_attr attribute = {};
    size_t ringBytes = 0;
    /// One for each thread that was there at the start, and each CPU. Later threads inherit them.
    std::vector<Descriptor> events;
    /// By CPU.
    std::map<int, std::unique_ptr<Ring>> rings;
  };

  void watchFirst(pid_t thread);
  /// Returns false if there is not enough locked memory.
  bool watch(Channel &channel, pid_t thread);
  void attach(pid_t process);
  void describe(ThreadId id);

  void follow();
  void drain();
  void take(const perf::Record &record);
  void takeSample(const perf::Record &record, const Origin &origin);
  void takeMapping(const perf::Record &record, const Origin &origin);
  void takeLoss(const perf::Record &record, bool isOfSamples);
  void stop();
  void closeEvents();

  const bool isAttached_;
  const bool isClock_;
  Transcriber &transcriber_;
  Channel samples_;
  Channel changes_;
  perf::Event layout_;
  /// The threads that have events, by process.
  std::map<pid_t, std::set<pid_t>> threads_;
  uint64_t counted_ = 0;
  Pipe stopping_;
  std::future<void> follower_;
};

} // namespace heatlens
