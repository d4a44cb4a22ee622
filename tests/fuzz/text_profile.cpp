#include "indexer/formats/readers.h"
#include "indexer/formats/writers.h"
#include "tests/fuzz/fuzzing.h"

using namespace heatlens;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return allowingErrors([&] {
    const Progress progress;
    const IndexPointer index = buildTemporaryIndex("input", progress, [&](IndexBuilder &builder) {
      readTextProfile(FuzzedFile(data, size).open(), builder, size / 2 + 1);
    });
    OutputFile out = OutputFile::scratch();
    writeProfile(*index, OutputFormat::ExtBinary, out, progress);
  });
}
