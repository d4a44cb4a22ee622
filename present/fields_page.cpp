#include "present/fields_page.h"

#include "indexer/names/names.h"
#include "indexer/support/shell.h"
#include "present/json.h"
#include "present/metric_words.h"
#include "present/order_words.h"
#include "providers/hotness/temperature.h"

#include <llvm/ADT/Sequence.h>

namespace heatlens {
namespace {

constexpr uint64_t lineBytes = StructHeat::cacheLineBytes;

std::vector<std::pair<uint64_t, LocalLine>> inOrder(const CostsByLine &accesses) {
  std::vector<std::pair<uint64_t, LocalLine>> ranked;
  for (const auto &[line, cost] : accesses)
    ranked.emplace_back(cost, line);
  std::ranges::stable_sort(ranked, std::greater(), [](const auto &entry) { return entry.first; });
  return ranked;
}

std::string nameOf(const LocalLine &line, const FieldsAnswer &answer, const std::string &folder) {
  const auto found = answer.lines.find(line);
  if (found == answer.lines.end())
    return "";
  const FollowedLine &now = found->second;
  return text("{0}:{1}{2}", printable(shortPath(now.path, folder)), uint32_t(now.current),
              now.isStale ? " (since edited)" : "");
}

std::string costLabel(uint64_t cost, const ProfileIndex &index) {
  return cost ? shortLabel(cost, index.metric()) : "";
}

/// Capitals are for the fields that are used.
char letterOf(const StructHeat &heat, size_t field) {
  constexpr size_t letters = 26;
  return char((heat.fields[field].isUsed ? 'A' : 'a') + field % letters);
}

/// A row for each cache line, and a letter for each byte.
void addPicture(const StructHeat &heat, const ProfileInfo &info, Page &page) {
  constexpr uint64_t mostLines = 8;
  for (const uint64_t line : llvm::seq(std::min(heat.cacheLines(), mostLines))) {
    page.row(quiet(text("{0,5} ", line * lineBytes)));
    for (const uint64_t byte :
         llvm::seq(line * lineBytes, std::min(heat.size, (line + 1) * lineBytes))) {
      const auto field =
          llvm::find_if(heat.fields, [&](const FieldHeat &each) { return each.overlaps(byte, 1); });
      if (field == heat.fields.end())
        page += quiet(".");
      else
        page += Words(std::string(1, letterOf(heat, field - heat.fields.begin())),
                      field->isUsed ? toneOfLevel(levelOf(field->cost, info)) : Tone::Quiet);
    }
  }
  if (heat.cacheLines() > mostLines)
    page.row(
        quiet(text("      and {0}", plural(heat.cacheLines() - mostLines, "more cache line"))));
}

Json placeJson(const LocalLine &line, const FieldsAnswer &answer) {
  const auto found = answer.lines.find(line);
  if (found == answer.lines.end())
    return {{"file", nullptr}, {"line", nullptr}};
  return {{"file", found->second.path},
          {"line", found->second.current},
          {"stale", found->second.isStale}};
}

Json accessesJson(const CostsByLine &accesses, const FieldsAnswer &answer) {
  Json list = Json::array();
  for (const auto &[cost, line] : inOrder(accesses))
    list.emplace_back(placeJson(line, answer))["cost"] =
        cost / std::max(1U, answer.index->recording().runs);
  return list;
}

} // namespace

std::string layoutSummaryOf(const StructHeat &heat) {
  return text("{0}{1} · {2} · {3:F0}% of what is fetched is used", plural(heat.size, "byte"),
              heat.padding() ? text(", {0} padding", heat.padding()) : "",
              plural(heat.cacheLines(), "cache line"), 100 * heat.usedShare());
}

Words linesOf(const CostsByLine &accesses, const FieldsAnswer &answer, const std::string &folder) {
  constexpr size_t mostShown = 3;
  std::vector<Words> parts;
  for (const auto &[cost, line] : inOrder(accesses))
    if (parts.size() < mostShown)
      parts.emplace_back(
          nameOf(line, answer, folder) +
          (accesses.size() > 1 ? text(" ({0})", costLabel(cost, *answer.index)) : ""));
  if (accesses.size() > mostShown)
    parts.emplace_back(text("and {0:N} more", accesses.size() - mostShown));
  return Words::join(parts, ", ");
}

std::string labelOf(const SpillHeat &spill) {
  return text("{0} of {1}", spill.isReload ? "reload" : "spill",
              spill.name.empty() ? "a temporary" : printable(spill.name));
}

const char *summaryOfSharing(bool isFalse) {
  return isFalse ? "false sharing: threads use different data on one cache line"
                 : "true sharing: threads update the same variable";
}

const char *adviceOnSharing(bool isFalse) {
  return isFalse
             ? "Give each thread's data a cache line of its own, as with alignas(64)."
             : "Give each thread its own copy and combine them at the end, or update less often.";
}

Words describeUse(const std::string &name, bool stores, const std::set<uint32_t> &threads,
                  const std::string &place) {
  constexpr size_t mostNamed = 4;
  return words("{0} is {1} at {2} by {3}.",
               name.empty() ? Words("Data with no name") : Words::code(printable(name)),
               stores ? "written" : "read", place,
               threads.size() > mostNamed ? plural(threads.size(), "thread")
                                          : text("thread{0} {1}", threads.size() > 1 ? "s" : "",
                                                 llvm::make_range(threads.begin(), threads.end())));
}

Page pageOf(const StructHeat &heat, const FieldsAnswer &answer, const std::string &folder) {
  // A longer struct has only the fields that are used.
  constexpr size_t mostListedWhole = 16;
  const ProfileIndex &index = *answer.index;
  Page page;
  page.heading(text("{0} · {1} ({2})", shortName(printable(heat.name), 60),
                    costLabel(heat.cost, index), percent(index.info().shareOf(heat.cost))));
  page += quiet("  " + nameOf({heat.place.path, heat.place.line}, answer, folder));
  page.paragraph(layoutSummaryOf(heat));
  if (const uint64_t enough = llvm::divideCeil(heat.usedBytes(), lineBytes);
      heat.usedCacheLines() > std::max<uint64_t>(1, enough))
    page.paragraph(text(
        "The fields that are used take {0} and lie on {1}. Side by side they would fit in {2}.",
        plural(heat.usedBytes(), "byte"), plural(heat.usedCacheLines(), "cache line"), enough));
  if (heat.size > lineBytes && 2 * heat.usedBytes() <= heat.size)
    page.paragraph(text("With its unused fields in a struct of their own, an array of these would "
                        "take about {0:F0}% of the cache lines.",
                        100 * double(heat.usedBytes()) / double(heat.size)));
  page.row(strong(text("{0,9} {1,6} {2,5}    field", "cost", "offset", "size")));
  for (const auto &[position, field] : llvm::enumerate(heat.fields)) {
    if (!field.isUsed && field.cost == 0 && heat.fields.size() > mostListedWhole)
      continue;
    page.row({text("{0,9}", costLabel(field.cost, index)),
              toneOfLevel(levelOf(field.cost, index.info()))});
    page += Words(text(" {0,6} {1,5}  {2} {3}", field.offset, field.size, letterOf(heat, position),
                       printable(field.name)),
                  field.isUsed ? Tone::Plain : Tone::Quiet);
    if (!field.accesses.empty())
      page += quiet("  " + nameOf(inOrder(field.accesses).front().second, answer, folder));
  }
  addPicture(heat, index.info(), page);
  return page;
}

Page pageOf(const FieldsAnswer &answer, size_t limit, const std::string &folder) {
  const DataHeat &heat = answer.heat;
  const ProfileIndex &index = *answer.index;
  Page page;
  if (heat.outsideStack == 0 && heat.structs.empty() && heat.spills.empty())
    return page.paragraph(
        "No sample lies at a load or a store in x86-64 code of yours that has debug information.");
  for (const SharingHeat &sharing : llvm::ArrayRef(heat.sharing).take_front(limit)) {
    page.heading(text("{0} in {1}", shortLabel(sharing.cost, index.metric()),
                      summaryOfSharing(sharing.isFalse)));
    for (const SharingHeat::Party &party : sharing.parties)
      page.item(
          describeUse(party.name, party.stores, party.threads, nameOf(party.line, answer, folder)),
          "  ");
    page.item(adviceOnSharing(sharing.isFalse), "  ").gap();
  }
  for (const auto &[position, each] :
       llvm::enumerate(llvm::ArrayRef(heat.structs).take_front(limit))) {
    page.append(pageOf(each, answer, folder));
    if (!answer.orders.empty())
      page.append(pageOf(answer.orders[position], folder));
    else if (isHot(each.cost, index.info()) && mayGainByOrder(each))
      page.paragraph(words("{0} looks for a better order, with the edit.",
                           Words::code("heatlens fields " + forShell(printable(each.name)))));
    page.gap();
  }
  const auto addRow = [&](uint64_t cost, const std::string &what, const Words &where) {
    page.row(text("{0,9}  {1}  ", costLabel(cost, index), shortName(what, 50)) +
             where.in(Tone::Quiet));
  };
  if (!heat.variables.empty())
    page.heading("Globals, and elements behind pointers");
  for (const VariableHeat &variable : llvm::ArrayRef(heat.variables).take_front(limit))
    addRow(variable.cost, printable(variable.name), linesOf(variable.accesses, answer, folder));
  if (!heat.spills.empty())
    page.heading("Spills and reloads");
  for (const SpillHeat &spill : llvm::ArrayRef(heat.spills).take_front(limit))
    addRow(spill.cost, labelOf(spill), nameOf(spill.line, answer, folder));
  page.paragraph(quiet(
      text("Loads and stores outside the stack take {0} of all. {1} of that has no name.",
           percent(index.info().shareOf(heat.outsideStack)),
           percent(double(heat.unresolved) / double(std::max<uint64_t>(1, heat.outsideStack))))));
  return page.fitTerminal();
}

Json jsonOf(const FieldsAnswer &answer) {
  const DataHeat &heat = answer.heat;
  const uint32_t runs = std::max(1U, answer.index->recording().runs);
  Json json = {
      {"types", Json::array()},
      {"variables", Json::array()},
      {"spills", Json::array()},
      {"sharing", Json::array()},
      {"unresolved", double(heat.unresolved) / double(std::max<uint64_t>(1, heat.outsideStack))},
      {"outsideStack", heat.outsideStack / runs},
      {"profile", summaryJson(*answer.index)}};
  for (const StructHeat &each : heat.structs) {
    std::vector<FieldHeat> ranked = each.fields;
    std::ranges::stable_sort(ranked, std::greater(), &FieldHeat::cost);
    Json fields = Json::array();
    for (const FieldHeat &field : ranked)
      fields.push_back({{"name", field.name},
                        {"type", field.type},
                        {"offset", field.offset},
                        {"size", field.size},
                        {"cost", field.cost / runs},
                        {"used", field.isUsed},
                        {"lines", accessesJson(field.accesses, answer)}});
    json["types"]
        .emplace_back(placeJson({each.place.path, each.place.line}, answer))
        .update({{"name", each.name},
                 {"size", each.size},
                 {"padding", each.padding()},
                 {"usedShare", each.usedShare()},
                 {"cost", each.cost / runs},
                 {"fields", std::move(fields)}});
  }
  for (const auto &[position, order] : llvm::enumerate(answer.orders))
    json["types"][position]["order"] = jsonOf(order);
  for (const VariableHeat &variable : heat.variables)
    json["variables"].push_back({{"name", variable.name},
                                 {"cost", variable.cost / runs},
                                 {"lines", accessesJson(variable.accesses, answer)}});
  for (const SpillHeat &spill : heat.spills)
    json["spills"]
        .emplace_back(placeJson(spill.line, answer))
        .update({{"name", spill.name.empty() ? Json() : Json(spill.name)},
                 {"reload", spill.isReload},
                 {"cost", spill.cost / runs}});
  for (const SharingHeat &sharing : heat.sharing) {
    Json uses = Json::array();
    for (const SharingHeat::Party &party : sharing.parties)
      uses.emplace_back(placeJson(party.line, answer))
          .update({{"name", party.name.empty() ? Json() : Json(party.name)},
                   {"writes", party.stores},
                   {"threads", party.threads}});
    json["sharing"].push_back({{"kind", sharing.isFalse ? "false" : "true"},
                               {"cost", sharing.cost / runs},
                               {"uses", std::move(uses)}});
  }
  return json;
}

} // namespace heatlens
