#include "lsp/client/protocol.h"
#include "lsp/features/features.h"
#include "present/reaggregation_words.h"
#include "present/saving_words.h"

namespace heatlens {
namespace {

ReaggregationRequest requestIn(const Json &argument, const ProfileInfo &info) {
  const auto format = valueOr<std::string>(argument, "format", "");
  if (!llvm::is_contained({"", "text", "extbinary"}, llvm::StringRef(format)))
    throw RpcError(ErrorCode::InvalidParams, "'format' must be 'text' or 'extbinary'");
  return {.depth = uint32_t(
              std::min<uint64_t>(optionalNumber(argument, "depth").value_or(1), UINT32_MAX)),
          .threshold = optionalNumber(argument, "threshold"),
          .trim = valueOr(argument, "trim", false),
          .maxContexts = optionalNumber(argument, "maxContexts"),
          .maxBytes = optionalNumber(argument, "maxBytes"),
          .format = format.empty() ? usualFormat(info, valueOr(argument, "output", std::string()))
                    : format == "text" ? OutputFormat::Text
                                       : OutputFormat::ExtBinary};
}

std::string outputIn(const Json &argument, const Folder &folder) {
  const auto given = valueOr<std::string>(argument, "output", "");
  if (given.empty())
    return "";
  std::string path = given.starts_with("file:") ? pathOfUri(given) : joinPath(folder.root, given);
  if (path.empty() || std::filesystem::is_other(path))
    fail("{0}: this is not a file", given);
  if (llvm::sys::fs::exists(path) && !valueOr(argument, "overwrite", false))
    fail("{0}: the file exists; name another, or set 'overwrite'", path);
  return path;
}

void answerPreview(Server &server, Folder &folder, const Json &params, const Reply &reply) {
  const IndexPointer &index = folder.profileOnDisk();
  const ReaggregationRequest request = requestIn(params, index->info());
  server.tasks.answer(reply, "Comparing depths", [=](const Progress &progress) {
    return jsonOf(askPreview(*index, request, /*withAsked=*/false, progress));
  });
}

void apply(Server &server, Folder &folder, const Json &argument, const Reply &reply) {
  const IndexPointer &index = folder.profileOnDisk();
  const ReaggregationRequest request = requestIn(argument, index->info());
  const std::string output = outputIn(argument, folder);
  const bool shows = valueOr(argument, "show", true);
  const Json where = {{"folder", folder.uri}};
  server.tasks.startFor(reply, "Re-aggregating contexts", [=, &server](const Progress &progress) {
    const Reaggregated merged = askReaggregated(*index, request, progress);
    Json result = {{"before", {{"contexts", index->info().records}}},
                   {"after", {{"contexts", merged.index->info().records}}}};
    if (!output.empty())
      result.update(
          receiptOf(saveDerived(*index, *merged.index, output, request.format, progress), output)
              .json);
    return [=, &server] {
      // A profile that was loaded meanwhile numbers its functions in another way.
      if (Folder &shown = server.workspace.folderIn(where); shows && shown.profileOnDisk() == index)
        shown.showReaggregated(merged);
      else if (shows && output.empty())
        throw Error("The profile changed meanwhile. Try again.");
      for (const Json &loss : result.value("losses", Json::array()))
        server.client.show(Problem::Severity::Warning, output + ": " + loss.get<std::string>());
      reply(result);
    };
  });
}

} // namespace

void addReaggregation(Server &server) {
  server.rpc.onRequest("heatlens/previewReaggregation",
                       server.withFolder(std::bind_front(answerPreview, std::ref(server))));
  server.onCommand("heatlens.reaggregateColdContexts",
                   server.withFolder(std::bind_front(apply, std::ref(server))));
  server.onCommand("heatlens.undoReaggregation",
                   server.withFolder([](Folder &folder, const Json &, Reply reply) {
                     folder.showReaggregated(std::nullopt);
                     reply(nullptr);
                   }));
}

} // namespace heatlens
