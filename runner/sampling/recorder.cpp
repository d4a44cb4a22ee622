#include "runner/sampling/recorder.h"

#include "runner/run/inheritance.h"
#include "runner/run/interruptions.h"
#include "runner/sampling/event_sampler.h"
#include "runner/sampling/stop_sampler.h"

namespace heatlens {
namespace {

std::vector<std::string> commandLineOf(const Subject &subject) {
  if (subject.isAttached())
    return {"heatlens", "record", "--pid", std::to_string(subject.process)};
  std::vector<std::string> words = {"heatlens", "record", "--"};
  llvm::append_range(words, subject.command);
  return words;
}

RecordedEnding endingOf(const Observed &observed) {
  return {uint32_t(observed.ending.status),
          observed.ending.signal != 0 || !observed.obstacle.empty() || Interruptions::haveCome(),
          uint32_t(observed.ending.isCrash() ? observed.ending.signal : 0)};
}

} // namespace

Recorder::Recorder(Subject subject, SamplingOptions options, MappedFiles &files,
                   const Progress &progress)
    : subject_(std::move(subject)), options_(std::move(options)), files_(files),
      clock_(chooseStopClock(subject_, eventRefusal_, options_.mayInterrupt)) {
  if (eventRefusal_.empty())
    event_ = chooseEvent(options_, progress);
  else if (options_.isOfCpuTime() && !options_.takesBranches)
    event_ = {"cpu-clock", StopSampler::event()};
  else
    fail("{0}: without perf_event, only CPU time can be sampled. {1}", options_.event,
         eventRefusal_);
}

Sampler Recorder::sampler() const { return samplerOf(clock_); }

Observed Recorder::observeWithWaits(const Circumstances &circumstances, Observer &sampler,
                                    WatchHost &host) const {
  if (options_.takesBranches)
    return observe(subject_, circumstances, sampler);
  WaitWatcher watcher(sampler, host, subject_.isAttached());
  return observe(subject_, circumstances, watcher);
}

Recorder::Result Recorder::record(int file, const Circumstances &circumstances) {
  inheritance::allowManyOpenFiles();
  if (!subject_.isAttached() && event_.attribute.sample_regs_user)
    files_.expect(findProgram(subject_.command.front()));
  RecordingWriter writer(file, event_.attribute, event_.name);
  Transcriber transcriber(files_, writer);
  Result result;
  uint64_t cpuTime = 0;
  if (clock_ == StopClock::Event) {
    if (!event_.attribute.exclude_kernel)
      writer.addKernel();
    EventSampler sampler(event_, subject_.isAttached(), transcriber);
    result.observed = observeWithWaits(circumstances, sampler, sampler);
    cpuTime = event_.isClock() ? sampler.counted() : 0;
  } else {
    StopSampler sampler(options_.frequency, files_, transcriber);
    Stops stops(clock_, subject_.isAttached(), sampler);
    result.observed = observeWithWaits(circumstances, stops, sampler);
    cpuTime = uint64_t(result.observed.cpuSeconds * 1e9);
  }
  transcriber.finish();
  result.kept = files_.finish();

  const Transcriber::Totals &totals = transcriber.totals();
  perf::RecorderNotes notes = {.sampler = sampler(),
                               .notSampled = cpuTime - std::min(cpuTime, totals.weight),
                               .cutStacks = totals.cutStacks,
                               .copies = result.kept.copies,
                               .ending = endingOf(result.observed),
                               .load = subject_.load};
  for (const auto &[start, end] : result.observed.runs)
    notes.runs.push_back({nanosecondsOf(start), nanosecondsOf(end)});
  writer.finish(commandLineOf(subject_), notes);
  result.samples = totals.samples;
  result.waits = totals.waits;
  result.writeFailure = writer.failure();
  return result;
}

} // namespace heatlens
