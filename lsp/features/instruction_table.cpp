#include "indexer/profile/names.h"
#include "lsp/features/features.h"
#include "lsp/features/listing.h"
#include "providers/evictions/values.h"
#include "providers/ports/cpu_choice.h"
#include "providers/ports/table_text.h"

#include <llvm/Support/JSON.h>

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
  std::vector<uint32_t> places;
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

/// Streams the answer, since a tree of ten thousand rows takes longer to build than they do.
class TableWriter {
public:
  TableWriter(const Query &query, const Found &found, llvm::raw_ostream &out)
      : query_(query), table_(*found.table), json_(out) {
    json_.object([&] {
      writeHead(found.copies);
      json_.attributeArray(
          "costs", [&] { llvm::for_each(table_.costs, [&](const auto &cost) { write(cost); }); });
      json_.attributeArray("sources", [&] {
        llvm::for_each(table_.sources, [&](const auto &source) { write(source); });
      });
      json_.attributeArray("instructions", [&] {
        llvm::for_each(table_.rows, [&](const auto &row) { write(row); });
      });
      json_.attributeArray(
          "loops", [&] { llvm::for_each(table_.loops, [&](const auto &loop) { write(loop); }); });
    });
  }

private:
  void put(llvm::StringRef key, const Json &value) {
    json_.attributeBegin(key);
    json_.rawValue(serialize(value));
    json_.attributeEnd();
  }

  void writeHead(llvm::ArrayRef<FilePorts::Copy> copies) {
    Json names = Json::array();
    for (const FilePorts::Copy &copy : copies)
      names.push_back(displayNameOf(copy.function->name));
    put("name", table_.name);
    put("displayName", displayNameOf(table_.name));
    put("origin", table_.origin);
    put("copies", names);
    put("copy", query_.copy);
    put("cpu", {{"name", table_.cpu.name},
                {"origin", table_.cpu.origin},
                {"triple", table_.cpu.triple},
                {"dispatchWidth", table_.cpu.dispatchWidth}});
    put("cpus", modelledCpus(table_.cpu));
    put("resources", table_.resources);
    put("unit", table_.isTime ? "ns" : "count");
    put("notes", table_.notes);
  }

  void writeLocation(const InstructionTable::Source *source) {
    if (!source || source->path.empty())
      return json_.attribute("location", nullptr);
    const bool isOwn = source->path == query_.ports->code->path;
    std::string &uri = uris_[source->path];
    if (uri.empty())
      uri = isOwn ? query_.uri : query_.uris.of(source->path);
    const uint32_t line = isOwn && source->line <= query_.places.size()
                              ? query_.places[source->line - 1]
                              : source->line;
    json_.attributeObject("location", [&] {
      json_.attribute("uri", llvm::StringRef(uri));
      json_.attributeObject("range", [&] {
        for (const char *end : {"start", "end"})
          json_.attributeObject(end, [&] {
            json_.attribute("line", line - 1);
            json_.attribute("character", 0);
          });
      });
    });
  }

  void write(const InstructionCost &cost) {
    json_.rawValue(serialize({{"uops", cost.uops},
                              {"latency", cost.latency},
                              {"rthroughput", cost.reciprocalThroughput},
                              {"pressure", cost.pressure}}));
  }

  void write(const InstructionTable::Source &source) {
    json_.object([&] {
      writeLocation(&source);
      json_.attribute("text", llvm::StringRef(source.text));
      json_.attribute("inlinedFrom", llvm::StringRef(source.inlinedFrom));
    });
  }

  void write(const InstructionTable::Row &row) {
    json_.object([&] {
      json_.attribute("text", row.displayText());
      json_.attribute("address", row.address);
      if (row.cost != none)
        json_.attribute("cost", row.cost);
      if (row.source != none)
        json_.attribute("source", row.source);
      if (row.count)
        json_.attribute("count", row.count);
      if (!row.spill.empty())
        put("spill", row.spill);
      if (!row.measured.empty())
        put("measured", row.measured);
    });
  }

  void write(const LoopModel &loop) {
    json_.object([&] {
      writeLocation(loop.source == none ? nullptr : &table_.sources[loop.source]);
      put("instructions", loop.instructions);
      put("count", loop.count);
      put("cyclesPerIteration", loop.cyclesPerIteration);
      put("caption", captionOf(loop, table_));
      put("caveats", loop.caveats);
    });
  }

  const Query &query_;
  const InstructionTable &table_;
  llvm::json::OStream json_;
  llvm::StringMap<std::string> uris_;
};

void answerTable(Server &server, const Json &params, const Reply &reply) {
  Document &document = server.workspace.documentIn(params);
  document.code.withPorts(
      reply, [&server, &document, params, reply,
              line = lineOf(params.at("position"))](const Tracked<FilePorts> &ports) {
        server.tasks.startFor(
            reply, "Modelling instructions",
            [reply, query = queryOf(document, ports, line, params)](const Progress &progress) {
              std::string json;
              llvm::raw_string_ostream out(json);
              const TableWriter writer(query, find(query, progress), out);
              return [reply, json = std::move(json)] { reply.withText(json); };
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
