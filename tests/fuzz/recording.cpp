#include "indexer/recording/perf_script.h"
#include "indexer/recording/pprof.h"
#include "indexer/recording/stack_indexer.h"
#include "tests/fuzz/fuzzing.h"

using namespace heatlens;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return allowingErrors([&] {
    const Progress progress;
    const InputFile file = FuzzedFile(data, size).open();
    StackSet set;
    looksLikePprof(file.readUpTo(0, size)) ? readPprof(file, {}, set)
                                           : readPerfScript(file, {}, set, progress);
    buildTemporaryIndex("input", progress,
                        [&](IndexBuilder &builder) { indexStacks(set, builder); });
  });
}
