#include "providers/hotness/function_report.h"

#include "indexer/profile/names.h"
#include "providers/hotness/placement.h"

namespace heatlens {
namespace {

/// Template arguments may be left out, and so may outer scopes.
bool isCalled(llvm::StringRef linkageName, llvm::StringRef wanted) {
  std::string display = displayNameOf(linkageName);
  if (display == wanted || signatureOf(linkageName) == wanted)
    return true;
  const llvm::StringRef arguments = "<…>";
  for (size_t at = 0; (at = display.find(arguments)) != std::string::npos;)
    display.erase(at, arguments.size());
  return display == wanted || display.ends_with("::" + wanted.str());
}

std::vector<FunctionId> searchByName(const ProfileIndex &index, llvm::StringRef name,
                                     const Progress &progress) {
  // Demangling is slow, and a mangled name holds its last identifier as it is.
  const llvm::StringRef qualified = name.take_front(name.find_first_of("(<"));
  llvm::StringRef identifier = qualified.substr(qualified.find_last_of(": ~") + 1);
  if (qualified.contains("operator") || identifier == "lambda")
    identifier = "";
  std::vector<FunctionId> found;
  for (FunctionId function = 0; function < index.functionCount(); ++function) {
    progress.stopIfCancelled();
    const llvm::StringRef stored = index.storedName(function);
    if (stored.contains(identifier) && !index.places(function).empty() && isCalled(stored, name))
      found.push_back(function);
  }
  return found;
}

} // namespace

FunctionId functionNamed(const ProfileIndex &index, llvm::StringRef name,
                         const Progress &progress) {
  const std::optional<FunctionId> exact = index.find(guidOf(name));
  if (exact && !index.places(*exact).empty())
    return *exact;
  std::vector<FunctionId> found;
  llvm::append_range(found, index.findVariants(name));
  if (found.empty())
    found = searchByName(index, name, progress);
  if (found.empty())
    fail("{0}: no function '{1}' has samples; {2}", index.file().name(), name,
         index.info().has(ProfileInfo::Md5Names)
             ? "the profile only has MD5 names, so give the exact linkage name"
             : "'heatlens top' lists those that do");
  if (found.size() == 1)
    return found.front();
  std::ranges::stable_sort(found, std::greater(),
                           [&](FunctionId function) { return index.totals(function).total; });
  std::string list;
  for (const FunctionId function : llvm::ArrayRef(found).take_front(10))
    list += "\n  " + index.name(function);
  fail("{0}: '{1}' is the name of {2} functions; give a linkage name. The hottest are:{3}",
       index.file().name(), name, found.size(), list);
}

FunctionReport reportFunction(const Snapshot &snapshot, FunctionId function, size_t contextLimit,
                              const Progress &progress) {
  FunctionReport report = {.contexts = ContextTally(contextLimit)};
  forEachInstance(snapshot, function, progress, [&](const InstanceInContext &found) {
    if (found.hasRecord())
      report.contexts.add(found.frames, found.instance().total);
    for (const auto &[offset, count] : countsByOffset(found.instance(), found.index.info()))
      addCount(report.offsets[offset].count, count);
    for (const Target &target : found.instance().targets)
      addNeighbour(report.offsets[target.location.offset].callees,
                   {.function = target.function, .calls = target.count});
  });
  for (auto &[offset, entry] : report.offsets)
    sortHottestFirst(entry.callees);
  return report;
}

} // namespace heatlens
