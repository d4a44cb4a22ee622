#include "present/table_text.h"

#include "indexer/assembly/assembly.h"
#include "indexer/names/names.h"
#include "present/loop_verdicts.h"
#include "present/metric_words.h"
#include "present/table_notes.h"
#include <llvm/ADT/Sequence.h>

namespace heatlens {
namespace {

/// The columns of one CPU. Resources that no instruction uses are left out.
class Columns {
public:
  explicit Columns(const InstructionTable &table) : table_(table) {
    for (size_t resource = 0; resource < table.resources.size(); ++resource)
      if (llvm::any_of(table.costs,
                       [&](const InstructionCost &cost) { return cost.pressure[resource] > 0; }))
        used_.push_back(resource);
    // All names of a model start alike.
    const llvm::StringRef first = table.resources.front();
    const auto isShared = [&](size_t size) {
      return llvm::all_of(table.resources, [&](llvm::StringRef name) {
        return name.size() > size + 1 && name.starts_with(first.take_front(size));
      });
    };
    for (size_t size = 1; isShared(size); ++size)
      prefix_ = llvm::isUpper(first[size]) ? size : prefix_;
  }

  enum class Ports { All, Busiest, None };
  Ports ports = Ports::All;

  std::string heading() const {
    std::string line = "uops  lat  rthr ";
    if (ports != Ports::All)
      return line + (ports == Ports::Busiest ? " busiest port" : "");
    for (const size_t resource : used_)
      line += text(" {0,4}", table_.resources[resource].substr(prefix_));
    return line;
  }

  std::string of(size_t row) const {
    if (table_.rows[row].cost == none)
      return text("{0}", llvm::left_justify("not in the model", heading().size()));
    const InstructionCost &cost = table_.costs[table_.rows[row].cost];
    std::string line =
        text("{0,4} {1,4} {2,5:F2} ", cost.uops, cost.latency, cost.reciprocalThroughput);
    if (ports != Ports::All)
      return line + (ports == Ports::Busiest ? text(" {0,-12}", busiestOf(cost)) : "");
    for (const size_t resource : used_) {
      const double cycles = cost.pressure[resource];
      line += text(" {0}", llvm::right_justify(
                               cycles == 0   ? "-"
                               : cycles < 10 ? text("{0:F2}", cycles)
                                             : text("{0:F0}", cycles),
                               std::max<size_t>(4, table_.resources[resource].size() - prefix_)));
    }
    return line;
  }

private:
  std::string busiestOf(const InstructionCost &cost) const {
    const auto most = llvm::max_element(cost.pressure);
    return *most == 0 ? "-"
                      : text("{0} {1:F2}",
                             table_.resources[most - cost.pressure.begin()].substr(prefix_), *most);
  }

  const InstructionTable &table_;
  std::vector<size_t> used_;
  size_t prefix_ = 0;
};

std::string placeOf(const InstructionTable::Source &source) {
  return text("{0}:{1}", source.path.empty() ? "?" : llvm::sys::path::filename(source.path),
              source.line);
}

std::string captionOf(const InstructionTable::Source &source) {
  const std::string caption =
      text("{0}{1}  {2}", placeOf(source), source.isStale ? " (since edited)" : "", source.text);
  return llvm::StringRef(caption).rtrim().str();
}

char letterOf(size_t loop) { return loop < 26 ? char('A' + loop) : '+'; }

/// What a brief page has.
struct Excerpt {
  Excerpt(const InstructionTable &table, bool isBrief)
      : loops(table.loops.size()), hasRow(table.rows.size(), true) {
    constexpr size_t mostRows = 150;
    constexpr size_t mostLoops = 3;
    if (!isBrief || table.rows.size() <= mostRows || (!table.hasCounts() && loops == 0))
      return;
    hasRow.assign(hasRow.size(), false);
    size_t rows = 0;
    for (loops = 0; loops < std::min(mostLoops, table.loops.size()); ++loops) {
      const LoopModel &loop = table.loops[loops];
      if (loops > 0 &&
          (loop.weight < table.loops[0].weight / 10 || rows + loop.instructions.size() > mostRows))
        break;
      for (const uint32_t row : loop.instructions)
        rows += !std::exchange(hasRow[row], true);
    }
    // An interpreter's loop has many hot paths, and a function may have no loop at all.
    auto hottest = llvm::to_vector(llvm::seq<uint32_t>(table.rows.size()));
    const auto countOf = [&](uint32_t row) { return table.rows[row].weight; };
    std::ranges::stable_sort(hottest, std::greater(), countOf);
    for (const uint32_t row : hottest)
      if (rows < mostRows / 2 && countOf(row) > countOf(hottest.front()) / 10)
        rows += !std::exchange(hasRow[row], true);
  }

  size_t loops;
  llvm::SmallVector<bool> hasRow;
};

void addLoops(const InstructionTable &table, const InstructionTable *other, size_t count,
              Page &page) {
  for (const auto &[index, loop] : llvm::enumerate(llvm::ArrayRef(table.loops).take_front(count))) {
    page.heading(text("{0}{1}{2}",
                      loop.region.empty() ? text("Loop {0}", letterOf(index))
                                          : text("Region {0} ({1})", letterOf(index), loop.region),
                      loop.source == none ? "" : " at " + placeOf(table.sources[loop.source]),
                      table.hasCounts() ? ", count " + shortLabel(loop.count, table.metric) : ""));
    if (hasVerdict(loop))
      page.item(strong(verdictOf(loop, table)), "  ");
    for (const Words &sentence : explanationOf(loop, table))
      page.item(sentence, "  ");
    page.item({captionOf(loop, table), hasVerdict(loop) ? Tone::Quiet : Tone::Plain}, "  ");
    if (other)
      page.item(captionOf(other->loops[index], *other), "  ");
    for (const std::string &caveat : caveatsOf(loop, table))
      page.detail(caveat, 2);
  }
  if (const std::optional<LoopModel> &outside = table.outsideLoops) {
    page.heading("Outside loops, count " + shortLabel(outside->count, table.metric));
    page.item(strong(verdictOf(*outside, table)), "  ");
    for (const Words &sentence : explanationOf(*outside, table))
      page.item(sentence, "  ");
  }
}

} // namespace

TablePage pageOf(const TableAnswer &answer, TableStyle style) {
  const InstructionTable &table = *answer.table;
  const InstructionTable *other = answer.other.get();
  const Excerpt excerpt(table, style.isBrief);
  TablePage result;
  Page &page = result.page;
  page.heading(text("{0} · {1} {2}", displayNameOf(table.name),
                    plural(table.rows.size(), "instruction"), originOf(table.origin)));
  for (const std::string &note : notesOf(table))
    page.paragraph(quiet(note));
  page.gap();
  addLoops(table, other, excerpt.loops, page);

  // The innermost loop's letter wins.
  std::vector<size_t> loopOf(table.rows.size(), SIZE_MAX);
  for (const auto &[index, loop] :
       llvm::enumerate(llvm::ArrayRef(table.loops).take_front(excerpt.loops)))
    for (const uint32_t row : loop.instructions)
      if (loopOf[row] == SIZE_MAX ||
          loop.instructions.size() < table.loops[loopOf[row]].instructions.size())
        loopOf[row] = index;
  Columns columns(table);
  Columns otherColumns(other ? *other : table);
  constexpr size_t textWidth = 36;
  constexpr size_t textStart = 20;
  constexpr size_t room = Page::terminalColumns - textStart - textWidth - 2;
  if (style.isNarrow && (other || columns.heading().size() > room)) {
    columns.ports = other ? Columns::Ports::None : Columns::Ports::Busiest;
    otherColumns.ports = columns.ports;
  }
  const auto line = [&](llvm::StringRef count, char loop, llvm::StringRef address,
                        llvm::StringRef instruction, llvm::StringRef own, llvm::StringRef others) {
    // A long instruction gets a line of its own, so that the columns stay in place.
    if (instruction.size() > textWidth)
      page.row(text("{0,8} {1} {2,7}  {3}", std::exchange(count, {}), loop,
                    std::exchange(address, {}), std::exchange(instruction, {})));
    return text("{0,8} {1} {2,7}  {3} {4}{5}", count, loop, address,
                llvm::left_justify(instruction, textWidth), own,
                other ? "  │ " + others.str() : "");
  };
  const std::string heading =
      line("count", ' ', "address", table.cpu.name + (other ? " | " + other->cpu.name : ""),
           columns.heading(), otherColumns.heading());
  uint32_t source = none;
  size_t shown = 0;
  for (const auto &[at, row] : llvm::enumerate(table.rows)) {
    if (!excerpt.hasRow[at])
      continue;
    if (shown > 0 && !excerpt.hasRow[at - 1])
      page.row(quiet("         ⋮"));
    constexpr size_t rowsUnderHeading = 40;
    if (shown++ % rowsUnderHeading == 0) {
      page.gap();
      page.row(strong(heading));
    }
    if (row.source != none && std::exchange(source, row.source) != row.source &&
        !isAssembly(table.sources[source].path))
      page.row(quiet(captionOf(table.sources[source])));
    std::string rest;
    for (const std::string &note :
         {dataOf(row), spillOf(row), describe(row.contradictions), biasOf(row)})
      rest += note.empty() ? "" : "   ← " + note;
    result.linesOfRows.push_back(page.blocks.size() + 1);
    const std::string columnsOfRow =
        llvm::StringRef(line(row.weight ? shortLabel(row.weight, table.metric) : "",
                             loopOf[at] == SIZE_MAX ? ' ' : letterOf(loopOf[at]),
                             llvm::utohexstr(row.address, true), displayTextOf(row), columns.of(at),
                             other ? otherColumns.of(at) : ""))
            .rtrim()
            .str();
    const Tone tone = row.contradictions.empty() ? Tone::Plain : Tone::Bad;
    const bool isApart = style.isNarrow && !rest.empty() &&
                         columnsOfRow.size() + rest.size() >= Page::terminalColumns;
    page.row({isApart ? columnsOfRow : columnsOfRow + rest, tone});
    if (isApart)
      page.item({llvm::StringRef(rest).ltrim(), tone}, std::string(textStart, ' '));
  }
  if (shown < table.rows.size())
    page.paragraph(quiet(text("These are {0:N} of {1}, and {2} of {3}. --all shows all.", shown,
                              plural(table.rows.size(), "instruction"), excerpt.loops,
                              plural(table.loops.size(), "loop"))));
  if (style.isNarrow)
    page.fitTerminal();
  return result;
}

} // namespace heatlens
