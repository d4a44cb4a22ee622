#include "indexer/recording/formats/text_lines.h"

#include "indexer/support/error.h"

namespace heatlens {

void forEachLine(const InputFile &file, const Progress &progress,
                 llvm::function_ref<void(llvm::StringRef, uint64_t)> visit) {
  constexpr size_t chunkBytes = 1 << 20;
  uint64_t number = 0;
  for (uint64_t done = 0; done < file.size();) {
    progress.report("Reading samples", done, file.size());
    const std::string chunk = file.readUpTo(done, chunkBytes);
    const llvm::StringRef whole = done + chunk.size() == file.size()
                                      ? llvm::StringRef(chunk)
                                      : llvm::StringRef(chunk).take_front(chunk.rfind('\n') + 1);
    if (whole.empty())
      fail("{0}: a line is longer than the limit of {1:N} bytes", file.name(), chunkBytes);
    const std::vector<llvm::StringRef> lines = splitLines(whole);
    for (const llvm::StringRef line : llvm::drop_end(lines, lines.back().empty()))
      visit(line, ++number);
    done += whole.size();
  }
}

} // namespace heatlens
