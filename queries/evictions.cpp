#include "queries/evictions.h"

#include "indexer/names/names.h"

namespace heatlens {
namespace {

/// An edit comes with a promised gain, which needs the counts of this very code.
std::optional<SourceEdit> helpfulEdit(const FileEvictions &file, const FunctionEvictions &function,
                                      const Progress &progress) {
  return function.isProfiledCode ? findSourceEdit(file, function, progress) : std::nullopt;
}

} // namespace

EvictionsAnswer askEvictions(const CodeQuestion &question, bool triesEdits,
                             const Progress &progress) {
  // A larger file takes too long to compile unasked. A replay tries its edits.
  constexpr size_t largestFile = 300'000;
  constexpr size_t mostFunctions = 3;
  EvictionsAnswer answer = {std::make_shared<const FileEvictions>(question.heat, progress)};
  const FileEvictions &file = *answer.file;
  if (triesEdits && file.code->content.size() <= largestFile)
    for (size_t rank = 0; rank < std::min(mostFunctions, file.functions.size()); ++rank)
      if (std::optional<SourceEdit> edit = helpfulEdit(file, file.functions[rank], progress))
        answer.edits.push_back(std::move(*edit));
  // A hover quotes expressions from these, and must not wait for the disk.
  for (const CodePointer &unit : file.code->units)
    for (const std::string &path : unit->compiled->files)
      file.code->textOf(path);
  return answer;
}

FunctionChoice functionsCalled(const FileEvictions &file, const std::string &name) {
  FunctionChoice chosen;
  for (const FunctionEvictions &function : file.functions)
    if (name.empty() || isCalled(function.allocation->name, name))
      chosen.push_back(&function);
  if (chosen.empty() && !name.empty() && file.code->units.front()->compiled->isOptimized)
    fail("{0}: no function '{1}' is compiled here; it may be inlined everywhere", file.code->path,
         name);
  return chosen;
}

FunctionChoice functionsAround(const FileEvictions &file, CompiledLine line) {
  FunctionChoice functions = file.functionsAt(uint32_t(line));
  if (functions.empty() && file.functions.empty() && !file.problems.empty())
    throw ProblemError(file.problems.back());
  if (functions.empty())
    throw Error("No machine code comes from this line.");
  return functions;
}

std::vector<Remark> remarksOn(const FileEvictions &file, const FunctionChoice &functions) {
  std::vector<Remark> remarks = file.remarks;
  if (functions.size() < file.functions.size())
    std::erase_if(remarks, [&](const Remark &remark) {
      return llvm::none_of(file.functionsAt(remark.line), [&](const auto *function) {
        return llvm::is_contained(functions, function);
      });
    });
  return remarks;
}

ReplayAnswer askReplay(const FileEvictions &file, const FunctionEvictions &function,
                       const Progress &progress) {
  return {&function, helpfulEdit(file, function, progress), replay(file, function, progress)};
}

} // namespace heatlens
