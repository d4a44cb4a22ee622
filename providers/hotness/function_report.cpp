#include "providers/hotness/function_report.h"

#include "indexer/names/names.h"
#include "indexer/support/units.h"
#include "providers/hotness/placement.h"

namespace heatlens {
namespace {

std::vector<FunctionId> searchByName(const ProfileIndex &index, llvm::StringRef name,
                                     const Progress &progress) {
  std::vector<FunctionId> found;
  for (FunctionId function = 0; function < index.functionCount(); ++function) {
    progress.stopIfCancelled();
    const llvm::StringRef stored = index.storedName(function);
    if (isCalled(stored, name) && !index.places(function).empty())
      found.push_back(function);
  }
  return found;
}

std::vector<FunctionId> searchByPart(const ProfileIndex &index, llvm::StringRef part,
                                     const Progress &progress) {
  const llvm::StringRef word = part.take_while(llvm::isAlnum);
  std::vector<FunctionId> found;
  for (FunctionId function = 0; function < index.functionCount(); ++function) {
    progress.stopIfCancelled();
    if (index.storedName(function).contains_insensitive(word) &&
        index.totals(function).inclusive > 0 &&
        llvm::StringRef(displayName(index, function)).contains_insensitive(part))
      found.push_back(function);
  }
  std::ranges::stable_sort(found, std::greater(),
                           [&](FunctionId function) { return index.totals(function).inclusive; });
  return found;
}

} // namespace

std::vector<FunctionId> functionsNamed(const ProfileIndex &index, llvm::StringRef name,
                                       const Progress &progress) {
  const std::optional<FunctionId> exact = index.find(guidOf(name));
  if (exact && !index.places(*exact).empty())
    return {*exact};
  std::vector<FunctionId> found;
  llvm::append_range(found, index.findVariants(name));
  if (found.empty())
    found = searchByName(index, name, progress);
  std::ranges::stable_sort(found, std::greater(),
                           [&](FunctionId function) { return index.totals(function).total; });
  return found;
}

FunctionId functionNamed(const ProfileIndex &index, llvm::StringRef name,
                         const Progress &progress) {
  std::vector<FunctionId> found = functionsNamed(index, name, progress);
  const bool isPart = found.empty();
  if (isPart)
    found = searchByPart(index, name, progress);
  if (found.empty())
    fail("{0}: no function '{1}' has samples; {2}", index.file().name(), name,
         index.info().has(ProfileInfo::Md5Names)
             ? "the profile only has MD5 names, so give the exact linkage name"
             : "'heatlens top' lists those that do");
  if (found.size() == 1)
    return found.front();

  std::string list;
  for (const FunctionId function : llvm::ArrayRef(found).take_front(10)) {
    list += "\n  " + index.name(function);
    if (isPart || index.metric().isAdditive())
      list += text("  {0}, {1}", displayName(index, function),
                   percent(index.info().shareOf(index.totals(function).inclusive)));
  }
  fail("{0}: '{1}' is {4}the name of {2} functions; give a linkage name. The hottest are:{3}",
       index.file().name(), name, found.size(), list, isPart ? "part of " : "");
}

FunctionReport reportFunction(const Snapshot &snapshot, FunctionId function, size_t contextLimit,
                              const Progress &progress) {
  FunctionReport report = {.contexts = ContextTally(contextLimit)};
  forEachInstance(snapshot, function, progress, [&](const InstanceInContext &found) {
    if (found.index.metric().isAdditive() ? found.inclusive() > 0 : found.hasRecord())
      report.contexts.add(found);
    for (const auto &[offset, count] : countsByOffset(found.instance(), found.index.info()))
      addCount(report.offsets[offset].count, count);
    for (const Target &target : found.instance().targets)
      addNeighbour(report.offsets[target.location.offset].callees,
                   {.function = target.function, .calls = target.count});
  });
  for (auto &[offset, entry] : report.offsets)
    sortHottestFirst(entry.callees);
  report.callees = calleesOf(snapshot, function, progress);
  report.callers = quickCallersOf(snapshot, function, progress);
  return report;
}

} // namespace heatlens
