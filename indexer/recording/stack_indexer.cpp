#include "indexer/recording/stack_indexer.h"

#include "indexer/profile/limits.h"
#include "indexer/profile/names.h"
#include "indexer/support/archive.h"

#include <llvm/ProfileData/SampleProf.h>

namespace heatlens {
namespace {

/// One range of source, or one symbol without debug information.
struct Site {
  Definition definition;
  /// Set where other sites have the same name.
  std::string uniqueName;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> offsets;
  std::set<uint32_t> taken;

  /// The usual line offset if it is free. Lines of other files, and wrapped ones, get another.
  uint32_t offsetOf(uint32_t file, uint32_t line) {
    const uint32_t noLine = lineOffset(0, definition.line);
    if (file == none || line == 0 || taken.size() > 0xf000)
      return noLine;
    const auto [known, isNew] = offsets.try_emplace(
        {file, line}, file == definition.file ? lineOffset(line, definition.line) : 0xc000);
    if (isNew) {
      while (known->second == noLine || !taken.insert(known->second).second)
        known->second = (known->second + 0x8001) & 0xffff;
      definition.addSpot(known->second, file, line, /*isStray=*/hasExtent);
    }
    return known->second;
  }
  bool hasExtent = false;
};

class StackIndexer {
public:
  StackIndexer(StackSet &set, IndexBuilder &builder)
      : set_(set), recording_(set.recording), builder_(builder) {
    findSites();
    for (const StackAddress &address : set.addresses) {
      std::vector<Frame> &frames = frames_.emplace_back();
      for (const SourceFrame &frame : llvm::reverse(address.frames)) {
        Site &site = siteOf(address, frame);
        frames.push_back({functionNamed(site.uniqueName.empty() ? frame.function : site.uniqueName),
                          {site.offsetOf(frame.file, frame.line)}});
      }
    }
  }

  void addStacks() {
    // In order, so that the same input gives the same index.
    std::vector<std::pair<std::vector<uint32_t>, uint64_t>> stacks(set_.stacks.begin(),
                                                                   set_.stacks.end());
    std::ranges::sort(stacks);
    for (const auto &[stack, weight] : stacks) {
      addContexts(stack, weight);
      addTotals(stack, weight);
    }
    builder_.addChunks(1, [&](size_t, unsigned, RecordBatch &batch) {
      Record record;
      for (const auto &[node, context] : contexts_) {
        Instance &instance = record.reset(context.function);
        instance.attributes = context.isInlined ? llvm::sampleprof::ContextWasInlined : 0;
        for (const auto &[offset, weight] : context.weights) {
          instance.samples.push_back({{offset}, weight});
          addCount(instance.total, weight);
        }
        batch.addAt(node, record);
      }
    });
  }

  void finish() {
    for (auto &[key, symbol] : symbols_) {
      for (const auto &[offset, weight] : symbol.second)
        symbol.first.instructions.push_back({offset, weight});
      recording_.symbols.push_back(std::move(symbol.first));
    }
    for (const auto &[function, weight] : withInlined_)
      recording_.withInlined.push_back({*names_.at(function), weight});
    for (auto &[key, site] : sites_)
      if (site.definition.file != none) {
        site.definition.name = site.uniqueName.empty() ? site.definition.name : site.uniqueName;
        set_.files.definitions.push_back(std::move(site.definition));
      }
    ByteWriter bytes;
    set_.files.write(bytes);
    recording_.sites = bytes.view();
    if (rooted_ < inUserCode_ / 2)
      recording_.problems.push_back({Problem::Severity::Warning,
                                     "Most call stacks are missing or broken, so calling contexts "
                                     "are incomplete. Line counts are right.",
                                     "Build with -fno-omit-frame-pointer and record with perf's "
                                     "-g, or record with --call-graph dwarf."});
  }

private:
  struct Context {
    FunctionId function = none;
    bool isInlined = false;
    std::map<uint32_t, uint64_t> weights;
  };

  Site &siteOf(const StackAddress &address, const SourceFrame &frame) {
    return sites_[{stemOf(frame.function).str(), frame.functionFile,
                   frame.functionFile == none ? address.module : frame.functionLine}];
  }

  void findSites() {
    for (StackAddress &address : set_.addresses) {
      const llvm::StringRef path = recording_.modules[address.module].path;
      const bool isNamed = !address.frames.empty() || address.isUnused;
      for (const std::string &inlined :
           llvm::ArrayRef(address.inlinedHints).take_front(isNamed ? 0 : limits::inlineDepth))
        address.frames.push_back({inlined});
      if (!isNamed)
        address.frames.push_back({!address.hint.empty() ? address.hint
                                  : path.starts_with("(")
                                      ? path.str()
                                      : text("({0})", llvm::sys::path::filename(path).trim("[]"))});
      for (SourceFrame &frame : address.frames) {
        frame.function =
            frame.function.empty() ? "(unknown)" : frame.function.substr(0, limits::nameBytes);
        Site &site = siteOf(address, frame);
        // pprof may not say where a function starts.
        const uint32_t start = frame.functionLine ? frame.functionLine : frame.line;
        if (site.definition.name.empty() ||
            (start && (start < site.definition.line || !site.definition.line)))
          site.definition = {.name = frame.function,
                             .file = frame.functionFile,
                             .line = start,
                             .endLine = std::max(start, frame.endLine)};
        site.hasExtent = frame.endLine > 0;
      }
    }
    size_t serial = 0;
    for (auto site = sites_.begin(); site != sites_.end() && std::next(site) != sites_.end();
         ++site)
      if (const std::string &stem = std::get<0>(site->first);
          stem == std::get<0>(std::next(site)->first))
        for (Site *namesake : {&site->second, &std::next(site)->second})
          if (namesake->uniqueName.empty())
            namesake->uniqueName = text("{0}.__uniq.{1}", stem, ++serial);
  }

  FunctionId functionNamed(const std::string &name) {
    const auto [known, isNew] = ids_.try_emplace(name);
    if (isNew) {
      std::vector<FunctionId> ids;
      builder_.addFunctions(FunctionTable::Name{known->first, guidOf(name)}, ids);
      names_[known->second = ids.front()] = &known->first;
    }
    return known->second;
  }

  void addContexts(llvm::ArrayRef<uint32_t> stack, uint64_t weight) {
    std::vector<Frame> frames;
    std::vector<bool> isInlined;
    for (const uint32_t address : llvm::reverse(stack))
      for (const Frame &frame : frames_[address]) {
        // The frames of a kernel without names are all alike.
        if (!frames.empty() && frames.back() == frame &&
            *names_.at(frame.function) == StackSet::kernel)
          continue;
        isInlined.push_back(&frame != frames_[address].data());
        frames.push_back(frame);
      }
    const llvm::ArrayRef kept = llvm::ArrayRef(frames).take_back(limits::contextDepth);
    // An inlined caller needs a record to say that it is inlined.
    for (size_t depth = 0; depth < kept.size(); ++depth)
      if (const bool inlined = isInlined[frames.size() - kept.size() + depth];
          inlined || depth + 1 == kept.size()) {
        Context &context =
            contexts_[builder_.context(kept.take_front(depth), kept[depth].function)];
        context.function = kept[depth].function;
        context.isInlined |= inlined;
        if (depth + 1 == kept.size())
          addCount(context.weights[kept.back().callSite.offset], weight);
      }
  }

  void addTotals(llvm::ArrayRef<uint32_t> stack, uint64_t weight) {
    const StackAddress &address = set_.addresses[stack.front()];
    const std::vector<Frame> &frames = frames_[stack.front()];
    auto &[symbol, instructions] = symbols_[{frames.front().function, address.module}];
    symbol = {*names_.at(frames.front().function), address.module, address.symbolSize,
              llvm::SaturatingAdd(symbol.weight, weight)};
    if (address.symbolOffset < address.symbolSize)
      addCount(instructions[address.symbolOffset], weight);
    llvm::SmallDenseSet<FunctionId, 8> counted;
    for (const Frame &frame : frames)
      addCount(withInlined_[frame.function], counted.insert(frame.function).second ? weight : 0);

    const std::string &path = recording_.modules[address.module].path;
    if (path == StackSet::kernel || path == StackSet::jit)
      return addCount(path == StackSet::kernel ? recording_.kernel : recording_.jit, weight);
    if (address.frames.front().file == none)
      return addCount(recording_.noDebugInfo, weight);
    addCount(inUserCode_, builder_.info.format == ProfileFormat::Perf ? weight : 0);
    addCount(rooted_, isWhole(stack) ? weight : 0);
  }

  /// A whole stack ends where a runtime library starts a program or a thread. Those libraries have
  /// no frame pointers, so perf gets no further than their first frame.
  bool isWhole(llvm::ArrayRef<uint32_t> stack) const {
    const auto isStart = [&](uint32_t at) {
      const llvm::StringRef name = stemOf(set_.addresses[at].frames.back().function);
      return llvm::is_contained({"main", "_start", "start_thread", "execute_native_thread_routine",
                                 "gomp_thread_start", "GOMP_parallel", "__kmp_invoke_microtask"},
                                name) ||
             name.contains("thread_start") || name.contains("lang_start");
    };
    const llvm::StringRef outermost =
        llvm::sys::path::filename(recording_.modules[set_.addresses[stack.back()].module].path);
    return stack.size() > 1 &&
           (llvm::any_of(stack, isStart) ||
            llvm::any_of(std::array{"libc.", "libc-", "ld-", "libpthread", "libstdc++", "libc++",
                                    "libgomp", "libomp", "libiomp", "libtbb"},
                         [&](const char *runtime) { return outermost.starts_with(runtime); }));
  }

  StackSet &set_;
  Recording &recording_;
  IndexBuilder &builder_;
  std::map<std::tuple<std::string, uint32_t, uint32_t>, Site> sites_;
  std::map<std::string, FunctionId> ids_;
  llvm::DenseMap<FunctionId, const std::string *> names_;
  /// For each address, the outermost first. The last one's call site is the address's own line.
  std::vector<std::vector<Frame>> frames_;
  std::map<NodeId, Context> contexts_;
  std::map<std::pair<FunctionId, uint32_t>, std::pair<RecordedSymbol, std::map<uint64_t, uint64_t>>>
      symbols_;
  std::map<FunctionId, uint64_t> withInlined_;
  uint64_t inUserCode_ = 0;
  uint64_t rooted_ = 0;
};

} // namespace

void indexStacks(StackSet &set, IndexBuilder &builder) {
  builder.info.event = set.event;
  builder.info.recordedSamples = set.samples;
  builder.info.set(ProfileInfo::ContextSensitive);
  builder.info.set(ProfileInfo::Time, set.isTime);
  builder.info.set(ProfileInfo::Bytes, set.isBytes);
  StackIndexer indexer(set, builder);
  indexer.addStacks();
  indexer.finish();
  builder.recording = std::move(set.recording);
}

} // namespace heatlens
