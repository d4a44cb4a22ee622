#include "indexer/worker_jobs.h"

#include "indexer/assembly/assembly.h"
#include "indexer/binary/count_branches.h"
#include "indexer/binary/debuginfod.h"
#include "indexer/binary/dwarf_jobs.h"
#include "indexer/binary/list_code.h"
#include "indexer/binary/unwind_table.h"
#include "indexer/codegen/compiled_unit.h"
#include "indexer/measurements/exegesis.h"
#include "indexer/profile/llvm_reader.h"
#include "indexer/recording/symbolizer_process.h"
#include "indexer/source/cached_compile.h"
#include "indexer/source/map_source.h"
#include "indexer/support/archive.h"
#include "indexer/support/worker.h"

#include <unistd.h>

namespace heatlens {
namespace {

void runOnBuild(const std::string &kind, const Build &build, llvm::ArrayRef<std::string> arguments,
                ByteWriter &out) {
  if (kind == "list-files") {
    listDwarfFiles(build, out);
  } else if (kind == "list-functions") {
    listDwarfFunctions(build, out);
  } else if (kind == "map-lines" || kind == "map-probes") {
    std::vector<UnitId> units;
    for (const std::string &unit : arguments)
      units.push_back(std::stoul(unit));
    mapDwarfUnits(build, units, kind == "map-probes", out);
  } else if (kind == "list-symbols") {
    pack(listFunctionSymbols(build), out);
  } else if (kind == "list-code" && arguments.size() == 2) {
    pack(listCode(build, std::stoul(arguments[0]), std::stoull(arguments[1])), out);
  } else if (kind == "symbolize" && arguments.size() == 2) {
    pack(serveSymbolizer(build, arguments[0], arguments[1]), out);
  } else if (kind == "unwind-table") {
    pack(readUnwindTable(build), out);
  } else if (kind == "count-branches" && arguments.size() == 1) {
    out.bytes(countBranches(build, unpacked<BranchCounts>(readFile(arguments[0]))));
  } else {
    fail("unknown job '{0}'", kind);
  }
}

void run(llvm::ArrayRef<std::string> job, ByteWriter &out) {
  if (job.size() < 2)
    throw Error("a worker needs a job and a file");
  const std::string &kind = job[0];
  const std::string &path = job[1];
  if (kind == "print-profile") {
    printProfileWithLlvm(path);
  } else if (kind == "download" && job.size() == 3) {
    out.bytes(debuginfod::fetchInWorker(path, job[2]));
  } else if (kind == "map-source" && job.size() > 3) {
    UnitMap unit = mapSource({job[2], job.drop_front(3)}, ProfileIndex(InputFile(path)));
    std::vector<std::string> inputs;
    for (const SourceFile &file : unit.files)
      inputs.push_back(file.path);
    ByteWriter bytes;
    unit.write(bytes);
    writeCompileResult(unit.error.empty() ? inputs : std::vector<std::string>(), bytes.view(), out);
  } else if (kind == "compile" && job.size() > 3) {
    std::vector<std::string> inputs;
    const CompiledUnit unit =
        compileUnit({path, job.drop_front(3)}, unpacked<Replay>(llvm::fromHex(job[2])), inputs);
    writeCompileResult(inputs, packed(unit), out);
  } else if (kind == "parse-assembly" && job.size() == 6) {
    pack(parseAssembly(path, job[2], job[3], job[4] == "intel",
                       unpacked<CompileCommand>(llvm::fromHex(job[5]))),
         out);
  } else if (kind == "read-measurements") {
    pack(readMeasurements(path), out);
  } else if (job.size() >= 3) {
    runOnBuild(kind, {path, job[2]}, job.drop_front(3), out);
  } else {
    fail("unknown job '{0}'", kind);
  }
}

} // namespace

void runWorkerJob(llvm::ArrayRef<std::string> job) {
  try {
    ByteWriter out;
    run(job, out);
    llvm::outs() << out.view();
    llvm::outs().flush();
    if (llvm::outs().has_error())
      fail("cannot write a temporary file: {0}", llvm::outs().error().message());
  } catch (const std::exception &error) {
    llvm::errs() << error.what() << "\n";
    ::_exit(1);
  }
  ::_exit(0);
}

} // namespace heatlens
