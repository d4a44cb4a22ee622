#include "indexer/recording/waits/wall_stacks.h"

#include "indexer/recording/waits/accounts.h"

namespace heatlens {
namespace {

class WallStacks {
public:
  WallStacks(const WaitLog &log, WaitPlaces &places, StackSet &set)
      : log_(log), places_(places), set_(set) {}

  void run() {
    set_.samples = 0;
    set_.stacks.clear();
    set_.stacksByRun.clear();
    set_.threads.clear();
    for (const auto &[run, span] : llvm::enumerate(log_.runs)) {
      for (const ThreadLog &thread : log_.threads)
        if (thread.isChosen)
          addThread(thread, span.within(log_.chosen));
      writeRun(run);
    }
    for (RecordedModule &module : set_.recording.modules)
      module.weight = 0;
    for (const auto &[stack, weight] : set_.stacks)
      set_.recording.modules[set_.addresses[stack.front()].module].weight += weight;
    set_.metric = Metric::wallTime();
    set_.recording.notSampled = 0;
  }

private:
  /// A frame that stands for a state.
  uint32_t frameCalled(llvm::StringRef name) {
    set_.addresses.push_back({.module = set_.moduleAt(name), .frames = {{name.str()}}});
    return set_.addresses.size() - 1;
  }

  void addThread(const ThreadLog &thread, TimeSpan span) {
    const Account account = accountOf(thread, span);
    if (const uint64_t life = thread.life().within(span).length())
      set_.addToThread(std::to_string(thread.id), thread.name, life);
    addRunning(samplesIn(thread, span), account);

    double edges = 0;
    for (const Account::Share &share : account.shares)
      edges += double(share.wait->edges + 1);
    for (const auto &[wait, time] : account.shares) {
      const uint32_t state = places_.isIdle(thread, *wait) ? idle_ : none;
      weights_[{wait->stack, wait->stack == none ? unseen_ : state}] += time;
      weights_[{wait->stack, queued_}] += account.woken * double(wait->edges + 1) / edges;
    }
    weights_[{none, queued_}] += account.shares.empty() ? account.woken : 0;
    weights_[{none, unseen_}] += account.unseen;
    set_.samples += account.shares.size();
  }

  void addRunning(llvm::ArrayRef<LoggedSample> samples, const Account &account) {
    double sampled = 0;
    for (const LoggedSample &sample : samples)
      sampled += double(sample.weight);
    const bool lacksKernel = set_.metric.leavesOutKernel && set_.metric.isTime();
    const double placed =
        lacksKernel || samples.empty() ? std::min(sampled, account.running) : account.running;
    for (const LoggedSample &sample : samples) {
      const double share = double(sample.weight) / sampled;
      weights_[{sample.stack, none}] += share * placed;
      weights_[{sample.stack, queued_}] += share * account.preempted;
    }
    weights_[{none, notSampled_}] += account.running - placed;
    weights_[{none, queued_}] += samples.empty() ? account.preempted : 0;
    set_.samples += samples.size();
  }

  void writeRun(uint32_t run) {
    for (const auto &[key, time] : std::exchange(weights_, {})) {
      const auto [logged, state] = key;
      if (time < 1)
        continue;
      std::vector<uint32_t> stack = logged == none ? std::vector<uint32_t>() : log_.stacks[logged];
      // Only a sampled address is moved back later.
      if (state != none && !stack.empty() && set_.addresses[stack.front()].previous != none)
        stack.front() = set_.addresses[stack.front()].previous;
      if (state != none)
        stack.insert(stack.begin(), state);
      set_.stacks[stack] += uint64_t(time);
      stack.push_back(run);
      if (set_.recording.runs > 1)
        set_.stacksByRun[stack] += uint64_t(time);
    }
  }

  const WaitLog &log_;
  WaitPlaces &places_;
  StackSet &set_;
  const uint32_t idle_ = frameCalled("(idle)");
  const uint32_t queued_ = frameCalled("(queued)");
  const uint32_t unseen_ = frameCalled("(waiting, not seen)");
  const uint32_t notSampled_ = frameCalled("(running, not sampled)");
  /// By the log's stack, and the state's frame under it. Either may be none.
  std::map<std::pair<uint32_t, uint32_t>, double> weights_;
};

} // namespace

void weighByWallTime(const WaitLog &log, WaitPlaces &places, StackSet &set) {
  WallStacks(log, places, set).run();
}

} // namespace heatlens
