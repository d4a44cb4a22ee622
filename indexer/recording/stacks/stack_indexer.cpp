#include "indexer/recording/stacks/stack_indexer.h"

#include "indexer/names/names.h"
#include "indexer/profile/limits.h"
#include "indexer/recording/stacks/recursion.h"

#include "indexer/recording/stacks/symbol_evidence.h"
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ProfileData/SampleProf.h>
#include <llvm/Support/Path.h>

namespace heatlens {
namespace {

/// A whole stack ends where a runtime library starts a program or a thread.
bool isStart(const StackAddress &address) {
  const llvm::StringRef name = stemOf(address.frames.back().function);
  return llvm::is_contained({"main", "_start", "start_thread", "execute_native_thread_routine",
                             "gomp_thread_start", "GOMP_parallel", "__kmp_invoke_microtask"},
                            name) ||
         name.contains("thread_start") || name.contains("lang_start");
}

class StackIndexer {
public:
  StackIndexer(StackSet &set, IndexBuilder &builder)
      : set_(set), recording_(set.recording), builder_(builder), table_(set, builder),
        ownWeights_(set.addresses.size()) {}

  void index() {
    isFolded_ = hasTooMuchRecursion();
    for (const auto &[stack, weight] : set_.stacks) {
      builder_.progress().stopIfCancelled();
      const NodeId node = contextOf(stack);
      samples_.push_back({node, frames_.back().offset, weight});
      addCount(ownWeights_[stack.front()], weight);
    }
    addRecords();
    addSpending();
    addThreads();
    addKeptStacks();
    addSymbols();
    if (recording_.counted.measuresCycles())
      recording_.evidence = evidenceOf(set_);
    explainStacks();
    recording_.sites = table_.takeSites();
  }

private:
  struct Context {
    FunctionId function = none;
    bool isInlined = false;
  };
  struct ContextSample {
    NodeId node;
    uint32_t offset;
    uint64_t weight;
  };

  void expand(llvm::ArrayRef<uint32_t> stack) {
    frames_.clear();
    for (const uint32_t address : llvm::reverse(stack))
      for (const StackFrame &frame : table_.at(address))
        // The frames of a kernel without names are all alike.
        if (frames_.empty() || frames_.back().key() != frame.key() ||
            table_.nameOf(frame.function) != StackSet::kernel)
          frames_.push_back(frame);
  }

  bool hasTooMuchRecursion() {
    RecursiveContexts contexts;
    std::vector<const void *> lastStackOf(set_.addresses.size());
    for (const auto &[stack, weight] : set_.stacks) {
      const auto isRepeated = [&](uint32_t address) {
        return std::exchange(lastStackOf[address], &stack) == &stack;
      };
      if (llvm::none_of(stack, isRepeated))
        continue;
      expand(stack);
      contexts.add(frames_);
      if (contexts.size() > limits::recursiveContexts)
        return true;
    }
    return false;
  }

  /// Leaves the stack's frames in frames_.
  NodeId contextOf(llvm::ArrayRef<uint32_t> stack) {
    expand(stack);
    if (isFolded_)
      folder_.fold(frames_);
    NodeId node = index_format::rootNode;
    Location callSite;
    for (const StackFrame &frame : llvm::ArrayRef(frames_).take_back(limits::contextDepth)) {
      node = builder_.calleeContext(node, callSite, frame.function);
      callSite = {frame.offset};
      contexts_.resize(std::max<size_t>(contexts_.size(), node + 1));
      contexts_[node].function = frame.function;
      contexts_[node].isInlined |= frame.isInlined;
    }
    return node;
  }

  void addRecords() {
    std::vector<ContextSample> samples = samples_;
    std::ranges::sort(samples, {}, &ContextSample::node);
    builder_.addChunks(1, [&](size_t, unsigned, RecordBatch &batch) {
      Record record;
      auto sample = samples.begin();
      for (const auto &[node, context] : llvm::enumerate(contexts_)) {
        Instance &instance = record.reset(context.function);
        instance.attributes = context.isInlined ? llvm::sampleprof::ContextWasInlined : 0;
        for (; sample != samples.end() && sample->node == node; ++sample) {
          instance.samples.push_back({{sample->offset}, sample->weight});
          addCount(instance.total, sample->weight);
        }
        // An inlined caller needs a record to say that it is inlined.
        if (context.isInlined || !instance.samples.empty())
          batch.addAt(node, record);
      }
    });
  }

  /// The contexts that this adds have no records, so the profile's counts stay as perf gave them.
  void addSpending() {
    const bool hasRuns = !set_.stacksByRun.empty();
    const auto isMoved = [](const StackAddress &address) { return address.previous != none; };
    if (!hasRuns && llvm::none_of(set_.addresses, isMoved))
      return;
    std::vector<Spending> all;
    std::vector<uint32_t> stack;
    // The samples are in the order of the stacks.
    auto unmoved = samples_.begin();
    for (const auto &[key, weight] : hasRuns ? set_.stacksByRun : set_.stacks) {
      const StackAddress &sampled = set_.addresses[key.front()];
      const ContextSample *known = hasRuns ? nullptr : &*unmoved++;
      if (known && !isMoved(sampled)) {
        all.push_back({known->node, known->offset, 0, weight});
        continue;
      }
      stack.assign(key.begin(), key.end() - hasRuns);
      stack.front() = isMoved(sampled) ? sampled.previous : key.front();
      const NodeId node = contextOf(stack);
      all.push_back({node, frames_.back().offset, hasRuns ? key.back() : 0, weight});
    }
    std::ranges::sort(all);
    std::vector<Spending> &spent = recording_.spent;
    for (const Spending &next : all) {
      const auto placeOf = [](const Spending &of) { return std::tie(of.node, of.offset, of.run); };
      if (spent.empty() || placeOf(spent.back()) != placeOf(next))
        spent.push_back(next);
      else
        addCount(spent.back().weight, next.weight);
    }
  }

  void addThreads() {
    for (const auto &[id, thread] : set_.threads)
      recording_.threads.push_back({id.str(), thread.name, thread.weight});
    std::ranges::sort(recording_.threads, {}, &RecordedThread::id);
  }

  void addKeptStacks() {
    for (const std::vector<uint32_t> &stack : set_.keptStacks) {
      expand(stack);
      RecordedStack &kept = recording_.waiting.stacks.emplace_back();
      for (const StackFrame &frame : frames_)
        kept.frames.push_back({frame.function, frame.offset});
    }
  }

  void addRegisters(uint32_t id, uint64_t weight, std::vector<RegisterSample> &registers) {
    // So at most 500 instructions have any.
    constexpr uint64_t partsOfTotal = 500;
    const StackAddress &address = set_.addresses[id];
    const auto samples = set_.registers.find(id);
    if (samples == set_.registers.end() || address.frames.front().file == none ||
        weight < totalWeight_ / partsOfTotal)
      return;
    for (RegisterSample sample : samples->second.kept) {
      sample.offset = address.symbolOffset;
      registers.push_back(std::move(sample));
    }
  }

  void addSymbols() {
    for (const uint64_t weight : ownWeights_)
      addCount(totalWeight_, weight);
    struct Sums {
      RecordedSymbol symbol;
      std::map<uint64_t, uint64_t> instructions;
      std::vector<RegisterSample> registers;
    };
    std::map<std::pair<FunctionId, uint32_t>, Sums> symbols;
    std::map<FunctionId, uint64_t> withInlined;
    for (const auto &[id, address, weight] : llvm::enumerate(set_.addresses, ownWeights_)) {
      if (weight == 0)
        continue;
      const llvm::ArrayRef<StackFrame> frames = table_.at(id);
      Sums &sums = symbols[{frames.front().function, address.module}];
      sums.symbol = {table_.nameOf(frames.front().function), address.module, address.symbolSize,
                     llvm::SaturatingAdd(sums.symbol.weight, weight)};
      if (address.symbolOffset < address.symbolSize)
        addCount(sums.instructions[address.symbolOffset], weight);
      addRegisters(id, weight, sums.registers);
      llvm::SmallDenseSet<FunctionId, 8> counted;
      for (const StackFrame &frame : frames)
        if (counted.insert(frame.function).second)
          addCount(withInlined[frame.function], weight);

      const std::string &path = recording_.modules[address.module].path;
      if (path == StackSet::kernel || path == StackSet::jit)
        addCount(path == StackSet::kernel ? recording_.kernel : recording_.jit, weight);
      else if (address.frames.front().file == none)
        addCount(recording_.noDebugInfo, weight);
    }

    for (auto &[key, sums] : symbols) {
      for (const auto &[offset, weight] : sums.instructions)
        sums.symbol.instructions.push_back({offset, weight});
      sums.symbol.registers = std::move(sums.registers);
      recording_.symbols.push_back(std::move(sums.symbol));
    }
    for (const auto &[function, weight] : withInlined)
      recording_.withInlined.push_back({table_.nameOf(function), weight});
  }

  void explainStacks() {
    if (isFolded_)
      recording_.problems.push_back(
          Problem::info(Problem::Code::RecursionFolded, limits::recursiveContexts));
    if (builder_.info.format == ProfileFormat::Perf && areMostStacksBroken())
      recording_.problems.push_back(Problem::warning(causeOfBrokenStacks()));
  }

  Problem::Code causeOfBrokenStacks() const {
    using enum Problem::Code;
    if (!set_.isUnwound)
      return StacksWithoutFrames;
    return recording_.sampler == Sampler::Unknown ? StacksTooDeep : StacksWithoutTables;
  }

  bool areMostStacksBroken() const {
    std::vector<bool> starts;
    for (const StackAddress &address : set_.addresses)
      starts.push_back(!address.frames.empty() && isStart(address));
    const auto runtimes = llvm::map_to_vector(recording_.modules, isRuntimeLibrary);
    uint64_t withLines = 0;
    uint64_t whole = 0;
    for (const auto &[stack, weight] : set_.stacks) {
      if (set_.addresses[stack.front()].frames.front().file == none)
        continue;
      addCount(withLines, weight);
      if (stack.size() > 1 && (runtimes[set_.addresses[stack.back()].module] ||
                               llvm::any_of(stack, [&](uint32_t at) { return starts[at]; })))
        addCount(whole, weight);
    }
    return whole < withLines / 2;
  }

  StackSet &set_;
  Recording &recording_;
  IndexBuilder &builder_;
  FrameTable table_;
  bool isFolded_ = false;
  RecursionFolder folder_;
  std::vector<StackFrame> frames_;
  /// By node.
  std::vector<Context> contexts_;
  std::vector<ContextSample> samples_;
  /// By address.
  std::vector<uint64_t> ownWeights_;
  uint64_t totalWeight_ = 0;
};

} // namespace

void indexStacks(StackSet &set, IndexBuilder &builder) {
  builder.info.metric = set.metric;
  builder.info.recordedSamples = set.samples;
  builder.info.set(ProfileInfo::ContextSensitive);
  StackIndexer(set, builder).index();
  builder.recording = std::move(set.recording);
}

} // namespace heatlens
