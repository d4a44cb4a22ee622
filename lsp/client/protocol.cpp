#include "lsp/client/protocol.h"

#include "indexer/support/files.h"
#include "rpc/rpc.h"

#include <llvm/Support/LSP/Protocol.h>

namespace heatlens {

std::string pathOfUri(const std::string &uri) {
  const auto parsed = llvm::expectedToOptional(llvm::lsp::URIForFile::fromURI(uri));
  if (!parsed || parsed->scheme() != "file" || parsed->file().contains('\0'))
    return "";
  llvm::StringRef path = parsed->file();
  path.consume_front("//localhost");
  return path.starts_with("/") && !path.starts_with("//") ? canonicalPath(path) : "";
}

std::string uriOfPath(const std::string &path) {
  return orFail(llvm::lsp::URIForFile::fromFile(path), path).uri().str();
}

std::string FolderUris::of(const std::string &path) const {
  if (root == "/" || !isInside(path, root))
    return uriOfPath(path);
  return llvm::StringRef(uri).rtrim('/').str() + uriOfPath(path).substr(uriOfPath(root).size());
}

uint64_t wholeNumber(const Json &value, llvm::StringRef what) {
  if (!value.is_number_unsigned())
    throw RpcError(ErrorCode::InvalidParams,
                   text("'{0}' must be a whole number that is not negative", what));
  return value;
}

std::optional<uint64_t> optionalNumber(const Json &object, const char *key) {
  if (!object.contains(key) || object[key].is_null())
    return std::nullopt;
  return wholeNumber(object[key], key);
}

void rejectFraction(const char *key) {
  throw RpcError(ErrorCode::InvalidParams, text("'{0}' must be a whole number", key));
}

CurrentLine lineOf(const Json &position) {
  return CurrentLine(std::min<uint64_t>(wholeNumber(position.at("line"), "line"), INT32_MAX) + 1);
}

Json positionJson(uint32_t line, uint32_t character) {
  return {{"line", std::max(line, 1U) - 1}, {"character", character}};
}

Json rangeJson(CurrentLine line) {
  return {{"start", positionJson(uint32_t(line))}, {"end", positionJson(uint32_t(line))}};
}

Json commandJson(const std::string &title, const char *command, Json argument) {
  return {
      {"title", title}, {"command", command}, {"arguments", Json::array({std::move(argument)})}};
}

} // namespace heatlens
