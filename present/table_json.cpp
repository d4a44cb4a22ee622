#include "present/table_json.h"

#include "indexer/names/names.h"
#include "present/cause_words.h"
#include "present/loop_verdicts.h"
#include "present/table_notes.h"
#include "present/wording.h"
#include "providers/cpu/cpu_choice.h"

namespace heatlens {
namespace {

using TableList = llvm::ArrayRef<TablePointer>;

void putHead(const InstructionTable &table, JsonStream &json) {
  json.put("name", table.name);
  json.put("displayName", displayNameOf(table.name));
  json.put("shorterNames", shorterNames(displayNameOf(table.name)));
  json.put("origin", originOf(table.origin));
  json.put("stale", table.isStale);
  json.put("resources", table.resources);
  json.put("unit", unitOf(table.metric));
  json.put("notes", notesOf(table));
}

void putCost(const InstructionCost &cost, JsonStream &json) {
  json.put("uops", cost.uops);
  json.put("latency", cost.latency);
  json.put("rthroughput", cost.reciprocalThroughput);
}

void putRow(const InstructionTable::Row &row, JsonStream &json) {
  json.put("address", row.address);
  if (const std::string spill = spillOf(row); !spill.empty())
    json.put("spill", spill);
  if (!row.spilled.empty())
    json.put("allocatorsSpill", true);
  if (row.movesSpill)
    json.put("binarysSpill", row.data);
  if (const std::string data = dataOf(row); !data.empty())
    json.put("data", data);
  if (!row.contradictions.empty())
    json.put("measured", describe(row.contradictions));
  if (row.taken)
    json.put("branch", biasOf(row));
}

void putParts(const LoopMeasurement &measured, size_t firstRow, JsonStream &json) {
  constexpr std::array keys = {"core",    "memory", "branches", "storeToLoad",
                               "atomics", "calls",  "kernel",   "unexplained"};
  const Causes &causes = *measured.causes;
  Json parts;
  Json shares;
  Json evidence = Json::object();
  for (const auto &[key, share, culprit] :
       llvm::zip_equal(keys, causes.breakdown.shares, causes.culprits)) {
    parts[key] = share * measured.cycles;
    shares[key] = share;
    if (share == 0 || culprit.row == none)
      continue;
    const SimulatedCosts &costs =
        culprit.isInCallee ? culprit.simulated.callee : culprit.simulated.own;
    evidence[key] = {{"instruction", culprit.row + firstRow}};
    if (!costs.cycles.empty())
      evidence[key].update({{"mispredictions", costs.mispredictions},
                            {"firstCacheMisses", costs.firstCacheMisses},
                            {"secondCacheMisses", costs.secondCacheMisses},
                            {"tlbMisses", costs.tlbMisses}});
  }
  json.putOrNull("parts", measured.cycles > 0, parts);
  json.put("partShares", shares);
  json.put("overlapShare", causes.breakdown.overlap);
  json.put("evidence", evidence);
  json.putOrNull("modelExcess", causes.breakdown.modelExcess > 0, causes.breakdown.modelExcess);
}

void putMeasurement(const LoopMeasurement &measured, size_t firstRow, JsonStream &json) {
  const bool hasCycles = measured.cycles > 0;
  const Cause cause = measured.cause();
  json.put("counted", measured.isCounted);
  json.put("iterations", measured.iterations);
  json.putOrNull("entries", measured.isCounted, measured.entries);
  json.putOrNull("cyclesPerIteration", hasCycles, measured.cycles);
  json.putOrNull("error", measured.error > 0, measured.error);
  json.putOrNull("nanoseconds", measured.nanoseconds > 0, measured.nanoseconds);
  json.putOrNull("idealCycles", measured.idealCycles > 0, measured.idealCycles);
  json.put("cause", nameOf(cause));
  json.put("inInnerLoop", measured.isInherited);
  json.putOrNull("instruction", measured.culprit() != none, measured.culprit() + firstRow);
  json.put("share", measured.share);
  json.put("selfShare", measured.selfShare);
  json.put("selfCause",
           nameOf(measured.selfCauses ? measured.selfCauses->breakdown.largest() : Cause::Unknown));
  json.putOrNull("saving", cause != Cause::Unknown,
                 measured.causes ? measured.share * measured.causes->breakdown[cause] : 0);
  if (measured.causes)
    putParts(measured, firstRow, json);
  else
    json.attribute("parts", nullptr);
}

/// `firstRow` is the index of the table's first row in the list.
void putLoop(const InstructionTable &table, const LoopModel &loop, size_t firstRow,
             JsonStream &json) {
  const auto shifted = [&](std::vector<uint32_t> rows) {
    for (uint32_t &row : rows)
      row += firstRow;
    return rows;
  };
  json.put("instructions", shifted(loop.instructions));
  json.put("outsideLoops", loop.isOutsideLoops);
  json.put("caption", loop.isOutsideLoops ? "" : captionOf(loop, table));
  json.put("weight", loop.weight);
  json.put("cyclesPerIteration", loop.cyclesPerIteration);
  json.put("limit", Json{{"kind", kindOf(loop.limit)}, {"name", nameOf(loop.limit)}});
  json.put("portCycles", loop.portCycles);
  json.put("dispatchCycles", loop.dispatchCycles);
  json.put("chainCycles", loop.chainCycles);
  json.put("chain", shifted(loop.chain));
  json.put("hasCall", loop.hasCall);
  json.putOrNull("region", !loop.region.empty(), loop.region);
  json.put("caveats", caveatsOf(loop, table));
  if (loop.measured)
    json.attributeObject("measured", [&] { putMeasurement(*loop.measured, firstRow, json); });
  else
    json.attribute("measured", nullptr);
  json.putOrNull("pileUp", loop.pileUp != none, loop.pileUp + firstRow);
  if (hasVerdict(loop)) {
    json.put("verdict", verdictOf(loop, table));
    json.attributeArray("explanation", [&] {
      for (const Words &sentence : explanationOf(loop, table))
        json.value(sentence.str());
    });
  }
}

void putPlace(const InstructionTable &table, uint32_t source, JsonStream &json) {
  json.putOrNull("file", source != none, source == none ? "" : table.sources[source].path);
  json.putOrNull("line", source != none, source == none ? 0 : table.sources[source].line);
}

void putFlatRow(const InstructionTable &table, const InstructionTable::Row &row, JsonStream &json) {
  json.put("text", row.text);
  putRow(row, json);
  putPlace(table, row.source, json);
  json.put("function", table.name);
  json.putOrNull("count", table.hasCounts(), row.count);
  json.putOrNull("weight", table.hasCounts(), row.weight);
  if (table.hasExecutions)
    json.put("executions", row.executions);
  if (row.taken)
    json.put("taken", *row.taken);
  json.put("modelled", row.cost != none);
  Json pressure = Json::object();
  if (row.cost == none) {
    for (const char *key : {"uops", "latency", "rthroughput"})
      json.attribute(key, nullptr);
  } else {
    putCost(table.costs[row.cost], json);
    for (const auto &[resource, cycles] :
         llvm::zip(table.resources, table.costs[row.cost].pressure))
      if (cycles > 0)
        pressure[resource] = cycles;
  }
  json.put("pressure", pressure);
}

/// Three digits, to fit a narrow column.
std::string columnLabel(double cycles) {
  return cycles == 0      ? ""
         : cycles < 9.995 ? text("{0:F2}", cycles)
         : cycles < 99.95 ? text("{0:F1}", cycles)
                          : text("{0:F0}", cycles);
}

void putPressure(const std::vector<double> &pressure, JsonStream &json) {
  json.put("pressure", pressure);
  json.attributeArray("pressureLabels", [&] {
    for (const double cycles : pressure)
      json.value(columnLabel(cycles));
  });
}

void putIteration(const InstructionTable &table, const LoopModel &loop, JsonStream &json) {
  uint64_t uops = 0;
  std::vector<double> pressure(table.resources.size());
  for (const uint32_t row : loop.instructions) {
    if (table.rows[row].cost == none)
      continue;
    const InstructionCost &cost = table.costs[table.rows[row].cost];
    uops += cost.uops;
    for (auto [sum, cycles] : llvm::zip(pressure, cost.pressure))
      sum += cycles;
  }
  json.put("uops", uops);
  putPressure(pressure, json);
}

void putFlatTables(TableList tables, JsonStream &json) {
  const InstructionTable &first = *tables.front();
  putHead(first, json);
  json.put("cpu", first.cpu.name);
  json.put("cpuOrigin", originOf(first.cpu));
  json.put("triple", first.cpu.triple);
  json.attributeArray("instructions", [&] {
    for (const auto &table : tables)
      for (const InstructionTable::Row &row : table->rows)
        json.object([&] { putFlatRow(*table, row, json); });
  });
  json.attributeArray("loops", [&] {
    size_t firstRow = 0;
    for (const auto &table : tables) {
      for (const LoopModel &loop : table->loops)
        json.object([&] {
          putLoop(*table, loop, firstRow, json);
          putPlace(*table, loop.source, json);
          json.putOrNull("count", table->hasCounts(), loop.count);
        });
      firstRow += table->rows.size();
    }
  });
  if (first.outsideLoops)
    json.attributeObject("outsideLoops", [&] {
      putLoop(first, *first.outsideLoops, 0, json);
      putPlace(first, first.outsideLoops->source, json);
    });
}

Json spansJson(const Words &sentences) {
  Json spans = Json::array();
  for (const Span &span : sentences.spans())
    spans.push_back({{"text", span.text}, {"code", span.kind == Span::Kind::Code}});
  return spans;
}

void putIndexedTable(const InstructionTable &table,
                     llvm::function_ref<std::string(const std::string &)> uriOf, JsonStream &json) {
  putHead(table, json);
  json.put("cpu", Json{{"name", table.cpu.name},
                       {"origin", originOf(table.cpu)},
                       {"triple", table.cpu.triple},
                       {"dispatchWidth", table.cpu.dispatchWidth}});
  json.put("cpus", modelledCpus(table.cpu));
  json.putObjects("costs", table.costs, [&](const InstructionCost &cost) {
    putCost(cost, json);
    putPressure(cost.pressure, json);
    json.put("rthroughputLabel", columnLabel(cost.reciprocalThroughput));
  });

  std::map<std::string, size_t> files;
  std::vector<std::string> uris;
  json.putObjects("sources", table.sources, [&](const InstructionTable::Source &source) {
    if (!source.path.empty()) {
      const auto [file, isNew] = files.try_emplace(source.path, uris.size());
      if (isNew)
        uris.push_back(uriOf(source.path));
      json.put("file", file->second);
    }
    json.put("line", source.line - 1);
    if (source.isStale)
      json.put("stale", true);
    json.put("text", source.text);
    if (!source.inlinedFrom.empty())
      json.put("inlinedFrom", source.inlinedFrom);
  });
  json.put("files", uris);

  json.putObjects("instructions", table.rows, [&](const InstructionTable::Row &row) {
    json.put("text", displayTextOf(row));
    putRow(row, json);
    if (row.cost != none)
      json.put("cost", row.cost);
    if (row.source != none)
      json.put("source", row.source);
    if (row.count)
      json.put("count", row.count);
    if (row.weight) {
      json.put("weight", row.weight);
      json.put("label", shortLabel(row.weight, table.metric));
    }
  });
  json.putObjects("loops", table.loops, [&](const LoopModel &loop) {
    putLoop(table, loop, 0, json);
    putIteration(table, loop, json);
    json.put("explanationSpans", spansJson(Words::join(explanationOf(loop, table), " ")));
    if (loop.source != none)
      json.put("source", loop.source);
    json.put("count", loop.count);
  });
}

} // namespace

std::string flatJsonOf(llvm::ArrayRef<TableAnswer> answers) {
  std::vector<TablePointer> tables;
  std::vector<TablePointer> others;
  for (const TableAnswer &answer : answers) {
    tables.push_back(answer.table);
    if (answer.other)
      others.push_back(answer.other);
  }
  return JsonStream::objectText([&](JsonStream &json) {
    putFlatTables(tables, json);
    if (!others.empty())
      json.attributeObject("comparison", [&] { putFlatTables(others, json); });
  });
}

std::string jsonTextOf(const LoopsAnswer &answer, size_t limit) {
  return JsonStream::objectText([&](JsonStream &json) {
    json.putObjects("loops", llvm::ArrayRef(answer.loops).take_front(limit),
                    [&](const PlacedLoop &loop) {
                      LoopModel model = loop.model();
                      if (loop.isStale)
                        model.markStale();
                      putLoop(*loop.table, model, 0, json);
                      const FollowedLine place = loop.place.value_or(FollowedLine());
                      json.putOrNull("file", loop.place.has_value(), place.path);
                      json.putOrNull("line", loop.place.has_value(), uint32_t(place.current));
                      json.put("function", loop.table->name);
                      json.put("count", model.count);
                      json.put("share", answer.index->info().shareOf(model.selfCount));
                      json.put("stale", loop.isStale);
                    });
    json.put("profile", summaryJson(*answer.index));
  });
}

std::string indexedJsonOf(const TableAnswer &answer,
                          llvm::function_ref<std::string(const std::string &)> uriOf) {
  constexpr size_t labelWidth = 56;
  std::vector<std::string> names;
  std::vector<std::string> labels;
  for (const FilePorts::Copy &copy : answer.copies) {
    names.push_back(displayNameOf(copy.function->name));
    labels.push_back(shortName(names.back(), labelWidth));
  }
  return JsonStream::objectText([&](JsonStream &json) {
    json.put("copies", names);
    json.put("copyLabels", labels);
    json.put("copy", answer.copy);
    putIndexedTable(*answer.table, uriOf, json);
  });
}

} // namespace heatlens
