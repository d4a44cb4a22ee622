#include "cli/commands.h"
#include "indexer/assembly/assembly.h"
#include "indexer/profile/names.h"
#include "indexer/source/line_tracker.h"
#include "providers/evictions/values.h"
#include "providers/hotness/function_report.h"
#include "providers/json.h"
#include "providers/ports/file_ports.h"
#include "providers/ports/table_text.h"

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
  const std::shared_ptr<const FileHeat> heat = session.heatOf(file);
  const bool isEdited = keysOfLines(heat->file->content) != keysOfLines(readFile(file));
  const auto ports = std::make_shared<FilePorts>(
      std::make_shared<FileCode>(
          heat, isEdited ? FileCode::Origin::Compiler : FileCode::Origin::BinaryIfAny,
          session.progress),
      options);
  const std::vector<FilePorts::Copy> copies = ports->copiesAt(line, session.progress);
  if (copies.size() > 1)
    session.out.note("", text("{0} have a copy of this code, and this is the hottest",
                              plural(copies.size(), "function")));
  return {ports, {copies.front()}};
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

Json sourceJson(const InstructionTable &table, uint32_t source) {
  if (source == none)
    return {{"file", nullptr}, {"line", nullptr}};
  return {{"file", table.sources[source].path}, {"line", table.sources[source].line}};
}

Json rowJson(const InstructionTable &table, const InstructionTable::Row &row) {
  Json json = sourceJson(table, row.source);
  json.update({{"text", row.text},
               {"address", row.address},
               {"function", table.name},
               {"count", table.hasCounts ? Json(row.count) : Json()},
               {"modelled", row.cost != none},
               {"uops", nullptr},
               {"latency", nullptr},
               {"rthroughput", nullptr},
               {"pressure", Json::object()}});
  if (row.cost != none) {
    const InstructionCost &cost = table.costs[row.cost];
    json.update({{"uops", cost.uops},
                 {"latency", cost.latency},
                 {"rthroughput", cost.reciprocalThroughput}});
    for (const auto &[resource, cycles] : llvm::zip(table.resources, cost.pressure))
      if (cycles > 0)
        json["pressure"][resource] = cycles;
  }
  if (!row.spill.empty())
    json["spill"] = row.spill;
  if (!row.measured.empty())
    json["measured"] = row.measured;
  return json;
}

/// Adds to what `json` has of other functions.
void addTable(const InstructionTable &table, Json &json) {
  if (json.is_null())
    json = {{"name", table.name},
            {"displayName", displayNameOf(table.name)},
            {"origin", table.origin},
            {"cpu", table.cpu.name},
            {"cpuOrigin", table.cpu.origin},
            {"triple", table.cpu.triple},
            {"resources", table.resources},
            {"notes", table.notes},
            {"instructions", Json::array()},
            {"loops", Json::array()}};
  const auto shifted = [first = json["instructions"].size()](std::vector<uint32_t> rows) {
    for (uint32_t &row : rows)
      row += first;
    return rows;
  };
  for (const InstructionTable::Row &row : table.rows)
    json["instructions"].push_back(rowJson(table, row));
  for (const LoopModel &loop : table.loops)
    json["loops"]
        .emplace_back(sourceJson(table, loop.source))
        .update({{"instructions", shifted(loop.instructions)},
                 {"count", table.hasCounts ? Json(loop.count) : Json()},
                 {"weight", loop.weight},
                 {"cyclesPerIteration", loop.cyclesPerIteration},
                 {"limit", {{"kind", loop.limit.kind}, {"name", loop.limit.name}}},
                 {"portCycles", loop.portCycles},
                 {"dispatchCycles", loop.dispatchCycles},
                 {"chainCycles", loop.chainCycles},
                 {"chain", shifted(loop.chain)},
                 {"hasCall", loop.hasCall},
                 {"region", loop.region.empty() ? Json() : Json(loop.region)},
                 {"caveats", loop.caveats}});
}

} // namespace

std::pair<std::string, uint32_t> PortsOptions::fileAndLine() const {
  const auto [file, number] = llvm::StringRef(subject).rsplit(':');
  if (uint32_t line = 0; !number.getAsInteger(10, line))
    return {file.str(), line};
  return {isAssembly(subject) ? subject : assembly, 0};
}

void showPorts(Session &session, const PortsOptions &options) {
  const Selection selection = select(session, options);
  Json json;
  Json compared;
  for (const FilePorts::Copy &copy : selection.copies) {
    InstructionTable table = *selection.ports->tableOf(copy, "", session.progress);
    const TablePointer other =
        options.compareWith.empty()
            ? nullptr
            : selection.ports->tableOf(copy, options.compareWith, session.progress);
    if (options.labelsSpills)
      addSpills(session, *selection.ports->code, copy, table);
    if (!session.wantsJson) {
      session.out.page(pageOf(table, other.get()).page);
      continue;
    }
    addTable(table, json);
    if (other)
      addTable(*other, compared);
  }
  if (!compared.is_null())
    json["comparison"] = std::move(compared);
  if (session.wantsJson)
    session.out.json(json);
}

} // namespace heatlens
