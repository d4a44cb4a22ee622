#include "indexer/profile/names.h"
#include "lsp/features/features.h"
#include "lsp/features/listing.h"
#include "providers/ports/spill_labels.h"
#include "providers/present/eviction_notes.h"
#include "providers/present/port_notes.h"
#include "providers/present/table_json.h"
#include "providers/present/table_text.h"

namespace heatlens {
namespace {

/// All that finding a table needs, so that it can be done off the main thread.
struct Query {
  std::shared_ptr<const FilePorts> ports;
  std::shared_ptr<const FileEvictions> evictions;
  uint32_t line = 0;
  std::string cpu;
  size_t copy = 0;
  std::string uri;
  /// For each line of the code's text, where it is now.
  std::shared_ptr<const std::vector<uint32_t>> places;
  /// For the other files.
  std::shared_ptr<CurrentLines> edits;
  FolderUris uris;
};

/// Runs `work` in the background, once the document's ports are there.
void withQuery(Server &server, const Json &params, CurrentLine line, const Reply &reply,
               const std::function<Tasks::Then(const Query &, const Progress &)> &work) {
  server.workspace.withDocument(params, reply, [=, &server](Document &document) {
    document.code.whenReady<PortNotes>(
        reply, [=, &server, &document](const PortNotes &notes, const LineMap<CompiledLine> &lines) {
          const auto evictions = document.code.resultOf<EvictionNotes>();
          const Query query = {notes.ports,
                               evictions ? evictions->evictions : nullptr,
                               uint32_t(lines.originalNear(line)),
                               valueOr<std::string>(params, "cpu", ""),
                               optionalNumber(params, "copy").value_or(0),
                               document.uri,
                               lines.places(),
                               server.workspace.currentLines(),
                               document.folder()->uris()};
          server.tasks.startFor(reply, "Modelling instructions",
                                [=](const Progress &progress) { return work(query, progress); });
        });
  });
}

struct Found {
  std::vector<FilePorts::Copy> copies;
  TablePointer table;
};

/// The text that the code was compiled from, or "" if that is lost.
llvm::StringRef compiledText(const FileCode &code, const LoadedCode &unit, llvm::StringRef path) {
  for (const auto &[unitPath, file] : llvm::zip(unit.paths, unit.code.files))
    if (llvm::sys::path::filename(unitPath) == llvm::sys::path::filename(path))
      if (const FileCode::SourceText &source = code.textOf(unitPath, file.md5); source.path == path)
        return source.content;
  return "";
}

/// Moves the sources of a table to where their lines are now.
TablePointer followEdits(const TablePointer &table, const LoadedCode &unit, const Query &query) {
  const FileCode &code = *query.ports->code;
  std::map<std::string, std::shared_ptr<const std::vector<uint32_t>>> places = {
      {code.path, query.places}};
  std::shared_ptr<InstructionTable> moved;
  for (const auto &[index, source] : llvm::enumerate(table->sources)) {
    const auto [known, isNew] = places.try_emplace(source.path);
    if (const llvm::StringRef compiled =
            isNew && !source.path.empty() ? compiledText(code, unit, source.path) : "";
        !compiled.empty())
      known->second = query.edits->since(source.path, compiled).places();
    const auto &lines = known->second;
    if (!lines || source.line > lines->size() || (*lines)[source.line - 1] == source.line)
      continue;
    moved = moved ? moved : std::make_shared<InstructionTable>(*table);
    moved->sources[index].line = (*lines)[source.line - 1];
  }
  return moved ? moved : table;
}

Found find(const Query &query, const Progress &progress) {
  Found found = {query.ports->copiesAt(query.line, progress)};
  if (query.copy >= found.copies.size())
    fail("There is no copy {0}: {1} have this code.", query.copy,
         plural(found.copies.size(), "function"));
  const FilePorts::Copy &copy = found.copies[query.copy];
  found.table = query.ports->tableOf(copy, query.cpu, progress);
  if (query.evictions && !copy.unit->compiled) {
    const auto labelled = std::make_shared<InstructionTable>(*found.table);
    for (const CodePointer &unit : query.evictions->code->units)
      if (labelSpillsOfSameCode(*query.evictions->code, *unit, *copy.function, *labelled))
        break;
    found.table = labelled;
  }
  found.table = followEdits(found.table, *copy.unit, query);
  return found;
}

std::string tableText(const Query &query, const Found &found) {
  const std::string &own = query.ports->code->path;
  const auto uriOf = [&](const std::string &path) {
    return path == own ? query.uri : query.uris.of(path);
  };
  const auto lineOf = [](const InstructionTable::Source &source) { return source.line - 1; };
  return JsonStream::objectText([&](JsonStream &json) {
    std::vector<std::string> names;
    for (const FilePorts::Copy &copy : found.copies)
      names.push_back(displayNameOf(copy.function->name));
    json.put("copies", names);
    json.put("copy", query.copy);
    putIndexedTable(*found.table, {uriOf, lineOf}, json);
  });
}

void answerTable(Server &server, const Json &params, const Reply &reply) {
  withQuery(server, params, lineOf(params.at("position")), reply,
            [reply](const Query &query, const Progress &progress) {
              return [reply, json = tableText(query, find(query, progress))]() mutable {
                reply.withText(std::move(json));
              };
            });
}

Json writeListing(const Query &query, const Json &argument, const Progress &progress) {
  const Found found = find(query, progress);
  const InstructionTable &table = *found.table;
  const auto otherCpu = valueOr<std::string>(argument, "compareWith", "");
  const TablePointer other =
      otherCpu.empty() ? nullptr
                       : query.ports->tableOf(found.copies[query.copy], otherCpu, progress);
  const TablePage page = pageOf(table, other.get());
  size_t row =
      std::ranges::find(table.rows, query.line, &InstructionTable::Row::line) - table.rows.begin();
  if (const auto loop = optionalNumber(argument, "loop"); loop && *loop < table.loops.size())
    row = table.loops[*loop].instructions.front();
  return saveListing(displayNameOf(table.name) + ".ports", page.page,
                     row > 0 && row < table.rows.size() ? page.linesOfRows[row] : 1);
}

void showTable(Server &server, const Json &argument, const Reply &reply) {
  withQuery(server, argument, lineOf(argument), reply,
            [&server, reply, argument](const Query &query, const Progress &progress) {
              return [&server, reply, location = writeListing(query, argument, progress)] {
                server.client.showDocument(location);
                reply(location);
              };
            });
}

} // namespace

void addInstructionTable(Server &server) {
  server.rpc.onRequest("heatlens/instructionTable", std::bind_front(answerTable, std::ref(server)));
  server.onCommand("heatlens.showInstructionTable", std::bind_front(showTable, std::ref(server)));
}

} // namespace heatlens
