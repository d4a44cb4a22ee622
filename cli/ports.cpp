#include "cli/commands.h"
#include "indexer/assembly/assembly.h"
#include "indexer/profile/names.h"
#include "indexer/source/line_tracker.h"
#include "providers/hotness/costliest.h"
#include "providers/hotness/function_report.h"
#include "providers/ports/file_ports.h"
#include "providers/ports/spill_labels.h"
#include "providers/present/table_json.h"
#include "providers/present/table_text.h"

namespace heatlens {
namespace {

struct Selection {
  std::shared_ptr<const FilePorts> ports;
  std::vector<FilePorts::Copy> copies;
};

Selection selectAssembly(Session &session, const std::string &file, const std::string &function,
                         uint32_t line, const TableOptions &options) {
  const InputFile mustExist(file);
  const std::string path = canonicalPath(file);
  const CodePointer unit = loadAssembly(path, session.inputs(), session.progress);
  Selection selection = {
      std::make_shared<FilePorts>(std::make_shared<FileCode>(Snapshot(), path, unit), options)};
  if (line)
    return {selection.ports, selection.ports->copiesAt(line, session.progress)};
  for (const FunctionCode &code : unit->code.functions)
    if (function.empty() || &code == bestNamed<FunctionCode>(unit->code.functions, function))
      selection.copies.push_back({unit.get(), &code});
  if (selection.copies.empty())
    fail("{0}: there is no function '{1}'", file, function);
  return selection;
}

/// The profile knows where a function is that was inlined everywhere.
SourceLine locateInlined(const Snapshot &snapshot, const std::string &name,
                         const Progress &progress) {
  for (const FunctionId function : functionsNamed(*snapshot.index, name, progress))
    if (const auto place = snapshot.sources->locate(function, std::nullopt, progress))
      return *place;
  const std::string &binary = snapshot.sources->binary().path;
  fail("{0}: no function '{1}' has machine code of its own. If it is inlined everywhere, give "
       "FILE:LINE",
       binary.empty() ? snapshot.sources->inputs().root() : binary, name);
}

/// Tables name a file without its folders. Returns `name` if no file has it.
std::string profiledFileNamed(const Snapshot &snapshot, const std::string &name,
                              const Progress &progress) {
  constexpr size_t mostFunctions = 500;
  std::vector<std::string> found;
  for (const FileCost &file :
       costliestFiles(snapshot, Scope::WithLibraries, mostFunctions, progress))
    if (file.path.ends_with("/" + name))
      found.push_back(file.path);
  if (found.size() > 1)
    fail("{0}: both {1} and {2} have this name; give more of its path", name, found[0], found[1]);
  return found.empty() ? name : found.front();
}

Selection select(Session &session, const PortsOptions &wanted) {
  const TableOptions options = TableOptions::from(session.inputs().settings(), session.progress);
  auto [file, line] = wanted.fileAndLine();
  if (!wanted.assembly.empty())
    return selectAssembly(session, wanted.assembly, wanted.subject, 0, options);
  if (isAssembly(file))
    return selectAssembly(session, file, "", line, options);
  const Snapshot &snapshot = session.snapshotForCode();
  if (file.empty()) {
    if (const auto [code, function] = codeNamed(snapshot, wanted.subject, session.progress); code)
      return {std::make_shared<FilePorts>(code, options), {{code->units.front().get(), function}}};
    const SourceLine definition = locateInlined(snapshot, wanted.subject, session.progress);
    file = definition.file->path;
    line = LineTracker(keysOfLines(definition.file->content), keysOfLines(readFile(file)))
               .placeOf(definition.line);
  }
  if (!llvm::sys::fs::exists(file))
    file = profiledFileNamed(snapshot, file, session.progress);
  const std::shared_ptr<const FileHeat> heat = session.heatOf(file);
  const bool isEdited = keysOfLines(heat->file->content) != keysOfLines(readFile(file));
  const auto ports = std::make_shared<FilePorts>(
      std::make_shared<FileCode>(
          heat, isEdited ? FileCode::Origin::Compiler : FileCode::Origin::BinaryIfAny,
          session.progress),
      options);
  const std::vector<FilePorts::Copy> copies = ports->copiesAt(line, session.progress);
  const bool sawAll = ports->code->units.front()->compiled
                          ? !isCHeader(heat->file->path)
                          : snapshot.sources->code().unitsInBinary(
                                heat->file->path, session.progress) <= ports->code->units.size();
  if (copies.size() > 1)
    session.out.note("", text("{0}{1} have a copy of this code, and this is the hottest{2}",
                              sawAll ? "" : "at least ", plural(copies.size(), "function"),
                              sawAll ? "" : " of those in the hottest files"));
  return {ports, {copies.front()}};
}

/// A scalar loop that is bound by the core is worth a short compile, to learn why it is scalar.
bool wantsRemarks(Session &session, const FilePorts::Copy &copy, const InstructionTable &table) {
  constexpr uint64_t largestSource = 200'000;
  const auto isScalar = [](const LoopModel &loop) {
    return loop.measured && loop.measured->cause == LoopMeasurement::Cause::Core &&
           !loop.measured->hasVectorCode;
  };
  if (llvm::none_of(table.loops, isScalar) || copy.unit->compiled ||
      !llvm::StringRef(copy.unit->code.producer).contains("clang"))
    return false;
  const std::string source = session.inputs().paths().localPathOf(copy.unit->paths.front());
  if (!isCSource(source) || FileStamp::of(source).size > largestSource)
    return false;
  try {
    return session.snapshot().sources->code().compile(source, session.progress) != nullptr;
  } catch (const Error &) {
    return false;
  }
}

void addSpills(Session &session, const FileCode &file, const FilePorts::Copy &copy,
               InstructionTable &table) {
  if (copy.unit->compiled || copy.unit->paths.empty() || !file.snapshot.sources)
    return;
  const std::string source = session.inputs().paths().localPathOf(copy.unit->paths.front());
  if (source.empty())
    fail("{0}: the source is not here, so it cannot be compiled", copy.unit->paths.front());
  labelSpillsOfSameCode(file, *file.snapshot.sources->code().compile(source, session.progress),
                        *copy.function, table);
}

} // namespace

std::pair<std::string, uint32_t> PortsOptions::fileAndLine() const {
  const auto [file, number] = llvm::StringRef(subject).rsplit(':');
  if (uint32_t line = 0; !number.getAsInteger(10, line))
    return {file.str(), line};
  return {isAssembly(subject) ? subject : assembly, 0};
}

std::vector<Instruction> hotInstructions(Session &session, const PortsOptions &options,
                                         std::string &triple) {
  const Selection selection = select(session, options);
  std::vector<Instruction> hot;
  for (const auto &[unit, function] : selection.copies) {
    triple = unit->code.triple;
    const TablePointer table = selection.ports->tableOf({unit, function}, "", session.progress);
    const std::vector<Instruction> all = disassemble(unit->code, *function, {}, false);
    if (table->loops.empty())
      llvm::append_range(hot, all);
    for (const LoopModel &loop : table->loops)
      if (loop.weight >= table->loops.front().weight / 10)
        for (const uint32_t at : loop.instructions)
          hot.push_back(all[at]);
  }
  for (Instruction &instruction : hot)
    instruction.row = nullptr;
  return hot;
}

void showPorts(Session &session, const PortsOptions &options) {
  const Selection selection = select(session, options);
  std::vector<TablePointer> tables;
  std::vector<TablePointer> compared;
  for (const FilePorts::Copy &copy : selection.copies) {
    const auto table =
        std::make_shared<InstructionTable>(*selection.ports->tableOf(copy, "", session.progress));
    tables.push_back(table);
    if (!options.compareWith.empty())
      compared.push_back(selection.ports->tableOf(copy, options.compareWith, session.progress));
    if (options.labelsSpills || wantsRemarks(session, copy, *table))
      addSpills(session, *selection.ports->code, copy, *table);
    if (!session.wantsJson)
      session.out.page(pageOf(*table, compared.empty() ? nullptr : compared.back().get(),
                              !options.showsAll && options.assembly.empty())
                           .page);
  }
  if (session.wantsJson)
    session.out.jsonText(JsonStream::objectText([&](JsonStream &json) {
      putFlatTables(tables, json);
      if (!compared.empty())
        json.attributeObject("comparison", [&] { putFlatTables(compared, json); });
    }));
  if (const IndexPointer &index = selection.ports->code->snapshot.index)
    session.out.warn(index->recording().counted.problems);
}

} // namespace heatlens
