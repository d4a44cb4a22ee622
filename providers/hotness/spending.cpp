#include "providers/hotness/spending.h"

#include "indexer/recording/stacks/symbol_evidence.h"
#include "providers/hotness/cost.h"

#include <llvm/ADT/StringSet.h>

namespace heatlens {
namespace {

using Kind = LineSpending::Kind;

bool isAllocator(llvm::StringRef name) {
  static const llvm::StringSet<> names = {"malloc",   "calloc",        "realloc",        "free",
                                          "cfree",    "aligned_alloc", "posix_memalign", "memalign",
                                          "int_free", "int_malloc",    "reallocarray"};
  // The linkage names of all forms of `new` and `delete`.
  for (const char *start : {"_Znw", "_Zna", "_Zdl", "_Zda"})
    if (name.starts_with(start))
      return !name.ends_with("mPv");
  for (const char *prefix : {"__GI_", "__libc_", "_", "mi_", "je_", "tc_"})
    name.consume_front(prefix);
  return names.contains(name);
}

bool handlesInterrupts(llvm::StringRef name) {
  return name.starts_with("asm_sysvec_") || name == "asm_common_interrupt" || name == "el0t_64_irq";
}

class Spender {
public:
  Spender(const Snapshot &snapshot, const Progress &progress)
      : index_(*snapshot.index), map_(snapshot.sources->mainMap(progress)),
        ownership_(snapshot, map_) {
    const Recording &recording = index_.recording();
    for (const RecordedSymbol &symbol : recording.symbols)
      (recording.modules[symbol.module].path == StackSet::kernel ? inKernel_ : symbols_)
          .insert(symbol.name);
  }

  void add(NodeId node, uint32_t offset, uint64_t weight) {
    Kind kind = Kind::OwnCode;
    FunctionId callee = none;
    FunctionId symbol = none;
    for (; node != ProfileIndex::root; node = index_.node(node).parent) {
      const ProfileIndex::Node &context = index_.node(node);
      const bool isOwn = ownership_.of(context.function) == Ownership::Owner::Project;
      if (symbol == none && !isInlined(node))
        symbol = context.function;
      if (isOwn && !isInlinedAccessor(node)) {
        Sum &sum = sums[{kind, context.function, offset}];
        sum.time += weight;
        sum.byCallee[{callee, symbol}] += weight;
        return;
      }
      // A library's inlined code is a part of the function that it was compiled into.
      if (!isOwn && (kind != Kind::OwnCode || !isInlined(node))) {
        kind = strongerOf(kind, kindOf(context.function));
        callee = context.function;
      }
      // An interrupt is no doing of the code that it interrupts.
      if (handlesInterrupts(index_.storedName(context.function))) {
        kind = Kind::OwnCode;
        callee = none;
      }
      offset = context.callSite.offset;
    }
  }

  struct Sum {
    uint64_t time = 0;
    /// And by symbol.
    std::map<std::pair<FunctionId, FunctionId>, uint64_t> byCallee;
  };
  std::map<std::tuple<Kind, FunctionId, uint32_t>, Sum> sums;

private:
  /// The allocator's system calls are its own, but the pages that it touches first are not.
  static Kind strongerOf(Kind one, Kind other) {
    for (const Kind kind : {Kind::PageFaults, Kind::Allocator, Kind::Kernel})
      if (one == kind || other == kind)
        return kind;
    return Kind::Library;
  }

  Kind kindOf(FunctionId function) {
    const auto [known, isNew] = kinds_.try_emplace(function);
    const llvm::StringRef name = index_.storedName(function);
    if (isNew)
      known->second = handlesPageFaults(name)    ? Kind::PageFaults
                      : isAllocator(name)        ? Kind::Allocator
                      : inKernel_.contains(name) ? Kind::Kernel
                                                 : Kind::Library;
    return known->second;
  }

  /// A context that has only the time of an instruction before a sample has no record to say so.
  bool isInlined(NodeId node) const {
    const llvm::StringRef name = index_.storedName(index_.node(node).function);
    return index_.node(node).record ? wasInlined(index_, node)
                                    : !symbols_.contains(name) && !inKernel_.contains(name);
  }

  bool isInlinedAccessor(NodeId node) {
    const auto [known, isNew] = accessors_.try_emplace(node);
    if (isNew && isInlined(node)) {
      const SiteTable sites = map_->sitesOf(index_.node(node).function);
      known->second = !sites.empty() && isAccessor(sites.begin()->second.front().line,
                                                   sites.begin()->second.front().endLine);
    }
    return known->second;
  }

  const ProfileIndex &index_;
  const std::shared_ptr<SourceMap> map_;
  Ownership ownership_;
  /// The sampled symbols, of the kernel and of the program.
  llvm::StringSet<> inKernel_;
  llvm::StringSet<> symbols_;
  llvm::DenseMap<FunctionId, Kind> kinds_;
  llvm::DenseMap<NodeId, bool> accessors_;
};

} // namespace

std::vector<LineSpending> spendingByLine(const Snapshot &snapshot, double leastShare,
                                         const Progress &progress) {
  const Snapshot unmerged = {snapshot.sources->index(), snapshot.sources, snapshot.pin};
  Spender spender(unmerged, progress);
  forEachInstance(unmerged, progress, [&](const InstanceInContext &found) {
    Ownership::forEachOwn(found, [&](uint32_t offset, uint64_t weight, uint32_t) {
      spender.add(found.node, offset, weight);
    });
  });

  // Instances of a template share their lines.
  std::map<std::tuple<Kind, std::string, uint32_t>, LineSpending> lines;
  for (const auto &[key, sum] : spender.sums) {
    const auto [kind, function, offset] = key;
    if (unmerged.index->info().shareOf(sum.time) < leastShare)
      continue;
    const std::optional<SourceLine> line = snapshot.sources->locate(function, offset, progress);
    if (!line)
      continue;
    const auto [callee, symbol] = std::ranges::max_element(sum.byCallee, {}, [](const auto &entry) {
                                    return entry.second;
                                  })->first;
    lines
        .try_emplace({kind, line->file->path, line->line},
                     LineSpending{kind, *line, 0, callee, symbol})
        .first->second.time += sum.time;
  }
  std::vector<LineSpending> sorted;
  llvm::append_range(sorted, llvm::make_second_range(lines));
  std::ranges::stable_sort(sorted, std::greater(), &LineSpending::time);
  return sorted;
}

} // namespace heatlens
