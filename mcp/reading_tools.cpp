// The tools that only read a profile.
#include "mcp/abridge.h"
#include "mcp/listing.h"
#include "present/allocations_page.h"
#include "present/change_wording.h"
#include "present/diff_page.h"
#include "present/doctor_page.h"
#include "present/fields_page.h"
#include "present/function_page.h"
#include "present/hottest_lists.h"
#include "present/table_json.h"
#include "present/table_text.h"
#include "present/waits_page.h"
#include "queries/table_choice.h"

namespace heatlens {
namespace {

constexpr const char *proveIt = "To prove a change, pass it to `try` as `patch`.";

Json withNext(Json answer, const std::string &next) {
  answer["next"] = next;
  return answer;
}

/// The lists beside the one that has pages.
Json sideLists(const ToolCall &call, const Json &whole, llvm::ArrayRef<const char *> keys) {
  constexpr size_t usualEntries = 3;
  Json lists = Json::object();
  for (const char *key : keys) {
    const size_t most = call.get("detail", usualEntries);
    lists[key] = abridged(picked(whole, key), most)[key];
    if (whole.at(key).size() > most)
      lists["notes"].push_back(
          text("`{0}` has {1} of {2} entries; `detail` gives more.", key, most, whole[key].size()));
  }
  return lists;
}

Json findingsTool(ToolCall &call) { return listingOfFindings(call, 5); }

Json linesTool(ToolCall &call) {
  constexpr size_t mostLines = 2000;
  std::vector<FollowedHotLine> lines =
      askHottestLines({call.snapshotWithSources(), mostLines}, call.progress);
  if (const std::string file = call.get("file"); !file.empty()) {
    const InputFile mustExist(file);
    std::erase_if(lines, [path = canonicalPath(file)](const FollowedHotLine &line) {
      return line.now.path != path;
    });
  }
  call.notifyOf(doubtsAboutLists(call.index()));
  Json list = pickedOfEach(jsonOf(call.index(), lines)["lines"], {"file", "line", "cost", "stale"});
  for (const auto &[entry, line] : llvm::zip(list, lines)) {
    entry["cost"] = line.cost / std::max(1U, call.index().recording().runs);
    if (call.index().metric().isAdditive())
      entry["share"] = call.index().info().shareOf(line.cost);
    if (line.function != none)
      entry["function"] = displayName(call.index(), line.function);
  }
  return withNext(listingOf(call, "lines", list, {}),
                  "`callers` tells who calls a function, and `ports` shows a line's instructions.");
}

Json neighboursOf(ToolCall &call, FunctionId function, llvm::ArrayRef<Neighbour> neighbours,
                  bool areCallers) {
  Json list = Json::array();
  CurrentLines edits;
  for (const Neighbour &neighbour : neighbours) {
    Json &entry =
        list.emplace_back(Json{{"function", displayName(call.index(), neighbour.function)},
                               {"share", call.index().info().shareOf(neighbour.samples)},
                               {"inlined", neighbour.isInlined}});
    if (neighbour.calls > 0)
      entry["calls"] = neighbour.calls;
    if (const std::optional<FollowedLine> site =
            askCallSite(call.snapshotWithSources(), areCallers ? neighbour.function : function,
                        neighbour, edits, call.progress))
      entry.update({{"file", site->path}, {"line", site->current}, {"stale", site->isStale}});
  }
  return list;
}

Json callersTool(ToolCall &call) {
  const FunctionAnswer found =
      askFunction(call.snapshotWithSources(), call.get("function"), 0, call.progress);
  Json answer =
      listingOf(call, "callers", neighboursOf(call, found.function, found.callers, true), {});
  answer.update(sideLists(
      call, {{"callees", neighboursOf(call, found.function, found.callees, false)}}, "callees"));
  answer.update(abridged(costJson(call.index(), {found.function, found.totals}), 0));
  return withNext(answer, "Call `callers` on the first caller to go further up.");
}

Json loopsTool(ToolCall &call) {
  constexpr size_t mostLoops = 200;
  CurrentLines edits;
  const LoopsAnswer found = askLoops(call.snapshotWithSources(), edits, call.progress);
  call.notifyOf(doubtsAboutWaits(*found.index));
  const Json whole = Json::parse(jsonTextOf(found, mostLoops));
  Json list = Json::array();
  for (const Json &loop : whole["loops"]) {
    Json &entry = list.emplace_back(
        picked(loop, {"file", "line", "share", "stale", "verdict", "explanation"}));
    if (loop["measured"].is_object())
      entry["measured"] = picked(loop["measured"], {"cause", "cyclesPerIteration", "parts"});
  }
  return withNext(listingOf(call, "loops", list, {.limit = 5, .detail = 5, .linesAfter = 3}),
                  found.index->recording().counted.measuresCycles()
                      ? proveIt
                      : "Call `record` with `counts` to learn why these loops are slow.");
}

Json waitsTool(ToolCall &call) {
  CurrentLines edits;
  const WaitsAnswer found = askWaits(call.snapshotWithSources(), edits, call.progress);
  call.notifyOf(doubtsAboutWaits(*found.index));
  const Json whole = jsonOf(found);
  Json answer = listingOf(call, "waits", whole["waits"], {.limit = 5, .detail = 2});
  answer.update(sideLists(call, whole, "threads"));
  answer["wall"] = whole["wall"];
  return withNext(answer, text("A wait that is `idle` holds nothing up. {0}", proveIt));
}

Json fieldsTool(ToolCall &call) {
  CurrentLines edits;
  const FieldsAnswer found =
      askFields(call.snapshotWithSources(), call.get("type"), edits, call.progress);
  call.notifyOf(doubtsAboutWaits(*found.index));
  Json whole = jsonOf(found);
  for (Json &type : whole["types"])
    type["fields"] = pickedOfEach(type["fields"], {"name", "type", "offset", "size", "cost"});
  whole["variables"] = pickedOfEach(whole["variables"], {"name", "cost"});
  Json answer = listingOf(call, "types", whole["types"], {.limit = 3, .detail = 6});
  answer.update(sideLists(call, whole, {"variables", "sharing"}));
  answer["unresolved"] = abridged(whole["unresolved"], 0);
  return withNext(answer, found.orders.empty()
                              ? "Call `fields` with a `type` for a better order, with its patch."
                              : proveIt);
}

Json allocationsTool(ToolCall &call) {
  CurrentLines edits;
  Json whole = jsonOf(askAllocations(call.snapshotWithSources(), edits, call.progress), SIZE_MAX);
  for (Json &line : whole["lines"])
    line.erase("text");
  Json answer = listingOf(call, "lines", whole["lines"], {.limit = 5, .detail = 2});
  answer["meaning"] = "allocations and bytes of one run";
  answer["sampled"] = whole["sampled"];
  return withNext(answer, proveIt);
}

Json portsTool(ToolCall &call) {
  const std::vector<TableAnswer> tables = askTables(call, {call.get("code")}, {});
  return withNext(
      listingOf(call, "table", pageOf(tables.front(), {.isBrief = true, .isNarrow = true}).page),
      proveIt);
}

Json diffTool(ToolCall &call) {
  const std::shared_ptr<const Comparison> comparison = call.compare();
  if (!comparison)
    throw Error("there is nothing to compare with. Call `record` again, or give `base`");
  const DiffAnswer found = askDiff(comparison, call.progress);
  call.notifyOf(found.problems);
  const auto entryOf = [&](const Change &change) {
    return picked(changeJson(change, call.index().info()), {"label", "trend", "replaced"});
  };
  Json lines = Json::array();
  for (const LineChange *change : notable(found.lines))
    lines.emplace_back(entryOf(*change)).update({{"file", change->path}, {"line", change->line}});
  Json functions = Json::array();
  for (const FunctionChange *change : notable(comparison->functions))
    functions.emplace_back(entryOf(*change))["function"] = nameOf(*change);
  Json answer = listingOf(call, "lines", lines, {});
  answer.update(sideLists(call, {{"functions", functions}}, "functions"));
  answer.update(abridged(picked(jsonOf(found), {"trend", "low", "high", "reason", "wall"}), 0));
  answer["summary"] = describeProgram(*comparison);
  return withNext(answer, "Two recordings resolve only large changes. `try` and `race` resolve a "
                          "few percent, and compare the output.");
}

Json doctorTool(ToolCall &call) {
  return withNext(listingOf(call, "report", pageOf(askDoctor(call), call.currentFolder)),
                  "Follow the fix under each problem, and call `record` again.");
}

} // namespace

std::vector<Tool> readingTools() {
  using Type = ToolField::Type;
  std::vector<Tool> tools = {
      {"findings",
       "What to do first",
       "Ranks what makes the recorded program slow: loops, waits, the allocator, page faults and "
       "system calls. Each finding has its source, its share of the time, evidence and advice.",
       {},
       {{"findings", Type::Objects, "The costliest first.", true}},
       findingsTool},
      {"lines",
       "Hottest lines",
       "Lists the project's costliest source lines, each with the library code under it.",
       {{"file", Type::Text, "Only the lines of this source file."}},
       {{"lines", Type::Objects, "The costliest first.", true}},
       linesTool},
      {"callers",
       "Callers and callees",
       "Tells who calls a function and what it calls, with each call's line and share.",
       {{"function", Type::Text, "Its name, or a part of that.", true}},
       {{"displayName", Type::Text, "The function that was found."},
        {"selfShare", Type::Number, "Without its calls."},
        {"inclusiveShare", Type::Number, "With its calls."},
        {"callers", Type::Objects, "The costliest first.", true},
        {"callees", Type::Objects, "The costliest first."}},
       callersTool},
      {"loops",
       "Hottest loops",
       "Lists the costliest loops. After `record` with `counts`, it splits the cycles of each into "
       "branches, memory, core and other causes.",
       {},
       {{"loops", Type::Objects, "The costliest first.", true}},
       loopsTool},
      {"waits",
       "Waits and locks",
       "Tells where threads waited for locks, input, sleeps or each other, and who held the lock.",
       {},
       {{"wall", Type::Number, "The run's wall time."},
        {"waits", Type::Objects, "The longest first.", true},
        {"threads", Type::Objects, "The busiest first."}},
       waitsTool},
      {"fields",
       "Cost of data",
       "Gives the cost of each struct's fields, their layout, and false sharing between threads.",
       {{"type", Type::Text, "Only this struct, with a patch for a better order if there is one."}},
       {{"types", Type::Objects, "The costliest first.", true},
        {"variables", Type::Objects, "Globals, and elements behind pointers."},
        {"sharing", Type::Objects, "Cache lines that threads fight over."},
        {"unresolved", Type::Number, "The share of loads and stores that have no name."}},
       fieldsTool},
      {"allocations",
       "Allocations",
       "Lists the lines that allocate most. It needs a `record` with `allocations`.",
       {},
       {{"lines", Type::Objects, "The most allocations first.", true},
        {"sampled", Type::Flag, "The counts are estimates."}},
       allocationsTool},
      {"ports",
       "Instructions",
       "Shows a function's hot machine code, with each instruction's time and the data that it "
       "touches.",
       {{"code", Type::Text, "A function's name, or FILE:LINE.", true}},
       {{"table", Type::Texts, "Lines of text.", true}},
       portsTool},
      {"diff",
       "Compare two recordings",
       "Tells which lines and functions changed between two recordings, beyond noise.",
       {{"base", Type::Text, "The earlier recording (the one that `record` replaced)."}},
       {{"summary", Type::Text, "The verdict on the whole program.", true},
        {"trend", Type::Text, "faster, slower or steady. Null if they cannot be compared."},
        {"reason", Type::Text, "Why they cannot."},
        {"low", Type::Number, "The 95% interval of the new time over the old."},
        {"high", Type::Number, "Its other end."},
        {"wall", Type::Object, "The same for wall time."},
        {"lines", Type::Objects, "The largest change first.", true},
        {"functions", Type::Objects, "The largest change first."}},
       diffTool},
      {"doctor",
       "Why is nothing shown",
       "Says which inputs were found, where all samples went, and how to fix what is missing.",
       {},
       {{"report", Type::Texts, "Lines of text.", true}},
       doctorTool}};
  std::ranges::transform(tools, tools.begin(), withListing);
  return tools;
}

} // namespace heatlens
