#include "indexer/formats/writers.h"
#include "providers/contexts/flame_graph.h"
#include "providers/hotness/function_report.h"
#include "tests/fuzz/fuzzing.h"

#include <llvm/Support/xxhash.h>

using namespace heatlens;

namespace {

/// Otherwise the checksums would turn away every mutation.
void repairChecksums(std::string &bytes) {
  using namespace index_format;
  Directory directory;
  if (bytes.size() < sizeof directory)
    return;
  char *const end = bytes.data() + bytes.size() - sizeof directory;
  std::memcpy(&directory, end, sizeof directory);
  const llvm::StringRef paged = llvm::StringRef(bytes).take_front(directory.pagedBytes);
  for (size_t page = 0;
       page * pageBytes < paged.size() &&
       paged.size() + (page + 1) * sizeof(uint64_t) <= bytes.size() - sizeof directory;
       ++page)
    llvm::support::endian::write64le(&bytes[paged.size() + page * sizeof(uint64_t)],
                                     llvm::xxh3_64bits(paged.substr(page * pageBytes, pageBytes)));
  directory.checksum = llvm::xxh3_64bits(llvm::StringRef(end, offsetof(Directory, checksum)));
  std::memcpy(end, &directory, sizeof directory);
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  std::string bytes(data, data + size);
  repairChecksums(bytes);
  return allowingErrors([&] {
    const Progress progress;
    const Snapshot snapshot = {std::make_shared<ProfileIndex>(
        FuzzedFile(llvm::StringRef(bytes).bytes_begin(), size).open())};
    const ProfileIndex &index = *snapshot.index;
    for (FunctionId function = 0; function < std::min(index.functionCount(), 8U); ++function) {
      index.findVariants(index.name(function));
      reportFunction(snapshot, function, 4, progress);
    }
    flameGraph(index, progress);
    OutputFile out = OutputFile::scratch();
    writeProfile(index, OutputFormat(size % 2), out, progress);
  });
}
