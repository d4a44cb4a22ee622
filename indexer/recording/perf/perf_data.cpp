#include "indexer/recording/perf/perf_data.h"

#include "indexer/recording/perf/kernel_symbols.h"
#include "indexer/recording/perf/losses.h"
#include "indexer/recording/perf/ordered_records.h"
#include "indexer/recording/perf/stack_walker.h"
#include "indexer/recording/stacks/sample_choice.h"

#include "indexer/binary/x86_registers.h"
#include "indexer/recording/perf/runs.h"
#include "indexer/recording/perf/wait_reader.h"
#include "indexer/support/units.h"
#include <future>

namespace heatlens::perf {
namespace {

class Reader {
public:
  Reader(const InputFile &file, const RecordingOptions &options, BuildFinder &builds, StackSet &set,
         WaitLog &log, llvm::function_ref<void()> onSamples)
      : header(file), options_(options), set_(set), log_(log), onSamples_(onSamples),
        choice_(options, set), processes_(header, set),
        walker_(header, processes_, set,
                [&builds](uint32_t module) { return builds.unwindTable(module); }) {
    if (header.notes)
      set.recording.copies = header.notes->copies;
    if (header.notes && !header.notes->runs.empty())
      whole_.begin = header.notes->runs.front().start;
  }

  /// Returns false if the records end in the middle of one.
  bool readAll(const InputFile &file, const Progress &progress) {
    if (!header.listsMappingsLast())
      return forEachRecord(file, header, progress, [&](const Record &record) { add(record); });
    // What perf made up itself has no time.
    bool isWhole = true;
    for (const bool takesMadeUp : {true, false})
      isWhole = forEachRecord(file, header, progress, [&](const Record &record) {
        if ((header.timeOf(record) == 0 && record.type != RecordType::Sample) == takesMadeUp)
          add(record);
      });
    return isWhole;
  }

  void add(const Record &record) {
    if (record.type == RecordType::Sample)
      return addSample(record);
    if (record.type == RecordType::DeferredCallChain)
      return addDeferredChain(Fields(record.body));
    waits_.add(record);
    if (record.type == RecordType::Switch || record.type == RecordType::SwitchOnCpu ||
        record.type == RecordType::Exit)
      noteTime(header.timeOf(record));
    processes_.add(record);
    runs_.add(record);
    losses_.add(record);
  }

  void finish(bool isWhole) {
    for (const auto &[cookie, waiting] : deferred_)
      for (const auto &[stack, weight] : waiting.stacks)
        addStack(stack, waiting.run, weight);
    set_.recording.runs = options_.hasRange() ? 1 : runs_.count();
    set_.recording.command = runs_.command();
    set_.recording.isWindow = runs_.isWindow() || options_.hasRange();
    if (!options_.choosesPart())
      set_.recording.wallNanoseconds = runs_.wallNanoseconds();
    finishWaits();
    // A pipe may have its build ids last.
    for (RecordedModule &module : set_.recording.modules)
      if (const auto listed = header.buildIds.find(module.path);
          module.buildId.empty() && listed != header.buildIds.end())
        module.buildId = listed->second;
    if (kernelSymbols_.valid())
      kernelSymbols_.get().name(set_);
    if (header.notes)
      adopt(*header.notes);
    losses_.report(set_.recording.problems);
    if (!isWhole || header.isUnfinished)
      set_.recording.problems.push_back(Problem::warning(Problem::Code::RecordingCutShort));
  }

  void requireSamples(const std::string &name) {
    const auto isTrace = [](const Event &event) {
      return llvm::any_of(std::array{"intel_pt", "intel_bts", "cs_etm", "arm_spe"},
                          [&](const char *unit) { return event.name.starts_with(unit); });
    };
    if (const auto trace = llvm::find_if(header.events, isTrace);
        set_.samples == 0 && trace != header.events.end())
      fail("{0}: this is a hardware trace ({1}) with no samples; make some with 'perf inject "
           "--itrace=i100usl --strip'",
           name, trace->name);
    if (set_.samples == 0 && header.isUnfinished)
      fail("{0}: the recording is cut short before its first sample", name);
    const bool hasChosenLife = llvm::any_of(log_.threads, [&](const ThreadLog &thread) {
      return thread.isChosen && thread.life().within(log_.chosen).length() > 0;
    });
    if (set_.samples == 0 && !hasChosenLife && options_.hasRange())
      fail("{0}: there is no sample in the chosen range of time. The recording lasts {1:F3} s",
           name, double(whole_.length()) / 1e9);
    addEvents();
    choice_.finish(name, /*mayBeEmpty=*/hasChosenLife);
  }

  Header header;

private:
  /// Samples in the kernel whose user frames come in a later record.
  struct Waiting {
    uint32_t process = 0;
    uint32_t run = 0;
    std::vector<std::pair<std::vector<uint32_t>, uint64_t>> stacks;
  };

  void adopt(const RecorderNotes &notes) {
    set_.recording.sampler = notes.sampler;
    set_.recording.ending = notes.ending;
    if (!options_.choosesPart())
      set_.recording.notSampled = notes.notSampled;
    if (const double share = double(notes.cutStacks) / double(losses_.samples()); share > 0.01)
      set_.recording.problems.push_back(
          Problem::warning(Problem::Code::StacksCut, std::min(1.0, share)));
  }

  void noteTime(uint64_t time) {
    whole_ = {whole_.begin ? whole_.begin : time, std::max(whole_.end, time)};
  }

  TimeSpan chosenRange() const {
    const auto at = [&](double seconds) { return whole_.begin + uint64_t(seconds * 1e9); };
    return {options_.from > 0 ? at(options_.from) : 0,
            options_.to > 0 ? at(options_.to) : UINT64_MAX};
  }

  SampleChoice::Thread describe(uint32_t process, uint32_t thread) {
    return {std::to_string(int32_t(process)), std::to_string(int32_t(thread)),
            processes_.thread(process).name, processes_.thread(thread).name};
  }

  void finishWaits() {
    if (log_.threads.empty())
      return;
    waits_.finish(whole_);
    whole_ = log_.whole();
    log_.chosen = whole_.within(chosenRange());
    for (ThreadLog &thread : log_.threads)
      thread.isChosen = choice_.isWanted(describe(thread.process, thread.id));
    if (llvm::any_of(log_.threads, std::mem_fn(&ThreadLog::isHidden)))
      set_.recording.problems.push_back(Problem::warning(Problem::Code::WaitsHidden));
  }

  void addEvents() {
    while (choice_.eventCount() < header.events.size()) {
      const Event &event = header.events[choice_.eventCount()];
      choice_.addEvent(event.name, event.has(Period) || event.fixedPeriod || event.has(Counters));
    }
  }

  void addSample(const Record &record) {
    addEvents();
    const uint32_t own = header.eventOf(record);
    const Sample sample(header.events[own], record);
    noteTime(sample.time);
    const uint64_t last =
        std::exchange(processes_.thread(sample.thread).lastSampleTime, sample.time);
    losses_.addSample(last && last < sample.time ? sample.time - last : 0);
    if (sample.counters.empty())
      count(own, header.events[own], sample, std::max<uint64_t>(1, sample.period));
    for (const auto [id, value] : sample.counters)
      if (const uint64_t before = std::exchange(counters_[id], value); value > before)
        count(header.eventWithId(id), header.events[own], sample, value - before);
  }

  void count(uint32_t event, const Event &layout, const Sample &sample, uint64_t weight) {
    const auto thread = [&] { return describe(sample.process, sample.thread); };
    const uint32_t run = runs_.runOf(sample.process, sample.time);
    const bool isTaken = run != none &&
                         (!options_.hasRange() || chosenRange().contains(sample.time)) &&
                         choice_.takes(event, thread);
    // The holder of a lock may be a thread that is not chosen.
    const bool isLogged = waits_.wantsSamplesOf(event);
    if (isTaken || isLogged)
      walker_.walk(layout, sample);
    if (isLogged)
      waits_.addSample(event, sample, weight, walker_.stack);
    if ((isTaken || isLogged) && sample.mode == Mode::Kernel && !kernelSymbols_.valid() &&
        processes_.kernelAnchor.second)
      startKernelSymbols();
    if (!isTaken)
      return;
    runs_.noteTime(sample.time);
    set_.addToThread(std::to_string(int32_t(sample.thread)), processes_.thread(sample.thread).name,
                     weight);
    if (set_.samples == 1)
      deferred_.clear();
    set_.isUnwound = layout.has(UserStack) || (header.notes && layout.has(UserRegisters));
    if (walker_.cookie) {
      Waiting &waiting = deferred_[*walker_.cookie];
      waiting.process = sample.process;
      waiting.run = run;
      waiting.stacks.emplace_back(walker_.stack, weight);
    } else {
      addStack(walker_.stack, run, weight);
    }
    hasThreads_ |= sample.thread != sample.process;
    if (hasThreads_ && header.architecture == "x86_64" && sample.mode == Mode::User)
      keepRegisters(layout, sample);
    if (layout.hasAllBranches() && options_.event.empty() && !sample.branches.empty())
      ++set_.branchStacks[walker_.branchStack(layout, sample)];
    if (onSamples_ && set_.samples >= 1024 && llvm::isPowerOf2_64(set_.samples))
      onSamples_();
  }

  void keepRegisters(const Event &layout, const Sample &sample) {
    const auto has = [&](int bit) { return layout.userRegisters >> bit & 1; };
    if (sample.registers.size() != size_t(std::popcount(layout.userRegisters)) ||
        !llvm::all_of(x86::perfRegisterBits, has))
      return;
    RegisterSample *kept = set_.registers[walker_.stack.front()].roomForNext();
    if (!kept)
      return;
    *kept = {0, sample.process, sample.thread, sample.time};
    for (const int bit : x86::perfRegisterBits)
      kept->values.push_back(sample.registers[std::popcount(
          layout.userRegisters & llvm::maskTrailingOnes<uint64_t>(bit))]);
  }

  void addStack(const std::vector<uint32_t> &stack, uint32_t run, uint64_t weight) {
    addCount(set_.stacks[stack], weight);
    if (!runs_.isRepeated() || options_.hasRange())
      return;
    std::vector<uint32_t> key = stack;
    key.push_back(std::min(run, runs_.count() - 1));
    addCount(set_.stacksByRun[key], weight);
  }

  void addDeferredChain(Fields fields) {
    const auto waiting = deferred_.extract(fields.word());
    if (waiting.empty())
      return;
    const llvm::ArrayRef<Word> chain = fields.words(fields.word());
    for (const auto &[stack, weight] : waiting.mapped().stacks) {
      walker_.resume(stack, waiting.mapped().process, chain);
      addStack(walker_.stack, waiting.mapped().run, weight);
    }
  }

  /// The kernel takes a while to list them.
  void startKernelSymbols() {
    std::string &id = set_.recording.modules[set_.moduleAt(StackSet::kernel)].buildId;
    if (const auto listed = header.buildIds.find("[kernel.kallsyms]");
        listed != header.buildIds.end())
      id = listed->second;
    kernelSymbols_ = std::async(
        std::launch::async,
        [kernel = KernelSymbols::Kernel{id, header.kernelRelease, processes_.kernelAnchor},
         given = options_.binary] { return KernelSymbols(kernel, given); });
  }

  const RecordingOptions &options_;
  StackSet &set_;
  WaitLog &log_;
  llvm::function_ref<void()> onSamples_;
  SampleChoice choice_;
  Processes processes_;
  StackWalker walker_;
  Losses losses_;
  Runs runs_{header};
  WaitReader waits_{header, processes_, set_, log_};
  TimeSpan whole_;
  std::map<uint64_t, uint64_t> counters_;
  std::map<uint64_t, Waiting> deferred_;
  bool hasThreads_ = false;
  std::future<KernelSymbols> kernelSymbols_;
};

} // namespace

void readPerfData(const InputFile &file, const RecordingOptions &options, BuildFinder &builds,
                  StackSet &set, WaitLog &waits, const Progress &progress,
                  llvm::function_ref<void()> onSamples) {
  std::unique_ptr<Reader> reader;
  try {
    reader = std::make_unique<Reader>(file, options, builds, set, waits, onSamples);
    reader->finish(reader->readAll(file, progress));
  } catch (const Error &error) {
    file.failIfChanged();
    fail("{0}: cannot decode this perf recording: {1}", file.name(), error.what());
  }
  reader->requireSamples(file.name());
}

} // namespace heatlens::perf
