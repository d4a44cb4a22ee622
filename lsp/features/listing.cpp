#include "lsp/features/listing.h"

#include "indexer/jobs/cache.h"
#include "lsp/client/protocol.h"
#include "present/terminal_text.h"

#include <llvm/Support/xxhash.h>

namespace heatlens {

Json saveListing(llvm::StringRef name, const Page &page, uint32_t line) {
  return {{"uri", uriOfPath(saveInCache(name, "txt", terminalTextOf(page, false)))},
          {"range", rangeJson(CurrentLine(line))}};
}

std::string saveInCache(llvm::StringRef name, llvm::StringRef extension, llvm::StringRef content) {
  std::string fileName = name.take_back(60).str();
  std::ranges::replace_if(
      fileName, [](char next) { return !llvm::isAlnum(next) && next != '.'; }, '_');
  llvm::SmallString<128> folder(cache::directory());
  if (!cache::isWritable())
    llvm::sys::path::system_temp_directory(true, folder);
  // Some editors never read an open file again, so other content gets another name.
  const std::string path = joinPath(
      folder, text("{0}-{1:x-8}.{2}", fileName, uint32_t(llvm::xxh3_64bits(content)), extension));
  saveFile(path, content);
  return path;
}

} // namespace heatlens
