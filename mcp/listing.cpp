#include "mcp/listing.h"

#include "mcp/abridge.h"
#include "present/findings_page.h"
#include "present/metric_words.h"
#include "present/terminal_text.h"
#include "queries/source_lines.h"
#include "queries/waits.h"

namespace heatlens {
namespace {

Json withSource(Json entry, uint32_t linesAfter) {
  constexpr size_t longestLine = 160;
  if (!entry.is_object() || !entry.value("file", Json()).is_string() ||
      !entry.value("line", Json()).is_number())
    return entry;
  const uint32_t line = entry["line"];
  for (const auto &[number, source] : askSourceLines(entry["file"], line, line + linesAfter))
    entry["source"].push_back(text("{0}: {1}", number, source.substr(0, longestLine)));
  return entry;
}

} // namespace

Tool withListing(Tool tool) {
  using Type = ToolField::Type;
  const std::initializer_list<ToolField> inputs = {
      {"profile", Type::Text, "The recording or profile (the newest in the folder)."},
      {"event", Type::Text, "What to count, such as wall or allocations (CPU time)."},
      {"thread", Type::Text, "Only this thread, by id or name."},
      {"from", Type::Number, "Only the recording from this second on."},
      {"to", Type::Number, "Only the recording up to this second."},
      {"offset", Type::Count, "Entries to skip."},
      {"limit", Type::Count, "Entries to give at most."},
      {"detail", Type::Count, "Entries to give of each list within an entry."}};
  llvm::append_range(tool.inputs, inputs);
  llvm::append_values(
      tool.outputs, ToolField{"meaning", Type::Text, "What the profile's figures measure."},
      ToolField{"more", Type::Object, "If the list goes on: the arguments for its next page."});
  return tool;
}

Json listingOf(ToolCall &call, const char *key, const Json &list, const ListStyle &style) {
  // Whoever gives a limit wants more than the usual few kilobytes.
  const size_t mostBytes = call.arguments.contains("limit") ? 16'000 : 3'500;
  const auto finish = [&](const Json &entry) {
    return withSource(abridged(entry, call.get("detail", style.detail)), style.linesAfter);
  };
  const ListPage page = pageOfList(list, call.get<size_t>("offset"), call.get("limit", style.limit),
                                   mostBytes, finish);
  Json answer = {{key, page.entries}};
  if (const IndexPointer &index = call.project().loaded().snapshot.index)
    answer["meaning"] = meaningOfCounts(index->metric()) + "; shares are fractions";
  if (page.nextOffset) {
    answer["more"] = call.arguments;
    answer["more"]["offset"] = *page.nextOffset;
  }
  return answer;
}

Json listingOf(ToolCall &call, const char *key, const Page &page) {
  const std::string drawn = terminalTextOf(page, /*hasColour=*/false);
  Json lines = Json::array();
  for (const llvm::StringRef line : splitLines(drawn))
    if (!line.empty())
      lines.push_back(line.str());
  return listingOf(call, key, lines, {.limit = lines.size()});
}

Json listingOfFindings(ToolCall &call, size_t usualLimit) {
  CurrentLines edits;
  const FindingsAnswer found =
      askFindings(call.snapshotWithSources(), edits, SIZE_MAX, call.progress);
  call.notifyOf(doubtsAboutWaits(*found.index));
  Json answer = listingOf(call, "findings",
                          pickedOfEach(jsonOf(found, call.currentFolder)["findings"],
                                       {"kind", "file", "line", "share", "cause", "stale",
                                        "summary", "evidence", "next"}),
                          {.limit = usualLimit, .linesAfter = 3});
  const bool lacksCauses =
      found.index->metric().isTime() && !found.index->recording().counted.measuresCycles();
  answer["next"] =
      found.findings.empty()
          ? "Call `doctor`, which says why no line has samples. The program may lack -g."
          : text("Write a patch for the first finding with a line and pass it to `try` as `patch`, "
                 "or call "
                 "`try` without one to let it search.{0}",
                 lacksCauses ? " To learn first why the code is slow, call `record` with `counts`."
                             : "");
  return answer;
}

} // namespace heatlens
