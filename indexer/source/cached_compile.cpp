#include "indexer/source/cached_compile.h"

#include "indexer/support/archive.h"
#include "indexer/support/cache.h"
#include "indexer/support/error.h"
#include "indexer/support/files.h"
#include "indexer/support/worker.h"

#include <llvm/Support/xxhash.h>

namespace heatlens {
namespace {

struct Output {
  std::vector<std::string> inputs;
  std::string result;
  uint64_t hash = 0;
};

uint64_t hashOfFiles(llvm::ArrayRef<std::string> paths) {
  ByteWriter hashes;
  // One small buffer, since fresh pages for a large file cost more than hashing it.
  std::string piece(256 << 10, '\0');
  for (const std::string &path : paths)
    try {
      const InputFile file(path);
      hashes.number(file.size());
      for (uint64_t done = 0; done < file.size(); done += piece.size()) {
        const size_t size = std::min(piece.size(), file.size() - done);
        file.read(done, size, piece.data());
        hashes.number(llvm::xxh3_64bits(llvm::StringRef(piece).take_front(size)));
      }
    } catch (const Error &error) {
      hashes.sizedString(error.what());
    }
  return llvm::xxh3_64bits(hashes.view());
}

} // namespace

void writeCompileResult(const std::vector<std::string> &inputs, llvm::StringRef result,
                        ByteWriter &out) {
  pack(Output{inputs, result.str()}, out);
}

CompileResult runCompileJob(const std::string &entry, const std::vector<std::string> &job,
                            const Progress &progress) {
  if (const auto cached = cache::load(entry))
    if (auto output = unpacked<Output>(*cached); hashOfFiles(output.inputs) == output.hash)
      return {std::move(output.result), output.hash};

  const uint64_t start =
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  auto output = unpacked<Output>(runWorker(job, progress));
  output.hash = hashOfFiles(output.inputs);
  const auto hasChanged = [&](const std::string &path) {
    return FileStamp::of(path).changedNanoseconds >= start;
  };
  if (!entry.empty() && !output.inputs.empty() && llvm::none_of(output.inputs, hasChanged))
    cache::store(entry, packed(output));
  return {std::move(output.result), output.hash};
}

} // namespace heatlens
