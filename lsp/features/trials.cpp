// The last result of `heatlens try`. The server never runs the user's program, so an editor starts
// that command itself.
#include "lsp/features/trials.h"

#include "lsp/client/protocol.h"
#include "lsp/features/features.h"
#include "lsp/features/listing.h"
#include "lsp/features/source_edit.h"
#include "present/markdown.h"
#include "present/try_page.h"
#include "queries/trying/saved_trials.h"

namespace heatlens {
namespace {

TryAnswer trialsAt(const Json &argument) {
  const std::string path = canonicalPath(pathOfUri(argument.at("uri").get<std::string>()));
  std::optional<TryAnswer> answer = askSavedTrials(path);
  if (!answer)
    fail("Nothing has been tried for {0}. Run: heatlens try -- PROGRAM", path);
  return std::move(*answer);
}

void showTrials(Server &server, const Json &argument, const Reply &reply) {
  server.tasks.startFor(reply, "", [=, &server](const Progress &) {
    const TryAnswer answer = trialsAt(argument);
    const Json location = {
        {"uri", uriOfPath(saveInCache("Trials", "md", markdownOf(pageOf(answer), {})))},
        {"range", rangeJson(CurrentLine(1))}};
    const Json result = {{"summary", summaryOf(answer)},
                         {"canApply", canApplyEdits(answer)},
                         {"location", location}};
    return [=, &server] {
      server.client.showDocument(location);
      reply(result);
    };
  });
}

void applyTrial(Server &server, const Json &argument, const Reply &reply) {
  server.tasks.startFor(
      reply, "", [=, &server, edits = server.workspace.currentLines()](const Progress &) {
        const TryAnswer answer = trialsAt(argument);
        if (!canApplyEdits(answer))
          throw Error("There is no edit that fits the files as they are now. Try again.");
        return [=, &server, changes = prepareEdit(answer.best.replacements, *edits)] {
          applyEdit(server, "The edit that heatlens tried", changes);
          const auto line = CurrentLine(changes.front().firstLine);
          reply(server.workspace.locationJson({changes.front().path, {}, line}));
        };
      });
}

} // namespace

void addTrialActions(const std::string &uri, const std::string &path, CurrentLine line,
                     const CurrentLines &edits, Json &actions) try {
  constexpr uint32_t nearLines = 3;
  const std::optional<TryAnswer> answer = askSavedTrials(path);
  if (!answer || !canApplyEdits(*answer) || !edits.isSaved(path))
    return;
  const auto isHere = [&](const ChangedLines &change) {
    return change.path == path && uint32_t(line) - change.firstLine < change.before.size();
  };
  if (llvm::none_of(changedLinesOf(answer->best.replacements, nearLines), isHere))
    return;
  for (const auto &[title, command] :
       {std::pair(offerOf(*answer), "heatlens.applyTrial"),
        {"Show that edit, and what it assumes", "heatlens.showTrials"}})
    actions.push_back({{"title", title},
                       {"kind", "quickfix"},
                       {"command", commandJson(title, command, {{"uri", uri}})}});
} catch (const Error &) { // NOLINT(bugprone-empty-catch): showing the result says what is wrong.
}

void addTrials(Server &server) {
  server.onCommand("heatlens.showTrials", std::bind_front(showTrials, std::ref(server)));
  server.onCommand("heatlens.applyTrial", std::bind_front(applyTrial, std::ref(server)));
}

} // namespace heatlens
