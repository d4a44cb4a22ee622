#include "lsp/features/source_edit.h"

namespace heatlens {

std::vector<ChangedLines> prepareEdit(llvm::ArrayRef<Replacement> replacements,
                                      const CurrentLines &edits) {
  for (const Replacement &each : replacements)
    if (!edits.isSaved(each.path))
      fail("{0} has changes that are not saved. Save it first.", each.path);
  return changedLinesOf(replacements, 0);
}

void applyEdit(Server &server, const std::string &label, llvm::ArrayRef<ChangedLines> changes) {
  if (!server.client.supports("/workspace/applyEdit"))
    throw Error("This editor does not let a server make edits.");
  Json files = Json::object();
  for (const ChangedLines &change : changes) {
    const auto startOf = [](uint32_t line) { return Json{{"line", line - 1}, {"character", 0}}; };
    const Json range = {{"start", startOf(change.firstLine)},
                        {"end", startOf(change.firstLine + change.before.size())}};
    const std::string uri = server.workspace.locationJson({change.path})["uri"];
    files[uri].push_back({{"range", range}, {"newText", llvm::join(change.after, "")}});
  }
  server.rpc.request("workspace/applyEdit", {{"label", label}, {"edit", {{"changes", files}}}});
}

} // namespace heatlens
