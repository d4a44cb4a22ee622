#include "indexer/recording/formats/folded_stacks.h"
#include "indexer/recording/formats/heaptrack.h"
#include "indexer/recording/formats/perf_script.h"
#include "indexer/recording/formats/pprof.h"
#include "indexer/recording/stacks/stack_indexer.h"
#include "tests/fuzz/fuzzing.h"

using namespace heatlens;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return allowingErrors([&] {
    const Progress progress;
    const InputFile file = FuzzedFile(data, size).open();
    StackSet set;
    const std::string content = file.readUpTo(0, size);
    if (looksLikePprof(content))
      readPprof(file, {}, set);
    else if (looksLikeHeaptrack(content))
      readHeaptrack(file, set, progress);
    else if (looksLikeFoldedStacks(content))
      readFoldedStacks(file, {}, set, progress);
    else
      readPerfScript(file, {}, set, progress);
    buildTemporaryIndex("input", progress,
                        [&](IndexBuilder &builder) { indexStacks(set, builder); });
  });
}
