#include "indexer/names/names.h"
#include "lsp/features/features.h"
#include "lsp/features/listing.h"
#include "present/eviction_notes.h"
#include "present/port_notes.h"
#include "present/table_json.h"
#include "present/table_text.h"

namespace heatlens {
namespace {

using UriOf = std::function<std::string(const std::string &path)>;
/// It is called in the background.
using Adapt = std::function<Tasks::Then(const TableAnswer &, const UriOf &)>;

void withTable(Server &server, const Json &params, CurrentLine line, const Reply &reply,
               const Adapt &adapt) {
  const auto ask = [=, &server](Document &document, const PortNotes &notes,
                                const LineMap<CompiledLine> &lines) {
    const auto evictions = document.code.resultOf<EvictionNotes>();
    const TableQuestion question = {.ports = notes.ports,
                                    .edits = lines.copyOfEdits(),
                                    .currentLines = server.workspace.currentLines(),
                                    .cpu = valueOr<std::string>(params, "cpu", ""),
                                    .otherCpu = valueOr<std::string>(params, "compareWith", ""),
                                    .evictions = evictions ? evictions->answer.file : nullptr};
    const UriOf uriOf = [own = notes.ports->code->path, uri = document.uri,
                         uris = document.folder()->uris()](const std::string &path) {
      return path == own ? uri : uris.of(path);
    };
    const size_t copy = optionalNumber(params, "copy").value_or(0);
    server.tasks.startFor(reply, "Modelling instructions", [=](const Progress &progress) {
      return adapt(askTable(question, line, copy, progress), uriOf);
    });
  };
  server.workspace.withDocument(params, reply, [=](Document &document) {
    document.code.whenReady<PortNotes>(reply, std::bind_front(ask, std::ref(document)));
  });
}

void answerTable(Server &server, const Json &params, const Reply &reply) {
  withTable(server, params, lineOf(params.at("position")), reply,
            [reply](const TableAnswer &answer, const UriOf &uriOf) {
              return [reply, json = indexedJsonOf(answer, uriOf)]() mutable {
                reply.withText(std::move(json));
              };
            });
}

Json writeListing(const TableAnswer &answer, const Json &argument) {
  const InstructionTable &table = *answer.table;
  const TablePage page = pageOf(answer);
  size_t row =
      std::ranges::find(table.rows, answer.line, &InstructionTable::Row::line) - table.rows.begin();
  if (const auto loop = optionalNumber(argument, "loop"); loop && *loop < table.loops.size())
    row = table.loops[*loop].instructions.front();
  return saveListing(displayNameOf(table.name) + ".ports", page.page,
                     row > 0 && row < table.rows.size() ? page.linesOfRows[row] : 1);
}

void showTable(Server &server, const Json &argument, const Reply &reply) {
  withTable(server, argument, lineOf(argument), reply,
            [&server, reply, argument](const TableAnswer &answer, const UriOf &) {
              return [&server, reply, location = writeListing(answer, argument)] {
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
