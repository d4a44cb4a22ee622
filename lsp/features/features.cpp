#include "lsp/features/features.h"

namespace heatlens {

void addFeatures(Server &server) {
  for (const auto add : {addHover, addAnnotations, addOverview, addContexts, addCallHierarchy,
                         addReaggregation, addInstructionTable, addEvictions, addFields, addTrials})
    add(server);
}

} // namespace heatlens
