// Samples with perf_event. The kernel takes each sample, and the program is never stopped.
//
// Each CPU has three buffers. One is for samples, which are large, and is emptied every few
// milliseconds. Another is for mappings, forks and names. It wakes heatlens at once, so that a
// file is opened before it can be deleted, and no flood of samples can push one of its records out.
// The last has the context switches, and the WaitWatcher empties it.
//
// The scheduler gives each thread an equal share of a core. Beside hundreds of busy threads, one
// share is too little to keep up. So a few more threads stand by, and step in when the first is
// late. Some of them only empty the buffers, so that they never use up their share.
#pragma once

#include "indexer/recording/perf/header.h"
#include "runner/run/subject.h"
#include "runner/sampling/event_choice.h"
#include "runner/sampling/ring.h"
#include "runner/sampling/transcriber.h"

namespace heatlens {

class EventSampler : public Observer, public WatchHost {
public:
  EventSampler(const EventChoice &choice, bool isAttached, Transcriber &transcriber);
  ~EventSampler() override;

  void begin(pid_t process) override;
  void end() override;

  bool hasSwitches() const override { return true; }
  std::vector<ThreadEvent> takeEvents(uint64_t time) override;
  void add(Watched watched) override;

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
  /// These return false if there is not enough locked memory.
  bool watchAll(pid_t thread);
  bool watch(Channel &channel, pid_t thread);
  void attach(pid_t process);
  void describe(ThreadId id);

  /// For how long the samples may wait.
  std::chrono::nanoseconds patience() const;
  void follow();
  void standBy(unsigned place);
  /// Empties the rings, which is quick, and then transcribes unless another thread is at that.
  void drain();
  void saveRecords();
  /// These take what happened up to that time, in its order.
  void transcribeRecords(uint64_t limit);
  void transcribeWatched(uint64_t limit);
  void take(const perf::Record &record);
  Sampled sampleIn(const perf::Record &record) const;
  void takeMapping(const perf::Record &record, const Origin &origin);
  void takeLoss(const perf::Record &record, bool isOfSamples);
  void stop();
  void closeEvents();

  const bool isAttached_;
  const bool isClock_;
  Transcriber &transcriber_;
  Channel samples_;
  Channel changes_;
  Channel switches_;
  perf::Event layout_;
  /// The threads that have events, by process.
  std::map<pid_t, std::set<pid_t>> threads_;
  uint64_t counted_ = 0;
  Pipe stopping_;
  std::mutex watching_;
  std::deque<Watched> watched_;
  /// For the transcriber, `threads_`, and reading the rings of samples and changes.
  std::mutex transcribing_;
  std::atomic<uint64_t> lastDrain_ = 0;
  std::vector<std::future<void>> followers_;
};

} // namespace heatlens
