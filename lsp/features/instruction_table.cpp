#include "indexer/profile/names.h"
#include "lsp/features/features.h"
#include "lsp/features/listing.h"
#include "providers/evictions/values.h"
#include "providers/json_stream.h"
#include "providers/ports/cpu_choice.h"
#include "providers/ports/table_text.h"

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
  FolderUris uris;
};

Query queryOf(const Document &document, const Tracked<FilePorts> &ports, uint32_t line,
              const Json &params) {
  return {ports.result,
          document.code.evictions().result,
          ports.lines->originalNear(line),
          valueOr<std::string>(params, "cpu", ""),
          optionalNumber(params, "copy").value_or(0),
          document.uri,
          ports.lines->places(),
          document.folder()->uris()};
}

struct Found {
  std::vector<FilePorts::Copy> copies;
  TablePointer table;
};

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
  return found;
}

class TableWriter {
public:
  TableWriter(const Query &query, const Found &found, JsonStream &json)
      : query_(query), found_(found), table_(*found.table), json_(json) {}

  void write() {
    putHead();
    json_.putObjects("costs", table_.costs, [&](const InstructionCost &cost) {
      json_.put("uops", cost.uops);
      json_.put("latency", cost.latency);
      json_.put("rthroughput", cost.reciprocalThroughput);
      json_.put("pressure", cost.pressure);
    });
    json_.putObjects("sources", table_.sources, [&](const auto &source) { putSource(source); });
    putFiles();
    json_.putObjects("instructions", table_.rows, [&](const auto &row) { putRow(row); });
    json_.putObjects("loops", table_.loops, [&](const LoopModel &loop) {
      if (loop.source != none)
        json_.put("source", loop.source);
      json_.put("instructions", loop.instructions);
      json_.put("count", loop.count);
      json_.put("cyclesPerIteration", loop.cyclesPerIteration);
      json_.put("caption", captionOf(loop, table_));
      json_.put("caveats", loop.caveats);
    });
  }

private:
  void putHead() {
    std::vector<std::string> names;
    for (const FilePorts::Copy &copy : found_.copies)
      names.push_back(displayNameOf(copy.function->name));
    json_.put("name", table_.name);
    json_.put("displayName", displayNameOf(table_.name));
    json_.put("origin", table_.origin);
    json_.put("copies", names);
    json_.put("copy", query_.copy);
    json_.attributeObject("cpu", [&] {
      json_.put("name", table_.cpu.name);
      json_.put("origin", table_.cpu.origin);
      json_.put("triple", table_.cpu.triple);
      json_.put("dispatchWidth", table_.cpu.dispatchWidth);
    });
    json_.put("cpus", modelledCpus(table_.cpu));
    json_.put("resources", table_.resources);
    json_.put("unit", table_.isTime ? "ns" : "count");
    json_.put("notes", table_.notes);
  }

  void putSource(const InstructionTable::Source &source) {
    const bool isOwn = source.path == query_.ports->code->path;
    const std::vector<uint32_t> &places = *query_.places;
    if (!source.path.empty())
      json_.put("file", files_.try_emplace(source.path, files_.size()).first->second);
    json_.put("line",
              (isOwn && source.line <= places.size() ? places[source.line - 1] : source.line) - 1);
    json_.put("text", source.text);
    if (!source.inlinedFrom.empty())
      json_.put("inlinedFrom", source.inlinedFrom);
  }

  void putFiles() {
    std::vector<std::string> uris(files_.size());
    for (const auto &[path, index] : files_)
      uris[index] = path == query_.ports->code->path ? query_.uri : query_.uris.of(path);
    json_.put("files", uris);
  }

  void putRow(const InstructionTable::Row &row) {
    json_.put("text", row.displayText());
    json_.put("address", row.address);
    if (row.cost != none)
      json_.put("cost", row.cost);
    if (row.source != none)
      json_.put("source", row.source);
    if (row.count)
      json_.put("count", row.count);
    if (!row.spill.empty())
      json_.put("spill", row.spill);
    if (!row.measured.empty())
      json_.put("measured", row.measured);
  }

  const Query &query_;
  const Found &found_;
  const InstructionTable &table_;
  JsonStream &json_;
  std::map<std::string, size_t> files_;
};

void answerTable(Server &server, const Json &params, const Reply &reply) {
  Document &document = server.workspace.documentIn(params);
  document.code.withPorts(
      reply, [&server, &document, params, reply,
              line = lineOf(params.at("position"))](const Tracked<FilePorts> &ports) {
        server.tasks.startFor(
            reply, "Modelling instructions",
            [reply, query = queryOf(document, ports, line, params)](const Progress &progress) {
              const Found found = find(query, progress);
              std::string json = JsonStream::objectText(
                  [&](JsonStream &out) { TableWriter(query, found, out).write(); });
              return [reply, json = std::move(json)]() mutable { reply.withText(std::move(json)); };
            });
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
  Document &document = server.workspace.document(argument.at("uri"));
  document.code.withPorts(reply, [&server, &document, argument, reply,
                                  line = lineOf(argument)](const Tracked<FilePorts> &ports) {
    server.tasks.startFor(
        reply, "Modelling instructions",
        [&server, reply, argument,
         query = queryOf(document, ports, line, argument)](const Progress &progress) {
          return [&server, reply, location = writeListing(query, argument, progress)] {
            server.client.showDocument(location);
            reply(location);
          };
        });
  });
}

} // namespace

void addInstructionTable(Server &server) {
  server.rpc.onRequest("heatlens/instructionTable", std::bind_front(answerTable, std::ref(server)));
  server.onCommand("heatlens.showInstructionTable", std::bind_front(showTable, std::ref(server)));
}

} // namespace heatlens
