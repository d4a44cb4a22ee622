#include "lsp/features/features.h"
#include "providers/ports/table_text.h"

namespace heatlens {
namespace {

const FilePorts::Line *instructionsAt(const Tracked<FilePorts> &ports, uint32_t line) {
  const auto found = ports->lines.find(ports.lines->originalOf(line).value_or(0));
  return found == ports->lines.end() ? nullptr : &found->second;
}

std::string busiestPortOf(const InstructionTable &table, const InstructionCost &cost) {
  const auto busiest = llvm::max_element(cost.pressure);
  const size_t alike = llvm::count(cost.pressure, *busiest);
  return *busiest == 0 ? "no port"
                       : text("{0} {1:F2}{2}", table.resources[busiest - cost.pressure.begin()],
                              *busiest, alike > 1 ? text(" +{0}", alike - 1) : "");
}

bool isHot(const FilePorts &ports, const LoopModel &loop) {
  return !ports.code->heat ||
         loop.count >= ports.code->snapshot.index->info().summary.hotThreshold();
}

} // namespace

void writeInstructions(const Document &document, uint32_t number, Markup &out) {
  constexpr size_t mostShown = 8;
  const Tracked<FilePorts> &ports = document.code.ports();
  const FilePorts::Line *line = ports ? instructionsAt(ports, number) : nullptr;
  if (!line || (ports->code->heat && line->count == 0))
    return;
  const InstructionTable &table = *line->table;
  std::vector<uint32_t> rows = line->rows;
  std::erase_if(rows, [&](uint32_t row) {
    return table.hasCounts && !table.isTime && table.rows[row].count == 0;
  });
  out.paragraph().plain(summarizeRows(table, rows));
  if (line->copies > 1)
    out.plain(text(", in the hottest of {0:N} functions with this code", line->copies));
  if (out.hasLinks())
    out.plain(" · ").link("table", "heatlens.showInstructionTable",
                          {{"uri", document.uri}, {"line", number - 1}});
  std::vector<std::string> listing;
  for (const uint32_t at : llvm::ArrayRef(rows).take_front(mostShown)) {
    const InstructionTable::Row &row = table.rows[at];
    listing.push_back(text("{0,-34} {1}", row.displayText(),
                           row.cost == none
                               ? "not in the model"
                               : text("latency {0,-2} {1}", table.costs[row.cost].latency,
                                      busiestPortOf(table, table.costs[row.cost]))));
  }
  if (rows.size() > mostShown)
    listing.push_back(text("and {0:N} more", rows.size() - mostShown));
  out.codeBlock(listing);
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

void addPortHints(const Document &document, uint32_t first, uint32_t last,
                  std::vector<Hint> &hints) {
  const Tracked<FilePorts> &ports = document.code.ports();
  if (!ports || ports->code->heat)
    return;
  for (uint32_t number = first; number <= last; ++number)
    if (const FilePorts::Line *line = instructionsAt(ports, number)) {
      const InstructionTable &table = *line->table;
      const uint32_t cost = table.rows[line->rows.front()].cost;
      hints.push_back(
          {number, cost == none
                       ? "not in the " + table.cpu.name + " model"
                       : text("{0} · latency {1} · {2}", plural(table.costs[cost].uops, "µop"),
                              table.costs[cost].latency, busiestPortOf(table, table.costs[cost]))});
    }
}

void addPortLenses(const Document &document, std::vector<Lens> &lenses) {
  const Tracked<FilePorts> &ports = document.code.ports();
  if (!ports)
    return;
  const auto add = [&](uint32_t line, uint32_t endLine, const std::string &title, Json argument) {
    argument.update({{"uri", document.uri}, {"line", line - 1}});
    lenses.push_back(
        {line, endLine, commandJson(title, "heatlens.showInstructionTable", std::move(argument))});
  };
  if (const Tracked<FileHeat> &heat = document.heat(); heat && ports->code->heat) {
    for (const FunctionHeat &function : heat->functions)
      if (const auto line = heat.lines->currentOf(function.line); line && function.totals.self > 0)
        add(*line, heat.lines->placeOf(function.endLine), "instruction table", Json::object());
  } else {
    for (auto entry = ports->lines.begin(); entry != ports->lines.end(); ++entry)
      if (const InstructionTable &table = *entry->second.table; entry->second.rows.front() == 0)
        add(ports.lines->placeOf(entry->first), ports.lines->placeOf(table.rows.back().line),
            "instruction table for " + table.cpu.name, Json::object());
  }
  const std::optional<CompiledUnit> &compiled = ports->code->units.front()->compiled;
  const bool isOptimized = !compiled || compiled->isOptimized;
  for (const auto &[original, loop] : ports->loops)
    if (const auto line = ports.lines->currentOf(original);
        line && isHot(*ports.result, loop.model()))
      add(*line, *line,
          (isOptimized ? "loop: " : "loop at -O0: ") + captionOf(loop.model(), *loop.table),
          {{"loop", loop.index}});
}

} // namespace heatlens
