#include "indexer/codegen/policy_file.h"
#include "indexer/names/names.h"
#include "lsp/features/features.h"
#include "lsp/features/listing.h"
#include "present/eviction_notes.h"
#include "present/evictions_page.h"
#include "present/markdown.h"
#include "present/replay_words.h"
#include "present/tuning_words.h"

namespace heatlens {
namespace {

enum class Report { Plain, Replay, Tuning };

Page replayOf(const FileEvictions &file, const FunctionEvictions &function, Json &result,
              const Progress &progress) {
  const std::vector<Advice> advice = adviceOf(askReplay(file, function, progress));
  for (const Advice &tried : advice)
    result["advice"].push_back(tried.words.str());
  return pageOf(advice);
}

Page tuningOf(const FileEvictions &file, const FunctionEvictions &function, Json &result,
              const Progress &progress) {
  const TuningAnswer answer = askTuning(file, {{&function}, {.seconds = 30}}, {}, progress);
  result["functions"] = jsonOf(answer)["functions"];
  if (answer.policies.empty())
    return draftPageOf(answer, "");
  const std::string policy = saveInCache(displayNameOf(function.allocation->name) + ".policy",
                                         "json", policyFileText(answer.policies));
  result["policy"] = policy;
  return draftPageOf(answer, policy);
}

/// Returns the command's result.
Json writeReport(Report kind, const EvictionsAnswer &answer, CompiledLine line,
                 const MarkdownOptions &options, const Progress &progress) {
  const FunctionChoice functions = functionsAround(*answer.file, line);
  const FunctionEvictions &function = *functions.front();
  Json result;
  Page lead;
  if (kind == Report::Replay)
    lead = replayOf(*answer.file, function, result, progress);
  else if (kind == Report::Tuning)
    lead = tuningOf(*answer.file, function, result, progress);
  const std::string path =
      saveInCache(displayNameOf(function.allocation->name) + ".evictions", "md",
                  markdownOf(registersPageOf(answer, functions, lead), options));
  result["location"] = {{"uri", uriOfPath(path)}, {"range", rangeJson(CurrentLine(1))}};
  return result;
}

void startReport(Server &server, Report kind, const Document &document,
                 const EvictionsAnswer &answer, const LineMap<CompiledLine> &lines,
                 CurrentLine line, const Reply &reply) {
  const auto linkTo = [uri = document.uri, places = lines.places()](uint32_t compiled) {
    return MarkdownOptions::LineLink{
        compiled <= places->size() ? (*places)[compiled - 1] : compiled, uri};
  };
  constexpr std::array activities = {"Listing evictions", "Replaying the allocation",
                                     "Tuning the allocation"};
  server.tasks.startFor(
      reply, activities[size_t(kind)],
      [=, &server, compiled = lines.originalNear(line)](const Progress &progress) {
        return [=, &server,
                result = writeReport(kind, answer, compiled, {.linkTo = linkTo}, progress)] {
          server.client.showDocument(result["location"]);
          reply(kind == Report::Plain ? result["location"] : result);
        };
      });
}

void showReport(Server &server, Report kind, const Json &argument, const Reply &reply) {
  server.workspace.withDocument(argument, reply, [=, &server](Document &document) {
    document.code.whenReady<EvictionNotes>(
        reply,
        [=, &server, &document](const EvictionNotes &notes, const LineMap<CompiledLine> &lines) {
          startReport(server, kind, document, notes.answer, lines, lineOf(argument), reply);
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
