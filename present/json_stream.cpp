#include "present/json_stream.h"

namespace heatlens {

std::string JsonStream::objectText(llvm::function_ref<void(JsonStream &)> write) {
  std::string result;
  llvm::raw_string_ostream out(result);
  // Most writes are of one character.
  out.SetBufferSize(64 << 10);
  JsonStream json(out);
  json.object([&] { write(json); });
  out.flush();
  return result;
}

void JsonStream::putText(llvm::StringRef key, llvm::StringRef text) {
  llvm::json::isUTF8(text) ? attribute(key, text) : attribute(key, llvm::json::fixUTF8(text));
}

} // namespace heatlens
