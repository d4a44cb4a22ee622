#include "providers/ports/file_ports.h"

#include "indexer/names/names.h"
#include "providers/code/counted_code.h"
#include "providers/cpu/cpu_choice.h"

#include <llvm/ADT/StringSet.h>

namespace heatlens {

FilePorts::FilePorts(std::shared_ptr<const FileCode> fileCode, TableOptions options)
    : code(std::move(fileCode)), options_(std::move(options)) {
  // Each unit that uses an inline function compiles it, and the linker keeps one.
  llvm::StringSet<> compiled;
  for (const CodePointer &unit : code->units)
    for (const FunctionCode &function : unit->code.functions)
      if (!unit->compiled || compiled.insert(function.name).second)
        addExtents({unit.get(), &function});
}

void FilePorts::addExtents(const Copy &copy) {
  const FunctionCode &function = *copy.function;
  if (!function.parsed.empty())
    return extents_.push_back({extents_.empty() ? 1 : extents_.back().endLine + 1,
                               function.rows.back().line, false, copy});
  std::vector<bool> isOwn;
  for (const std::string &path : copy.unit->paths)
    isOwn.push_back(code->isOwn(path));
  std::vector<uint32_t> endLines(function.scopes.size());
  const auto extend = [&](uint32_t scope, uint32_t file, uint32_t line) {
    if (scope != none && isOwn[file])
      endLines[scope] = std::max(endLines[scope], line);
  };
  for (const CodeRow &row : function.rows)
    extend(row.scope, row.file, row.line);
  for (const CodeScope &scope : function.scopes)
    extend(scope.parent, scope.callFile, scope.callLine);
  for (const auto &[scope, endLine] : llvm::zip(function.scopes, endLines))
    if (endLine)
      extents_.push_back({scope.functionLine, endLine, scope.parent != none, copy});
}

void FilePorts::tabulateHotCode(const Progress &progress) {
  if (!extents_.empty() && isOfOtherArchitecture(options_.cpu, *extents_.front().copy.unit))
    foreignCpu_ = std::exchange(options_.cpu, "");
  const FunctionCode *last = nullptr;
  for (const auto &[done, extent] : llvm::enumerate(extents_)) {
    const FunctionCode &function = *extent.copy.function;
    if (std::exchange(last, &function) == &function ||
        (function.parsed.empty() && !mayHaveSamples(*code, function)))
      continue;
    progress.report("Modelling instructions", done, extents_.size());
    addLines(tables_[{&function, ""}] = makeTableOf(extent.copy, "", progress));
  }
}

TablePointer FilePorts::makeTableOf(const Copy &copy, const std::string &cpu,
                                    const Progress &progress) const {
  TableOptions options = options_;
  options.cpu = cpu.empty() ? options.cpu : cpu;
  InstructionTable table = makeTable(*code, *copy.unit, *copy.function, options, progress);
  table.foreignCpu = cpu.empty() ? foreignCpu_ : "";
  return std::make_shared<const InstructionTable>(std::move(table));
}

void FilePorts::addLines(const TablePointer &table) {
  if (code->heat && !table->hasCounts())
    return;
  std::map<uint32_t, Line> own;
  for (const auto &[at, row] : llvm::enumerate(table->rows))
    if (row.line) {
      own[row.line].rows.push_back(at);
      addCount(own[row.line].count, row.weight);
    }
  for (auto &[number, line] : own) {
    Line &best = lines[number];
    const size_t copies = best.copies + (line.count > 0);
    if (!best.table || line.count > best.count)
      (best = std::move(line)).table = table;
    best.copies = copies;
  }
  for (const auto &[index, loop] : llvm::enumerate(table->loops))
    if (loop.line && (!loops.contains(loop.line) || loop.weight > loops[loop.line].model().weight))
      loops[loop.line] = {table, index};
  if (table->outsideLoops && table->outsideLoops->line)
    loops.try_emplace(table->outsideLoops->line, Loop{table});
}

std::pair<uint32_t, uint32_t> FilePorts::functionAround(uint32_t line) const {
  // A closing brace may have no code, so a function lasts until its last copy ends.
  std::pair<uint32_t, uint32_t> innermost;
  for (const Extent &extent : extents_)
    if (extent.line <= line && line <= extent.endLine)
      innermost = std::max(innermost, {extent.line, extent.endLine});
  return innermost;
}

std::vector<FilePorts::Copy> FilePorts::copiesAt(uint32_t line, const Progress &progress) const {
  const uint32_t start = functionAround(line).first;
  std::vector<std::pair<std::tuple<bool, uint64_t, uint64_t, bool>, Copy>> ranked;
  for (const Extent &extent : extents_) {
    if (extent.line != start || !start ||
        (!ranked.empty() && ranked.back().second.function == extent.copy.function))
      continue;
    uint64_t onLine = 0;
    uint64_t inFunction = 0;
    bool isLensed = false;
    if (mayHaveSamples(*code, *extent.copy.function)) {
      const TablePointer table = tableOf(extent.copy, "", progress);
      for (const InstructionTable::Row &row : table->rows) {
        addCount(onLine, row.line == line && line != start ? row.weight : 0);
        addCount(inFunction, row.line >= start && row.line <= extent.endLine ? row.weight : 0);
      }
      isLensed = loops.contains(line) && loops.at(line).table == table;
    }
    ranked.push_back({{isLensed, onLine, inFunction, !extent.isInlined}, extent.copy});
  }
  if (ranked.empty())
    fail("{0}:{1}: no machine code comes from here in {2}", code->path, line,
         code->units.front()->origin.file);
  std::ranges::stable_sort(
      ranked, [](const auto &left, const auto &right) { return left.first > right.first; });
  std::vector<Copy> copies;
  llvm::append_range(copies, llvm::make_second_range(ranked));
  return copies;
}

TablePointer FilePorts::tableOf(const Copy &copy, const std::string &cpu,
                                const Progress &progress) const {
  std::unique_lock lock(mutex_);
  for (const std::string &key : {cpu, std::string()})
    if (const auto known = tables_.find({copy.function, key});
        known != tables_.end() && (key == cpu || known->second->cpu.name == cpu))
      return known->second;
  lock.unlock();
  const TablePointer table = makeTableOf(copy, cpu, progress);
  lock.lock();
  constexpr size_t mostKept = 32;
  if (askedFor_.size() == mostKept) {
    tables_.erase(askedFor_.front());
    askedFor_.pop_front();
  }
  return tables_[askedFor_.emplace_back(copy.function, cpu)] = table;
}

std::pair<std::shared_ptr<const FileCode>, const FunctionCode *>
codeNamed(const Snapshot &snapshot, llvm::StringRef name, const Progress &progress) {
  CodeLibrary &library = snapshot.sources->code();
  const auto find = [&](const CodePointer &unit) {
    return unit ? bestNamed<FunctionCode>(unit->code.functions, name) : nullptr;
  };
  CodePointer unit = library.inBinary(name, progress);
  if (!library.hasBinary())
    for (const std::string &source : library.sourcesThatMayDefine(name, progress))
      if (find(unit = library.compile(source, progress)))
        break;
  if (const FunctionCode *function = find(unit))
    return {std::make_shared<const FileCode>(snapshot, "", unit), function};
  return {};
}

} // namespace heatlens
