// The edits that are worth trying on a program's hot lines.
#include "queries/trying/ideas.h"

#include "indexer/edits/find_edits.h"
#include "indexer/names/names.h"
#include "indexer/support/log.h"
#include "indexer/support/parallel.h"
#include "providers/data/field_order.h"
#include "providers/hotness/costliest.h"
#include "providers/hotness/hottest.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/Object/SymbolicFile.h>

#include <ranges>

namespace heatlens {
namespace {

FindEdits jobFor(const Laboratory &laboratory, const Progress &progress) {
  constexpr size_t mostLines = 2000;
  constexpr double leastOfSymbol = 0.01;
  const Snapshot &snapshot = laboratory.profile();
  const ProfileIndex &index = *snapshot.index;
  FindEdits job = {.root = laboratory.root()};
  for (const HotLine &line : costliestLines(snapshot, Scope::Project, mostLines, progress))
    job.lines.push_back(
        {line.place.file->path, line.place.line, index.info().shareOf(line.cost), line.text});
  for (const RecordedSymbol &symbol : index.recording().symbols) {
    const double share = index.info().shareOf(symbol.weight);
    const auto function = share >= leastOfSymbol ? index.find(guidOf(symbol.name)) : std::nullopt;
    if (const auto place =
            function ? snapshot.sources->locate(*function, std::nullopt, progress) : std::nullopt)
      job.symbols.push_back({place->file->path, place->line, share});
  }
  return job;
}

/// The fewest compiles that have most of the time, in their sources or their headers.
std::vector<const BuildStep *> hotCompiles(llvm::ArrayRef<BuildStep> compiles,
                                           llvm::ArrayRef<FindEdits::Spot> lines) {
  constexpr size_t mostParsed = 6;
  constexpr double leastShare = 0.001;
  std::map<std::string, double> shares;
  for (const FindEdits::Spot &line : lines)
    shares[line.path] += line.share;
  const auto shareOf = [&](const BuildStep &step) {
    // A header's hot code is most likely used where the source is hot too.
    double share = 2 * shares[step.source];
    for (const std::string &header : step.headers)
      share += shares[header];
    return share;
  };
  std::vector<const BuildStep *> chosen;
  while (chosen.size() < mostParsed) {
    const BuildStep &next = *std::ranges::max_element(compiles, {}, shareOf);
    if (shareOf(next) < leastShare)
      break;
    chosen.push_back(&next);
    shares.erase(next.source);
    for (const std::string &header : next.headers)
      shares.erase(header);
  }
  return chosen;
}

/// The largest share of the lines that call one function of this object. 0 if it cannot be read.
double shareOfCallsInto(const std::string &objectPath, llvm::ArrayRef<FindEdits::Spot> lines) {
  using llvm::object::BasicSymbolRef;
  // An inline function is weak, and is parsed with its caller.
  constexpr uint32_t elsewhere = BasicSymbolRef::SF_Undefined | BasicSymbolRef::SF_Weak;
  llvm::LLVMContext forBitcode;
  const auto file = llvm::expectedToOptional(llvm::object::createBinary(objectPath, &forBitcode));
  const auto *object =
      file ? llvm::dyn_cast<llvm::object::SymbolicFile>(file->getBinary()) : nullptr;
  if (!object)
    return 0;
  double most = 0;
  for (const BasicSymbolRef &symbol : object->symbols()) {
    if (llvm::expectedToOptional(symbol.getFlags()).value_or(elsewhere) & elsewhere)
      continue;
    std::string name;
    llvm::raw_string_ostream stream(name);
    llvm::consumeError(symbol.printName(stream));
    // Only C++ has references.
    if (name.starts_with("_Z"))
      most = std::max(most, shareOfCalls(lines, lastWordOf(name)));
  }
  return most;
}

/// A function may have no samples of its own, and yet make its callers copy much.
void addCalledCompiles(llvm::ArrayRef<BuildStep> compiles, std::vector<FindEdits::Spot> lines,
                       std::vector<const BuildStep *> &chosen) {
  constexpr size_t mostAdded = 4;
  constexpr double leastShare = 0.005;
  std::erase_if(lines, [](const FindEdits::Spot &line) { return line.share < leastShare; });
  std::multimap<double, const BuildStep *, std::greater<>> byShare;
  for (const BuildStep &step : compiles)
    if (!llvm::is_contained(chosen, &step))
      if (const double share = shareOfCallsInto(step.output, lines); share > 0)
        byShare.emplace(share, &step);
  for (const auto &[share, step] : byShare | std::views::take(mostAdded))
    chosen.push_back(step);
}

bool isInFocus(const std::optional<Focus> &focus, const std::string &path, uint32_t line) {
  // A finding is at the start of its loop or function.
  constexpr uint32_t nearLines = 60;
  return !focus ||
         (path == focus->path && llvm::AbsoluteDifference(line, focus->line) <= nearLines);
}

std::vector<Edit> editsOfCode(const Laboratory &laboratory, const std::optional<Focus> &focus,
                              const Progress &progress) {
  FindEdits common = jobFor(laboratory, progress);
  std::vector<const BuildStep *> compiles = hotCompiles(laboratory.compiles(), common.lines);
  for (std::vector<FindEdits::Spot> *spots : {&common.lines, &common.symbols})
    std::erase_if(*spots,
                  [&](const auto &spot) { return !isInFocus(focus, spot.path, spot.line); });
  addCalledCompiles(laboratory.compiles(), common.lines, compiles);
  std::vector<std::vector<Edit>> found(compiles.size());
  forEachInParallel(compiles.size(), [&](size_t item, unsigned) {
    progress.report("Looking for edits", double(item), double(compiles.size()));
    FindEdits job = common;
    job.command = {compiles[item]->folder, compiles[item]->words};
    try {
      found[item] = runJob(job, progress);
    } catch (const Error &error) {
      // What only GCC can compile still has its other trials.
      logAt(LogLevel::Info, "no edits for {0}: {1}", compiles[item]->source, error.what());
    }
  });
  std::vector<Edit> edits;
  for (const std::vector<Edit> &some : found)
    llvm::append_range(edits, some);
  return edits;
}

void addFieldOrders(const Laboratory &laboratory, const std::optional<Focus> &focus,
                    std::vector<Edit> &edits, const Progress &progress) {
  constexpr double leastShare = 0.05;
  constexpr double savedPart = 0.15;
  const Snapshot &snapshot = laboratory.profile();
  for (const StructHeat &heat : dataHeatOf(snapshot, DataScope::All, progress).structs) {
    const double share = snapshot.index->info().shareOf(heat.cost);
    if (share < leastShare)
      break;
    const auto isUsedThere = [&](const FieldHeat &field) {
      return llvm::any_of(field.accesses, [&](const auto &access) {
        return isInFocus(focus, access.first.path, access.first.line);
      });
    };
    if (llvm::none_of(heat.fields, isUsedThere))
      continue;
    const FieldOrder order = proposeFieldOrder(heat, snapshot.sources->inputs(), progress);
    if (!order.obstacle)
      edits.push_back({"field order", heat.place.path, heat.place.line,
                       "No other program, and no stored data, has the struct's old layout.",
                       savedPart * share, order.replacements});
  }
}

} // namespace

std::vector<Idea> editsFor(const Laboratory &laboratory, const std::optional<Focus> &focus,
                           const Progress &progress) {
  constexpr size_t mostEdits = 10;
  std::vector<Edit> edits = editsOfCode(laboratory, focus, progress);
  addFieldOrders(laboratory, focus, edits, progress);
  std::ranges::stable_sort(edits, std::greater(), &Edit::promise);
  std::vector<Idea> ideas;
  for (const Edit &edit : edits) {
    // Each instance of a template gives the same.
    if (ideas.size() == mostEdits ||
        std::ranges::count(ideas, edit.replacements, &Idea::replacements) > 0)
      continue;
    const std::string name =
        text("{0} at {1}:{2}", edit.name, shortPath(edit.path, laboratory.root()), edit.line);
    Idea &idea = ideas.emplace_back(Idea{.names = {name},
                                         .kind = TrialResult::Kind::Edit,
                                         .promise = edit.promise,
                                         .replacements = edit.replacements});
    if (!edit.assumption.empty())
      idea.assumptions = {{name, edit.assumption}};
  }
  return ideas;
}

} // namespace heatlens
