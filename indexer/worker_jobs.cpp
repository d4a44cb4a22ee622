#include "indexer/worker_jobs.h"

#include "indexer/assembly/assembly.h"
#include "indexer/binary/build_jobs.h"
#include "indexer/binary/count_branches.h"
#include "indexer/binary/debuginfod.h"
#include "indexer/binary/unwind_table.h"
#include "indexer/codegen/compile_jobs.h"
#include "indexer/data/name_data.h"
#include "indexer/edits/find_edits.h"
#include "indexer/edits/reorder_fields.h"
#include "indexer/formats/llvm_reader.h"
#include "indexer/jobs/worker.h"
#include "indexer/measurements/exegesis.h"
#include "indexer/measurements/time_instructions.h"
#include "indexer/recording/symbols/symbolizer.h"
#include "indexer/source/map_source.h"

namespace heatlens {
namespace {

template <typename Job, typename... Others>
std::string runOneOf(llvm::StringRef name, llvm::StringRef job, JobTrace &trace) {
  if (name == Job::name)
    return packed(unpacked<Job>(job).run(trace));
  if constexpr (sizeof...(Others) > 0)
    return runOneOf<Others...>(name, job, trace);
  fail("unknown job '{0}'", name);
}

} // namespace

void runWorker() {
  serveJobs(runOneOf<CountBranches, KeepDescribed, debuginfod::Download, FindEdits, GenerateCode,
                     ListCode, ListDefinitions, ListFiles, ListSymbols, MakeBitcode, MapSource,
                     MapUnit, NameData, ParseAssembly, PrintProfile, ReadAhead, ReadMeasurements,
                     ReadUnwindTable, ReorderFields, Symbolize, TimeInstructions>);
}

} // namespace heatlens
