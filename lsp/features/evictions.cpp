#include "indexer/codegen/policy_file.h"
#include "indexer/profile/names.h"
#include "lsp/features/features.h"
#include "lsp/features/listing.h"
#include "providers/present/eviction_notes.h"
#include "providers/present/eviction_stories.h"
#include "providers/present/markdown_page.h"
#include "providers/present/tuning_words.h"

namespace heatlens {
namespace {

enum class Report { Plain, Replay, Tuning };

void addTuning(const FileEvictions &file, const FunctionEvictions &function, TextPage &page,
               Json &answer, const Progress &progress) {
  const std::string name = displayNameOf(function.allocation->name);
  if (function.counts.empty())
    fail("The profile has no counts in {0}, so there is nothing to tune for.", name);
  const std::vector<TunedFunction> tuned =
      searchPolicies(file, {&function}, {.seconds = 30}, progress);
  const TuningOutcome outcome(tuned.front(), 0, progress);
  outcome.addTo(page);
  answer["functions"] = {outcome.json()};
  if (tuned.front().best.empty())
    return;
  const std::string policy =
      saveInCache(name + ".policy", "json", policyFileText(policiesOf(tuned, 0)));
  answer["policy"] = policy;
  page.add(text(
      "To use it, copy `{0}` into your project, and compile with `heatlens cc --policy FILE -- "
      "clang-22 …`. Nothing was timed, and fewer instructions need not be faster: `heatlens "
      "tune` with `--link` and `--run` tells.",
      policy));
}

/// What to do comes first.
TextPage reportOf(Report kind, const EvictionNotes &notes,
                  llvm::ArrayRef<const FunctionEvictions *> functions, Json &answer,
                  const Progress &progress) {
  const FileEvictions &file = *notes.evictions;
  TextPage page;
  if (kind == Report::Tuning)
    addTuning(file, *functions.front(), page, answer, progress);
  if (kind == Report::Replay) {
    const std::vector<Advice> advice = adviceOn(file, *functions.front(), progress);
    addAdvice(advice, page);
    for (const Advice &tried : advice)
      answer["advice"].push_back(tried.text);
  }
  for (const SourceEdit &edit : notes.edits)
    if (kind == Report::Plain && edit.function == functions.front())
      page.add(text("{0} (line {1}). A code action does that.", describe(edit),
                    edit.insertions.front().line));
  for (const Problem &problem : file.problems)
    page.add("⚠ " + problem.message + " " + problem.fix);
  for (const FunctionEvictions *function : functions.take_front(10))
    addReport(file, *function, true, page);
  return page;
}

void showReport(Server &server, Report kind, const Json &argument, const Reply &reply) {
  server.workspace.withDocument(argument, reply, [=, &server](Document &document) {
    document.code.whenReady<EvictionNotes>(reply, [=, &server,
                                                   &document](const EvictionNotes &,
                                                              const LineMap<CompiledLine> &lines) {
      const auto work = [=, &server, notes = document.code.resultOf<EvictionNotes>(),
                         uri = document.uri, line = uint32_t(lines.originalNear(lineOf(argument))),
                         places = lines.places()](const Progress &progress) {
        const FileEvictions &file = *notes->evictions;
        const std::vector<const FunctionEvictions *> functions = file.functionsAt(line);
        if (functions.empty())
          throw Error(file.functions.empty() && !file.problems.empty()
                          ? file.problems.back().message
                          : "No machine code comes from this line.");
        Json answer;
        const std::string markdown = markdownOf(
            text("Registers in {0}", llvm::sys::path::filename(file.code->path)),
            reportOf(kind, *notes, functions, answer, progress), [&](uint32_t compiled) {
              return LineLink{compiled <= places->size() ? (*places)[compiled - 1] : compiled, uri};
            });
        const std::string name = displayNameOf(functions.front()->allocation->name) + ".evictions";
        answer["location"] = {{"uri", uriOfPath(saveInCache(name, "md", markdown))},
                              {"range", rangeJson(CurrentLine(1))}};
        return [=, &server] {
          server.client.showDocument(answer["location"]);
          reply(kind == Report::Plain ? answer["location"] : answer);
        };
      };
      constexpr std::array activities = {"Listing evictions", "Replaying the allocation",
                                         "Tuning the allocation"};
      server.tasks.startFor(reply, activities[size_t(kind)], work);
    });
  });
}

} // namespace

void addEvictions(Server &server) {
  for (const auto &[name, kind] : {std::pair("heatlens.showEvictions", Report::Plain),
                                   {"heatlens.replayAllocation", Report::Replay},
                                   {"heatlens.tuneAllocation", Report::Tuning}})
    server.onCommand(name, std::bind_front(showReport, std::ref(server), kind));
}

} // namespace heatlens
