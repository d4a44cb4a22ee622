#include "indexer/profile/names.h"
#include "lsp/features/features.h"
#include "lsp/features/listing.h"
#include "providers/present/eviction_notes.h"
#include "providers/present/eviction_stories.h"

namespace heatlens {
namespace {

void showReport(Server &server, bool replays, const Json &argument, const Reply &reply) {
  const CurrentLine asked = lineOf(argument);
  const auto report = [=, &server](const EvictionNotes &notes, const LineMap<CompiledLine> &lines) {
    const auto work = [=, &server, file = notes.evictions,
                       line = uint32_t(lines.originalNear(asked))](const Progress &progress) {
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
    server.tasks.startFor(reply, replays ? "Replaying the allocation" : "Listing evictions", work);
  };
  server.workspace.withDocument(argument, reply, [=](Document &document) {
    document.code.whenReady<EvictionNotes>(reply, report);
  });
}

} // namespace

void addEvictions(Server &server) {
  server.onCommand("heatlens.showEvictions", std::bind_front(showReport, std::ref(server), false));
  server.onCommand("heatlens.replayAllocation",
                   std::bind_front(showReport, std::ref(server), true));
}

} // namespace heatlens
