#include "indexer/recording/perf/perf_data.h"

#include "indexer/jobs/worker.h"
#include "indexer/recording/stacks/stack_indexer.h"
#include "tests/fuzz/fuzzing.h"

using namespace heatlens;

extern "C" int LLVMFuzzerInitialize(int *, char ***) {
  setWorkerExecutable("build/bin/heatlens");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return allowingErrors([&] {
    const Progress progress;
    const InputFile file = FuzzedFile(data, size).open();
    StackSet set;
    BuildFinder builds(file.name(), "", set.recording, progress);
    WaitLog waits;
    perf::readPerfData(file, {}, builds, set, waits, progress);
    buildTemporaryIndex("input", progress,
                        [&](IndexBuilder &builder) { indexStacks(set, builder); });
  });
}
