#include "queries/table_choice.h"

#include "indexer/assembly/assembly.h"
#include "indexer/names/names.h"
#include "providers/hotness/costliest.h"
#include "providers/hotness/function_report.h"

namespace heatlens {
namespace {

/// All functions if `function` is empty and `line` is 0.
std::vector<TableAnswer> tablesOfAssembly(Inquiry &inquiry, const std::string &file,
                                          const std::string &function, uint32_t line,
                                          const TableOptions &options, TableQuestion how) {
  const InputFile mustExist(file);
  const std::string path = canonicalPath(file);
  const CodePointer unit = loadAssembly(path, inquiry.inputs(), inquiry.progress);
  how.ports =
      std::make_shared<FilePorts>(std::make_shared<FileCode>(Snapshot(), path, unit), options);
  if (line)
    return {askTable(how, CurrentLine(line), 0, inquiry.progress)};
  std::vector<TableAnswer> tables;
  for (const FunctionCode &code : unit->code.functions)
    if (function.empty() || &code == bestNamed<FunctionCode>(unit->code.functions, function))
      tables.push_back(askTable(how, {unit.get(), &code}, inquiry.progress));
  if (tables.empty())
    fail("{0}: there is no function '{1}'", file, function);
  return tables;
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

/// A header's code is only looked for in a few units.
bool sawAllCopies(const FileCode &code, const Progress &progress) {
  return code.units.front()->compiled
             ? !isCHeader(code.path)
             : code.snapshot.sources->code().unitsInBinary(code.path, progress) <=
                   code.units.size();
}

TableAnswer tableAt(Inquiry &inquiry, const std::string &file, CurrentLine line,
                    const TableOptions &options, TableQuestion how) {
  const Progress &progress = inquiry.progress;
  const auto code =
      std::make_shared<FileCode>(inquiry.heatOf(file), FileCode::Origin::BinaryIfAny, progress);
  how.ports = std::make_shared<FilePorts>(code, options);
  if (const std::string current = readFile(file); current != code->content)
    how.edits = LineMap<CompiledLine>(code->content, current).copyOfEdits();
  TableAnswer answer = askTable(how, line, 0, progress);
  if (answer.copies.size() > 1)
    inquiry.notify(Problem::note(Problem::Code::SeveralCopies, answer.copies.size(),
                                 sawAllCopies(*answer.ports->code, progress)));
  return answer;
}

} // namespace

std::pair<std::string, uint32_t> CodeName::fileAndLine() const {
  const auto [file, number] = llvm::StringRef(subject).rsplit(':');
  if (uint32_t line = 0; !number.getAsInteger(10, line))
    return {file.str(), line};
  return {isAssembly(subject) ? subject : assembly, 0};
}

std::vector<TableAnswer> askTables(Inquiry &inquiry, const CodeName &name, TableQuestion how) {
  const Progress &progress = inquiry.progress;
  const TableOptions options = TableOptions::from(inquiry.inputs().settings(), progress);
  const auto [file, line] = name.fileAndLine();
  if (!name.assembly.empty())
    return tablesOfAssembly(inquiry, name.assembly, name.subject, 0, options, how);
  if (isAssembly(file))
    return tablesOfAssembly(inquiry, file, "", line, options, how);
  const Snapshot &snapshot = inquiry.snapshotForCode();
  if (!file.empty()) {
    const std::string path =
        llvm::sys::fs::exists(file) ? file : profiledFileNamed(snapshot, file, progress);
    return {tableAt(inquiry, path, CurrentLine(line), options, how)};
  }
  if (const auto [code, function] = codeNamed(snapshot, name.subject, progress); code) {
    how.ports = std::make_shared<FilePorts>(code, options);
    return {askTable(how, {code->units.front().get(), function}, progress)};
  }
  const FollowedLine definition =
      how.currentLines->follow(locateInlined(snapshot, name.subject, progress));
  return {tableAt(inquiry, definition.path, definition.current, options, how)};
}

} // namespace heatlens
