#include "queries/ports.h"

#include "providers/ports/spill_labels.h"
#include "queries/edited_tables.h"

namespace heatlens {
namespace {

/// A scalar loop that is bound by the core is worth a short compile, to learn why it is scalar.
bool isQuickAndTelling(const std::string &source, const LoadedCode &unit,
                       const InstructionTable &table) {
  constexpr uint64_t largestSource = 200'000;
  const auto isScalar = [](const LoopModel &loop) {
    return loop.measured && loop.measured->cause() == Cause::Core && !loop.measured->hasVectorCode;
  };
  return llvm::any_of(table.loops, isScalar) &&
         llvm::StringRef(unit.code.producer).contains("clang") && isCSource(source) &&
         FileStamp::of(source).size <= largestSource;
}

/// The binary's unit compiled again, if the question calls for that. Otherwise null.
CodePointer compileAgain(const TableQuestion &question, const LoadedCode &unit,
                         const InstructionTable &table, const Progress &progress) {
  const std::shared_ptr<Sources> &sources = question.ports->code->snapshot.sources;
  if (question.compiling == TableQuestion::Compiling::Never || unit.paths.empty() || !sources)
    return nullptr;
  const std::string source = sources->inputs().paths().localPathOf(unit.paths.front());
  if (question.compiling == TableQuestion::Compiling::Always) {
    if (source.empty())
      fail("{0}: the source is not here, so it cannot be compiled", unit.paths.front());
    return sources->code().compile(source, progress);
  }
  try {
    return isQuickAndTelling(source, unit, table) ? sources->code().compile(source, progress)
                                                  : nullptr;
  } catch (const Error &) {
    return nullptr;
  }
}

TablePointer withSpills(const TableQuestion &question, const FilePorts::Copy &copy,
                        const TablePointer &table, const Progress &progress) {
  if (copy.unit->compiled)
    return table;
  std::vector<CodePointer> units;
  if (question.evictions)
    units = question.evictions->code->units;
  else if (CodePointer unit = compileAgain(question, *copy.unit, *table, progress))
    units = {std::move(unit)};
  if (units.empty())
    return table;
  const FileCode &file = question.evictions ? *question.evictions->code : *question.ports->code;
  const auto labelled = std::make_shared<InstructionTable>(*table);
  for (const CodePointer &unit : units)
    if (labelSpillsOfSameCode(file, *unit, *copy.function, *labelled))
      break;
  return labelled;
}

bool isEditedAround(const TableQuestion &question, CurrentLine line) {
  if (!question.edits)
    return false;
  const std::optional<uint32_t> original = question.edits->originalOf(uint32_t(line));
  const auto [first, last] = question.ports->functionAround(original.value_or(0));
  return !original || !question.edits->isUnchanged(first, last);
}

/// Null if the file cannot be compiled as the user has it.
std::shared_ptr<const FilePorts> compileAsItIsNow(const TableQuestion &question,
                                                  const Progress &progress) {
  const FileCode &code = *question.ports->code;
  if (!code.heat || !(isCSource(code.path) || isCHeader(code.path)) ||
      !question.currentLines->isSaved(code.path))
    return nullptr;
  try {
    return std::make_shared<const FilePorts>(
        std::make_shared<const FileCode>(code.heat, FileCode::Origin::Compiler, progress),
        question.ports->options());
  } catch (const Error &) {
    return nullptr;
  }
}

} // namespace

PortsAnswer askPorts(const CodeQuestion &question, const Progress &progress) {
  const auto code =
      question.heat
          ? std::make_shared<FileCode>(question.heat, FileCode::Origin::BinaryIfAny, progress)
          : std::make_shared<FileCode>(Snapshot(), question.path,
                                       loadAssembly(question.path, *question.inputs, progress));
  const auto ports =
      std::make_shared<FilePorts>(code, TableOptions::from(question.inputs->settings(), progress));
  ports->tabulateHotCode(progress);
  PortsAnswer answer = {ports};
  CurrentLines onDisk;
  TableEdits edits(*ports, *code->units.front(), nullptr, onDisk, progress);
  for (const auto &[line, loop] : ports->loops)
    if (edits.isStale(*loop.table, loop.model()))
      answer.staleLoops.insert(line);
  return answer;
}

TableAnswer askTable(const TableQuestion &question, CurrentLine line, size_t copy,
                     const Progress &progress) {
  TableQuestion asked = question;
  if (isEditedAround(question, line))
    if (std::shared_ptr<const FilePorts> fresh = compileAsItIsNow(question, progress)) {
      asked.ports = std::move(fresh);
      asked.edits = nullptr;
    }
  const uint32_t compiled =
      asked.edits ? asked.edits->originalNear(uint32_t(line)) : uint32_t(line);
  std::vector<FilePorts::Copy> copies = asked.ports->copiesAt(compiled, progress);
  if (copy >= copies.size())
    fail("There is no copy {0}: {1} have this code.", copy, plural(copies.size(), "function"));
  TableAnswer answer = askTable(asked, copies[copy], progress);
  answer.copies = std::move(copies);
  answer.copy = copy;
  answer.line = compiled;
  return answer;
}

TableAnswer askTable(const TableQuestion &question, const FilePorts::Copy &copy,
                     const Progress &progress) {
  const FilePorts &ports = *question.ports;
  TableEdits edits(ports, *copy.unit, question.edits.get(), *question.currentLines, progress);
  const TablePointer table = ports.tableOf(copy, question.cpu, progress);
  TableAnswer answer = {question.ports, {copy}};
  answer.table = edits.follow(withSpills(question, copy, table, progress));
  if (!question.otherCpu.empty())
    answer.other = edits.follow(ports.tableOf(copy, question.otherCpu, progress));
  return answer;
}

} // namespace heatlens
