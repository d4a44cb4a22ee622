#include "lsp/features/features.h"
#include "lsp/features/listing.h"
#include "lsp/features/source_edit.h"
#include "present/field_notes.h"
#include "present/order_words.h"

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

void reorderFields(Server &server, const StructHeat *found, const std::shared_ptr<Inputs> &inputs,
                   const Reply &reply) {
  if (!found)
    throw Error("No struct with samples is at this line.");
  server.tasks.startFor(reply, "Looking for a better order",
                        [=, &server, heat = *found,
                         edits = server.workspace.currentLines()](const Progress &progress) {
                          const OrderAnswer answer = askFieldOrder(heat, *inputs, progress);
                          const FieldOrder order = answer.order;
                          return [=, &server, changes = prepareEdit(order.replacements, *edits)] {
                            if (!order.obstacle)
                              applyEdit(server, "Reorder fields", changes);
                            server.client.show(Problem::Severity::Info,
                                               order.obstacle
                                                   ? explain(order.obstacle, inputs->root())
                                                   : describe(order));
                            reply(jsonOf(answer));
                          };
                        });
}

} // namespace

void addFields(Server &server) {
  server.onCommand("heatlens.reorderFields", [&server](const Json &argument, const Reply &reply) {
    server.workspace.withDocument(argument, reply, [=, &server](Document &document) {
      document.code.whenReady<FieldNotes>(
          reply, [=, &server, folder = document.folder()](const FieldNotes &notes,
                                                          const LineMap<CompiledLine> &lines) {
            reorderFields(server, notes.structAround(lines.originalNear(lineOf(argument))),
                          folder->inputs(), reply);
          });
    });
  });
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
