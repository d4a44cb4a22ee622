#include "providers/present/port_notes.h"

#include "indexer/assembly/assembly.h"
#include "providers/hotness/temperature.h"
#include "providers/present/captions.h"
#include "providers/present/loop_verdicts.h"
#include "providers/present/table_text.h"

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

std::shared_ptr<const CodeAnnotator> model(const AnalysisInput &input, const Progress &progress) {
  const auto ports = std::make_shared<FilePorts>(
      input.heat ? std::make_shared<FileCode>(input.heat, FileCode::Origin::BinaryIfAny, progress)
                 : std::make_shared<FileCode>(Snapshot(), input.path,
                                              loadAssembly(input.path, *input.inputs, progress)),
      TableOptions::from(input.inputs->settings(), progress));
  ports->tabulateHotCode(progress);
  return std::make_shared<PortNotes>(ports);
}

} // namespace

Analysis PortNotes::analysis() {
  return {"ports", "Modelling", [](llvm::StringRef) { return true; },
          [](const AnalysisInput &input) {
            return input.heat && !input.heat->snapshot.sources->code().hasBinary();
          },
          model};
}

PortNotes::PortNotes(std::shared_ptr<const FilePorts> modelled) : ports(std::move(modelled)) {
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
  addLoops();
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

void PortNotes::addLoops() {
  const FileCode &code = *ports->code;
  const std::optional<CompiledUnit> &compiled = code.units.front()->compiled;
  for (const auto &[line, loop] : ports->loops) {
    const LoopModel &model = loop.model();
    if (code.heat && (!isHot(model.count, code.snapshot.index->info()) ||
                      (model.measured && model.measured->isInherited)))
      continue;
    annotations.push_back({.kind = AnnotationKind::Lens,
                           .line = CompiledLine(line),
                           .label = (!compiled || compiled->isOptimized ? "" : "at -O0, ") +
                                    verdictOf(model, *loop.table),
                           .command = {showTable, Command::Subject::Line, {{"loop", loop.index}}}});
    if (code.heat && !model.measured)
      annotations.push_back({.kind = AnnotationKind::Lens,
                             .line = CompiledLine(line),
                             .label = "measure",
                             .details = "Measure why this loop is slow",
                             .command = {"heatlens.measureLoops"}});
    if (!hasVerdict(model))
      continue;
    verdicts_[line] = loop;
    if (const uint32_t culprit = model.measured ? model.measured->culprit : model.pileUp;
        culprit != none)
      verdicts_.try_emplace(loop.table->rows[culprit].line, loop);
  }
}

void PortNotes::explain(CompiledLine number, llvm::StringRef, Prose &out) const {
  constexpr size_t mostShown = 8;
  if (const auto loop = verdicts_.find(uint32_t(number)); loop != verdicts_.end()) {
    Prose verdict;
    verdict.paragraph()
        .plain("This loop: ")
        .bold(verdictOf(loop->second.model(), *loop->second.table));
    for (const std::string &sentence : explanationOf(loop->second.model(), *loop->second.table))
      verdict.item().withCode(sentence);
    // The conclusion comes first.
    out.spans.insert(out.spans.begin(), verdict.spans.begin(), verdict.spans.end());
  }
  const auto found = ports->lines.find(uint32_t(number));
  if (found == ports->lines.end() || (ports->code->heat && found->second.count == 0))
    return;
  const FilePorts::Line *line = &found->second;

  const InstructionTable &table = *line->table;
  std::vector<uint32_t> rows = line->rows;
  std::erase_if(rows, [&](uint32_t row) {
    return table.hasCounts && !table.isTime && table.rows[row].count == 0;
  });
  out.paragraph().plain(summarizeRows(table, rows));
  if (line->copies > 1)
    out.plain(text(", in the hottest of {0:N} functions with this code", line->copies));
  out.button("table", {showTable});
  for (const uint32_t at : llvm::ArrayRef(rows).take_front(mostShown)) {
    const InstructionTable::Row &row = table.rows[at];
    out.listing(text("{0,-34} {1}", row.displayText(),
                     row.cost == none ? "not in the model"
                                      : text("latency {0,-2} {1}", table.costs[row.cost].latency,
                                             busiestPortOf(table, table.costs[row.cost]))));
  }
  if (rows.size() > mostShown)
    out.listing(text("and {0:N} more", rows.size() - mostShown));
  if (const InstructionTable::Row &first = table.rows[rows.front()];
      !ports->code->heat && first.cost != none) {
    const InstructionCost &cost = table.costs[first.cost];
    out.paragraph().plain(text("Reciprocal throughput {0:F2}", cost.reciprocalThroughput));
    for (const auto &[resource, cycles] : llvm::zip(table.resources, cost.pressure))
      out.plain(cycles > 0 ? text(" · {0} {1:F2}", resource, cycles) : "");
  }
  std::set<std::string> doubts;
  for (const uint32_t at : rows)
    if (const InstructionTable::Row &row = table.rows[at];
        !row.measured.empty() && doubts.insert(row.measured).second)
      out.paragraph()
          .plain("⚠ The model is wrong for ")
          .code(row.displayText())
          .plain(": " + row.measured);
}

} // namespace heatlens
