#include "providers/evictions/file_evictions.h"

#include "indexer/names/names.h"
#include "indexer/source/compile_flags.h"
#include "indexer/support/units.h"
#include "providers/code/counted_code.h"

#include "providers/hotness/temperature.h"
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringSet.h>

namespace heatlens {
namespace {

bool isHot(const FileCode &file, uint64_t count) {
  return heatlens::isHot(count, file.snapshot.index->info());
}

bool isHotLine(const FileCode &file, uint32_t line) {
  const LineHeat *heat = file.heatAt(line);
  return heat && isHot(file, heat->count.value_or(0));
}

void addHotLoops(FileEvictions &file, const FunctionEvictions &function) {
  // A vectorised loop and the one for its leftovers start at one line.
  const auto rankOf = [](const SpillFinding &loop) {
    const FunctionAllocation &allocation = *loop.function->allocation;
    const auto isInside = [&](uint32_t spill) {
      return allocation.spills[spill].loop == loop.index;
    };
    return std::pair(
        llvm::any_of(loop.function->hotSpills, isInside),
        std::ranges::max(allocation.loops[loop.index].pressures, {}, &Pressure::live).live);
  };
  for (const auto &[index, loop] : llvm::enumerate(function.allocation->loops)) {
    const uint32_t line = function.names.ownLine(loop.place);
    if (!line || function.counts.empty() ||
        function.names.shownPlace(loop.place) != &function.allocation->places[loop.place] ||
        llvm::none_of(llvm::seq_inclusive(line, std::clamp(loop.endLine, line, line + 10'000)),
                      std::bind_front(isHotLine, std::cref(*file.code))))
      continue;
    const SpillFinding found = {&function, uint32_t(index)};
    if (SpillFinding &known = file.hotLoops.try_emplace(line, found).first->second;
        rankOf(found) > rankOf(known))
      known = found;
  }
}

/// What one variable costs on one line is removed together, or not at all.
void findHotSpills(const FileCode &file, FunctionEvictions &function) {
  constexpr double leastShare = 0.005;
  const std::vector<Spill> &spills = function.allocation->spills;
  const auto keyOf = [&](uint32_t spill) {
    return std::pair(function.variableOf(spill), function.names.ownLine(spills[spill].place));
  };
  std::map<std::pair<uint64_t, uint32_t>, double> shares;
  for (uint32_t spill = 0; spill < spills.size(); ++spill)
    shares[keyOf(spill)] += function.shares[spill];
  for (uint32_t spill = 0; spill < spills.size(); ++spill)
    if (isHot(file, function.counts[spill]) && shares[keyOf(spill)] >= leastShare)
      function.hotSpills.push_back(spill);
  std::ranges::stable_sort(function.hotSpills, std::greater(),
                           [&](uint32_t spill) { return function.shares[spill]; });
}

/// Compares the functions that have samples, or all if none has, with those of the binary.
void compareWithBinary(FileEvictions &file, const Progress &progress) {
  const std::vector<CodePointer> linked =
      file.code->snapshot.sources->code().inBinary(*file.code->heat->file, progress);
  llvm::StringMap<const FunctionCode *> byName;
  for (const CodePointer &unit : linked)
    for (const FunctionCode &function : unit->code.functions)
      byName[stemOf(function.name)] = &function;
  const bool hasSamples = llvm::any_of(
      file.functions, [](const FunctionEvictions &function) { return !function.counts.empty(); });
  std::vector<std::string> different;
  for (FunctionEvictions &function : file.functions) {
    const FunctionCode *other = byName.lookup(stemOf(function.allocation->name));
    if (!function.code || linked.empty() || (!other && function.counts.empty()))
      continue;
    // The linker may have taken an inline function from another unit.
    if (!other && !function.names.ownLine(function.allocation->place))
      continue;
    function.matchesBinary = other && isSameCode(*function.code, *other);
    if (!*function.matchesBinary && (!hasSamples || !function.counts.empty()))
      different.push_back(displayNameOf(function.allocation->name));
  }
  if (!different.empty())
    file.problems.push_back(Problem::warning(
        Problem::Code::OtherCode, different.front(),
        llvm::sys::path::filename(linked.front()->binary),
        llvm::StringRef(linked.front()->code.producer).split(" -").first, different.size()));
}

bool isProfiledCode(const FileCode &file, const FunctionEvictions &function) {
  if (function.matchesBinary == false)
    return false;
  if (!file.isEdited || !function.code)
    return true;
  // Without the profiled text, only the binary tells which functions were edited.
  if (file.heat->file->hasChanged)
    return function.matchesBinary.has_value();
  return file.asProfiled(*function.unit, *function.code).has_value();
}

void explainFlags(FileEvictions &file, const LoadedCode &unit) {
  using enum Problem::Code;
  const auto warn = [&](Problem::Code code, const auto &...data) {
    file.problems.push_back(Problem::warning(code, data...));
  };
  const auto lto = llvm::find_if(llvm::reverse(unit.flags), [](llvm::StringRef flag) {
    return flag.starts_with("-flto") || flag == "-fno-lto";
  });
  const llvm::StringRef compiler = llvm::sys::path::filename(unit.flags.front());
  const bool isConfirmed = llvm::any_of(
      file.functions, [](const auto &function) { return function.matchesBinary == true; });
  if (!unit.compiled->isOptimized)
    warn(NotOptimized);
  else if (lto != unit.flags.rend() && *lto != "-fno-lto")
    warn(LinkTimeOptimized);
  else if (compiler.contains("gcc") || (compiler.contains("g++") && !compiler.contains("clang")) ||
           compiler == "cc" || compiler == "c++")
    warn(OtherCompiler, compiler);
  else if (unit.origin.kind == CodeOrigin::Kind::CompiledByGuess && !isConfirmed)
    file.problems.push_back(Problem::info(GuessedFlags));
  if (const std::vector<std::string> &refused = unit.compiled->refusedFlags; !refused.empty())
    warn(RefusedFlags, refused);
  for (const auto &[flag, option] : llvm::zip(unit.flags, llvm::drop_begin(unit.flags)))
    if (flag == "-mllvm" && option != "-Xclang" && !isHarmlessLlvmOption(option))
      warn(UnsafeLlvmOption, option);
  if (llvm::any_of(unit.flags, [](llvm::StringRef flag) {
        return flag.contains("plugin") || flag == "-load" || flag.starts_with("--config");
      }))
    warn(PluginsLeftOut);
}

} // namespace

FunctionEvictions weigh(const FileCode &file, const LoadedCode &unit,
                        const FunctionAllocation &allocation, const Progress &progress,
                        CountedCode::Source source) {
  FunctionEvictions function = {&unit, &allocation, nullptr, {file, unit, allocation}};
  const auto code = std::ranges::find(unit.code.functions, allocation.name, &FunctionCode::name);
  if (code == unit.code.functions.end() || !mayHaveSamples(file, *(function.code = &*code)))
    return function;
  const CountedCode counted(file, unit, *code, false, progress, source);
  if (llvm::none_of(counted.blockCounts, std::identity()))
    return function;
  // One more, so that a function with samples and no spills is known to have been weighed.
  function.counts.resize(allocation.spills.size() + 1);
  function.shares.resize(function.counts.size());
  function.executions.resize(counted.counted ? function.counts.size() : 0);
  for (uint32_t at = 0; at < counted.instructions.size(); ++at)
    function.total += counted.weightOf(at);
  for (const CodeSymbol &label : code->labels) {
    const uint32_t at = counted.instructionAt(label.address - code->address);
    for (const uint32_t labelled : spillsOfLabel(label)) {
      const size_t spill = std::min<size_t>(labelled, allocation.spills.size());
      addCount(function.counts[spill], counted.countOf(at));
      function.shares[spill] += counted.weightOf(at) / function.total;
      if (counted.counted)
        addCount(function.executions[spill], counted.executionsOf(at));
    }
  }
  for (const auto &[index, spill] : llvm::enumerate(allocation.spills))
    function.measuredCost +=
        function.shares[index] * function.total * (spill.isReload ? Score::loadWeight : 1);
  findHotSpills(file, function);
  return function;
}

FileEvictions::FileEvictions(std::shared_ptr<const FileHeat> heat, const Progress &progress)
    : code(
          std::make_shared<const FileCode>(std::move(heat), FileCode::Origin::Compiler, progress)) {
  std::vector<FunctionEvictions> found;
  llvm::StringSet<> names;
  std::set<std::pair<uint32_t, std::string>> remarked;
  for (const CodePointer &unit : code->units) {
    const std::vector<std::string> &files = unit->compiled->files;
    const auto isHere = [&](const Place &place) { return code->isOwn(files[place.file]); };
    for (const FunctionAllocation &allocation : unit->compiled->functions)
      if ((code->isOwn(files.front()) || llvm::any_of(allocation.places, isHere)) &&
          names.insert(allocation.name).second)
        found.push_back(weigh(*code, *unit, allocation, progress));
    for (const Remark &remark : unit->compiled->remarks)
      if (code->isOwn(files[remark.file]) && (!hasProfile() || isHotLine(*code, remark.line)) &&
          remarked.emplace(remark.line, remark.message).second)
        remarks.push_back(remark);
  }
  std::vector<const FunctionEvictions *> ranked;
  llvm::append_range(ranked, llvm::make_pointer_range(found));
  std::ranges::stable_sort(ranked, std::greater(), [](const FunctionEvictions *function) {
    double modelled = 0;
    for (const Spill &spill : function->allocation->spills)
      modelled += spill.frequency;
    return std::pair(function->measuredCost, modelled);
  });
  for (const FunctionEvictions *next : ranked) {
    const FunctionEvictions &function = functions.emplace_back(*next);
    for (const uint32_t spill : function.hotSpills)
      if (const uint32_t line = function.names.ownLine(function.allocation->spills[spill].place))
        hotSpills[line].push_back({&function, spill});
    addHotLoops(*this, function);
  }
  std::ranges::stable_sort(remarks, {}, &Remark::line);
  compareWithBinary(*this, progress);
  for (FunctionEvictions &function : functions)
    function.isProfiledCode = isProfiledCode(*code, function);
  explainFlags(*this, *code->units.front());
}

std::optional<SpillFinding> FileEvictions::variableAt(llvm::StringRef name, uint32_t firstLine,
                                                      uint32_t lastLine) const {
  std::optional<SpillFinding> found;
  for (const FunctionEvictions &function : functions)
    if (!function.counts.empty() && !name.empty())
      for (const auto &[index, value] : llvm::enumerate(function.allocation->values))
        if (const uint32_t line =
                value.variable == name ? function.names.ownLine(value.declaration) : 0;
            line >= firstLine && line <= lastLine) {
          found = {&function, uint32_t(index)};
          firstLine = line + 1;
        }
  return found;
}

std::vector<const FunctionEvictions *> FileEvictions::functionsAt(uint32_t line) const {
  uint32_t start = 0;
  std::vector<const FunctionEvictions *> found;
  for (const FunctionEvictions &function : functions) {
    if (!function.code)
      continue;
    uint32_t own = 0;
    for (const CodeRow &row : function.code->rows)
      forEachFrame(*function.code, row, [&](uint32_t file, uint32_t at, uint32_t scope) {
        if (at >= line && scope != none && function.code->scopes[scope].functionLine <= line &&
            code->isOwn(function.unit->paths[file]))
          own = std::max(own, function.code->scopes[scope].functionLine);
        return false;
      });
    if (own > start)
      found.clear();
    if (own && own >= (start = std::max(start, own)))
      found.push_back(&function);
  }
  return found;
}

} // namespace heatlens
