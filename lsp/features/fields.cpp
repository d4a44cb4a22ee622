#include "lsp/features/features.h"
#include "lsp/features/listing.h"
#include "present/field_notes.h"

namespace heatlens {
namespace {

void openLayout(Server &server, const Page &page, const Reply &reply) {
  if (page.empty())
    throw Error("No struct with samples starts at this line.");
  server.tasks.startFor(reply, "Drawing the layout", [=, &server](const Progress &) {
    return [=, &server, location = saveListing("layout", page)] {
      server.client.showDocument(location);
      reply(location);
    };
  });
}

} // namespace

void addFields(Server &server) {
  server.onCommand("heatlens.showLayout", [&server](const Json &argument, const Reply &reply) {
    server.workspace.withDocument(argument, reply, [=, &server](Document &document) {
      document.code.whenReady<FieldNotes>(
          reply, [=, &server](const FieldNotes &notes, const LineMap<CompiledLine> &lines) {
            openLayout(server, notes.layoutsAt(lines.originalNear(lineOf(argument))), reply);
          });
    });
  });
}

} // namespace heatlens
