#include "indexer/profile/names.h"
#include "lsp/features/features.h"
#include "lsp/features/listing.h"
#include "providers/evictions/replay.h"
#include "providers/evictions/stories.h"

namespace heatlens {
namespace {

constexpr size_t mostDiagnostics = 300;

const std::vector<Finding> *spillsAt(const Tracked<FileEvictions> &evictions, uint32_t line) {
  const auto found = evictions->hotSpills.find(evictions.lines->originalOf(line).value_or(0));
  return found == evictions->hotSpills.end() ? nullptr : &found->second;
}

const Spill &spillOf(const Finding &finding) {
  return finding.function->allocation->spills[finding.index];
}

class Diagnostics {
public:
  Diagnostics(const Document &document, Encoding encoding)
      : document_(document), evictions_(document.code.evictions()), encoding_(encoding) {}

  Json list() {
    if (!evictions_)
      return list_;
    for (const FunctionEvictions &function : evictions_->functions) {
      std::set<uint64_t> told;
      for (const uint32_t index : function.hotSpills)
        if (list_.size() < mostDiagnostics && told.insert(function.variableOf(index)).second)
          addSpill(function, index);
    }
    for (const Remark &remark : llvm::ArrayRef(evictions_->remarks).take_front(mostDiagnostics))
      add(remark.line, remark.column, "", remark.pass, remark.message);
    return list_;
  }

private:
  Json *add(uint32_t original, uint32_t column, llvm::StringRef word, const std::string &code,
            const std::string &message) {
    constexpr int hint = 4;
    const std::optional<uint32_t> line = evictions_.lines->currentOf(original);
    if (!line)
      return nullptr;
    return &list_.emplace_back(
        Json{{"range", document_.text.rangeOfWord(*line, word, column, encoding_)},
             {"severity", hint},
             {"source", "heatlens"},
             {"code", code},
             {"message", printable(message)}});
  }

  void addSpill(const FunctionEvictions &function, uint32_t index) {
    const Spill &spill = function.allocation->spills[index];
    const Value &value = function.allocation->values[spill.value];
    const ValueWording &wording = function.wording;
    Json *diagnostic = add(wording.ownLine(spill.place), 0, value.variable, "eviction",
                           explainSpill(*evictions_.result, function, index));
    const auto link = [&](uint32_t place, const std::string &message) {
      if (const Place *shown = wording.shownPlace(place); shown && diagnostic) {
        const uint32_t own = wording.ownLine(place);
        (*diagnostic)["relatedInformation"].push_back(
            {{"location",
              {{"uri", own ? document_.uri : document_.folder()->uris().of(wording.pathOf(*shown))},
               {"range", rangeJson(own ? evictions_.lines->placeOf(own) : shown->line)}}},
             {"message", message}});
      }
    };
    if (const Loss loss = lossBehind(*function.allocation, spill); loss.eviction)
      link(loss.eviction->winner.hottestUse,
           text("The winner, {0}, needs {1} here", wording.label(loss.eviction->winner.value),
                loss.eviction->registerName));
    link(value.declaration == none ? value.computedAt : value.declaration,
         text("The victim, {0}, comes from here", wording.label(spill.value)));
  }

  const Document &document_;
  const Tracked<FileEvictions> &evictions_;
  const Encoding encoding_;
  Json list_ = Json::array();
};

void showReport(Server &server, bool replays, const Json &argument, const Reply &reply) {
  const uint32_t asked = lineOf(argument);
  server.workspace.document(argument.at("uri"))
      .code.withEvictions(reply, [=, &server](const Tracked<FileEvictions> &evictions) {
        const auto work = [=, &server, file = evictions.result,
                           line = evictions.lines->originalNear(asked)](const Progress &progress) {
          const std::vector<const FunctionEvictions *> functions = file->functionsAt(line);
          if (functions.empty())
            throw Error(file->functions.empty() && !file->problems.empty()
                            ? file->problems.back().message
                            : "No machine code comes from this line.");
          TextPage page;
          for (const Problem &problem : file->problems)
            page.add(problem.message + " " + problem.fix);
          const std::vector<Advice> advice =
              replays ? replay(*file, *functions.front(), progress) : std::vector<Advice>();
          addAdvice(advice, page);
          for (const FunctionEvictions *function : llvm::ArrayRef(functions).take_front(10))
            addReport(*file, *function, true, page);
          Json texts = Json::array();
          for (const Advice &tried : advice)
            texts.push_back(tried.text);
          return [=, &server,
                  location = saveListing(
                      displayNameOf(functions.front()->allocation->name) + ".evictions", page)] {
            server.client.showDocument(location);
            reply(replays ? Json{{"advice", texts}, {"location", location}} : location);
          };
        };
        server.tasks.startFor(reply, replays ? "Replaying the allocation" : "Listing evictions",
                              work);
      });
}

} // namespace

void writeEvictions(const Document &document, uint32_t line, llvm::StringRef word, Markup &out) {
  constexpr size_t mostShown = 2;
  const Tracked<FileEvictions> &evictions = document.code.evictions();
  const std::optional<uint32_t> original =
      evictions ? evictions.lines->originalOf(line) : std::nullopt;
  if (!original)
    return;
  const std::vector<Finding> *spills = spillsAt(evictions, line);
  const FunctionHeat *function = functionAt(document, line);
  const std::optional<Finding> variable =
      function
          ? evictions->variableAt(
                word, evictions.lines->originalNear(document.heat().lines->placeOf(function->line)),
                *original)
          : std::nullopt;
  if (variable) {
    out.paragraph()
        .code(word)
        .plain(" and the register allocator, in ")
        .code(displayNameOf(variable->function->allocation->name));
    for (const std::string &sentence : storyOf(*variable->function, variable->index))
      out.item().withCode(sentence);
  } else if (spills) {
    std::set<uint64_t> told;
    for (const Finding &found : *spills) {
      if (told.size() == mostShown || !told.insert(found.function->variableOf(found.index)).second)
        continue;
      out.paragraph().withCode(explainSpill(*evictions.result, *found.function, found.index));
      if (const Loss loss = lossBehind(*found.function->allocation, spillOf(found));
          loss.eviction && &found == &spills->front())
        out.plain(" ").withCode(explainLoss(*found.function, loss));
    }
    if (spills->size() > told.size())
      out.paragraph().plain(text("In all, this line has {0}.", countSpills(*spills)));
  }
  if ((variable || spills) && !evictions->problems.empty())
    out.paragraph().plain("⚠ " + evictions->problems.front().message);
}

void addEvictionHints(const Document &document, uint32_t first, uint32_t last,
                      std::vector<Hint> &hints) {
  if (const Tracked<FileEvictions> &evictions = document.code.evictions())
    for (const auto &[original, spills] : evictions->hotSpills)
      if (const uint32_t line = evictions.lines->currentOf(original).value_or(0);
          line >= first && line <= last)
        hints.push_back(
            {line, summarizeSpills(spills),
             explainSpill(*evictions.result, *spills.front().function, spills.front().index)});
}

void addEvictionLenses(const Document &document, std::vector<Lens> &lenses) {
  const Tracked<FileEvictions> &evictions = document.code.evictions();
  if (!evictions || !document.heat())
    return;
  const auto command = [&](const std::string &title, const char *name, uint32_t line) {
    return commandJson(title, name, {{"uri", document.uri}, {"line", line - 1}});
  };
  std::map<const FunctionHeat *, std::vector<Finding>> byFunction;
  for (const auto &[original, spills] : evictions->hotSpills)
    if (const FunctionHeat *function = functionAt(document, evictions.lines->placeOf(original)))
      llvm::append_range(byFunction[function], spills);
  for (const auto &[function, spills] : byFunction) {
    const uint32_t line = document.heat().lines->placeOf(function->line);
    const uint32_t endLine = document.heat().lines->placeOf(function->endLine);
    const bool isOther = spills.front().function->matchesBinary == false;
    lenses.push_back({line, endLine,
                      command(countSpills(spills) + (isOther ? " (in a different build)" : ""),
                              "heatlens.showEvictions", line)});
    lenses.push_back({line, endLine,
                      command("Try other register allocations", "heatlens.replayAllocation", line),
                      /*isOnlyAction=*/true});
  }
  for (const auto &[original, loop] : evictions->hotLoops)
    if (const auto line = evictions.lines->currentOf(original))
      lenses.push_back(
          {*line, *line, command(captionOfLoop(loop), "heatlens.showEvictions", *line)});
}

void addEvictions(Server &server) {
  server.onCommand("heatlens.showEvictions", std::bind_front(showReport, std::ref(server), false));
  server.onCommand("heatlens.replayAllocation",
                   std::bind_front(showReport, std::ref(server), true));
  server.workspace.onEvictions = [&server, published = std::set<std::string>()](
                                     const Document &document) mutable {
    const Json list = document.version.is_null()
                          ? Json::array()
                          : Diagnostics(document, server.client.encoding()).list();
    if (list.empty() ? published.erase(document.uri) > 0 : (published.insert(document.uri), true))
      server.rpc.notify("textDocument/publishDiagnostics",
                        {{"uri", document.uri}, {"diagnostics", list}});
  };
}

} // namespace heatlens
