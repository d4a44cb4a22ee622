#include "present/port_notes.h"

#include "indexer/assembly/assembly.h"
#include "present/captions.h"
#include "present/loop_verdicts.h"
#include "present/table_notes.h"
#include "providers/hotness/temperature.h"

namespace heatlens {
namespace {

constexpr const char *showTable = "heatlens.showInstructionTable";

std::string busiestPortOf(const InstructionTable &table, const InstructionCost &cost) {
  const auto busiest = llvm::max_element(cost.pressure);
  const size_t alike = llvm::count(cost.pressure, *busiest);
  return *busiest == 0 ? "no port"
                       : text("{0} {1:F2}{2}", table.resources[busiest - cost.pressure.begin()],
                              *busiest, alike > 1 ? text(" +{0}", alike - 1) : "");
}

} // namespace

Analysis PortNotes::analysis() {
  return {"ports", "Modelling", [](llvm::StringRef) { return true; },
          [](const CodeQuestion &question) {
            return question.heat && !question.heat->snapshot.sources->code().hasBinary();
          },
          [](const CodeQuestion &question,
             const Progress &progress) -> std::shared_ptr<const CodeAnnotator> {
            return std::make_shared<PortNotes>(askPorts(question, progress));
          }};
}

PortNotes::PortNotes(const PortsAnswer &answer) : ports(answer.ports) {
  if (!ports->code->heat)
    addAssemblyNotes();
  for (const FileCode::Function &function : ports->code->functions)
    if (function.heat->totals.self > 0)
      annotations.push_back({.kind = deservesLens(*function.heat, ports->code->snapshot)
                                         ? AnnotationKind::Lens
                                         : AnnotationKind::Action,
                             .line = CompiledLine(function.line),
                             .label = "instruction table",
                             .command = {showTable},
                             .endLine = CompiledLine(function.endLine)});
  addLoops(answer.staleLoops);
}

void PortNotes::addAssemblyNotes() {
  for (const auto &[number, line] : ports->lines) {
    const InstructionTable &table = *line.table;
    const uint32_t cost = table.rows[line.rows.front()].cost;
    annotations.push_back(
        {AnnotationKind::Hint, CompiledLine(number),
         cost == none ? "not in the " + table.cpu.name + " model"
                      : text("{0} · latency {1} · {2}", plural(table.costs[cost].uops, "µop"),
                             table.costs[cost].latency, busiestPortOf(table, table.costs[cost]))});
    if (line.rows.front() == 0)
      annotations.push_back({.kind = AnnotationKind::Lens,
                             .line = CompiledLine(number),
                             .label = "instruction table for " + table.cpu.name,
                             .command = {showTable},
                             .endLine = CompiledLine(table.rows.back().line)});
  }
}

Basis<CompiledLine> PortNotes::basisOf(const FilePorts::Loop &loop) const {
  Basis<CompiledLine> basis;
  for (const uint32_t index : loop.model().sources)
    if (const InstructionTable::Source &source = loop.table->sources[index];
        source.path == ports->code->path)
      addToBasis(*ports->code, source.line, basis);
  return basis;
}

Basis<CompiledLine> PortNotes::basisOf(CompiledLine line) const {
  const auto loop = verdicts_.find(uint32_t(line));
  Basis<CompiledLine> basis =
      loop == verdicts_.end() ? Basis<CompiledLine>() : basisOf(loop->second);
  addToBasis(*ports->code, uint32_t(line), basis);
  return basis;
}

void PortNotes::addLoops(const std::set<uint32_t> &staleLoops) {
  const FileCode &code = *ports->code;
  const std::optional<CompiledUnit> &compiled = code.units.front()->compiled;
  for (const auto &[line, loop] : ports->loops) {
    const LoopModel &model = loop.model();
    if (code.heat && (!isHot(model.isOutsideLoops ? model.selfCount : model.count,
                             code.snapshot.index->info()) ||
                      (model.measured && model.measured->isInherited)))
      continue;
    // With too few samples for its cycles, a loop is not worth a lens.
    if (code.heat && model.measured && !model.measured->causes &&
        code.snapshot.index->recording().counted.measuresCycles())
      continue;
    const bool isStale = staleLoops.contains(line);
    const char *prefix = !compiled || compiled->isOptimized ? "" : "at -O0, ";
    annotations.push_back(
        {.kind = AnnotationKind::Lens,
         .line = CompiledLine(line),
         .label = isStale ? staleVerdict : prefix + verdictOf(model, *loop.table),
         .command = {showTable, Command::Subject::Line, {{"loop", loop.index.value_or(0)}}},
         .basis = basisOf(loop),
         .staleLabel = code.heat ? staleVerdict : ""});
    if (code.heat && !model.measured)
      annotations.push_back({.kind = AnnotationKind::Lens,
                             .line = CompiledLine(line),
                             .label = "measure",
                             .details = "Measure why this loop is slow",
                             .command = {"heatlens.measureLoops"}});
    if (!hasVerdict(model) || isStale)
      continue;
    verdicts_[line] = loop;
    if (const uint32_t culprit = model.measured ? model.measured->culprit() : model.pileUp;
        culprit != none)
      verdicts_.try_emplace(loop.table->rows[culprit].line, loop);
  }
}

void PortNotes::explain(CompiledLine number, llvm::StringRef, Page &out) const {
  constexpr size_t mostShown = 8;
  if (const auto loop = verdicts_.find(uint32_t(number)); loop != verdicts_.end()) {
    Page verdict;
    verdict.paragraph((loop->second.index ? "This loop: " : "This function, outside its loops: ") +
                      strong(verdictOf(loop->second.model(), *loop->second.table)));
    for (const Words &sentence : explanationOf(loop->second.model(), *loop->second.table))
      verdict.item(sentence);
    // The conclusion comes first.
    out = verdict.append(out);
  }
  const auto found = ports->lines.find(uint32_t(number));
  if (found == ports->lines.end() || (ports->code->heat && found->second.count == 0))
    return;
  const FilePorts::Line *line = &found->second;

  const InstructionTable &table = *line->table;
  std::vector<uint32_t> rows = line->rows;
  std::erase_if(rows, [&](uint32_t row) {
    return table.hasCounts() && !table.metric.isTime() && table.rows[row].count == 0;
  });
  out.paragraph(summarizeRows(table, rows));
  if (line->copies > 1)
    out += text(", in the hottest of {0:N} functions with this code", line->copies);
  out += Words::button("table", {showTable});
  for (const uint32_t at : llvm::ArrayRef(rows).take_front(mostShown)) {
    const InstructionTable::Row &row = table.rows[at];
    out.row(text("{0,-34} {1}", displayTextOf(row),
                 row.cost == none ? "not in the model"
                                  : text("latency {0,-2} {1}", table.costs[row.cost].latency,
                                         busiestPortOf(table, table.costs[row.cost]))));
    if (const std::string data = dataOf(row); !data.empty())
      out += "  " + data;
  }
  if (rows.size() > mostShown)
    out.row(text("and {0:N} more", rows.size() - mostShown));
  if (const InstructionTable::Row &first = table.rows[rows.front()];
      !ports->code->heat && first.cost != none) {
    const InstructionCost &cost = table.costs[first.cost];
    out.paragraph(text("Reciprocal throughput {0:F2}", cost.reciprocalThroughput));
    for (const auto &[resource, cycles] : llvm::zip(table.resources, cost.pressure))
      out += cycles > 0 ? text(" · {0} {1:F2}", resource, cycles) : "";
  }
  std::set<std::string> doubts;
  for (const uint32_t at : rows)
    if (const std::string doubt = describe(table.rows[at].contradictions);
        !doubt.empty() && doubts.insert(doubt).second)
      out.paragraph(words("⚠ The model is wrong for {0}: {1}",
                          Words::code(displayTextOf(table.rows[at])), doubt));
}

} // namespace heatlens
