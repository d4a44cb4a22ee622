#include "runner/counting/engines.h"

#include "indexer/binary/binary_file.h"
#include "indexer/counting/bolt_counts.h"
#include "indexer/jobs/process.h"
#include "indexer/recording/formats/callgrind.h"
#include "indexer/support/units.h"
#include "indexer/support/version.h"
#include "runner/rewriting/code_swapper.h"
#include "runner/run/interruptions.h"
#include "runner/run/scratch_folder.h"

#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include <filesystem>
#include <fstream>

namespace heatlens {
namespace {

using llvm::sys::path::filename;

bool isOwn(const RecordedModule &module) {
  return module.path.starts_with('/') && !isSystemFile(module.path);
}

/// Its output is dropped: the user has seen that of the timed run.
CountedRun runToEnd(const std::string &program, std::vector<std::string> words, Input &input,
                    Run::Setup setup = {}) {
  setup.input = &input;
  setup.output = Run::Output::Captured;
  Run run(program, std::move(words), setup);
  Ending ending = run.wait();
  run.waitForBackground(Run::Patience::WhileBusy, [](llvm::ArrayRef<pid_t>) {});
  if (Interruptions::haveCome())
    throw Cancelled();
  ending.cpuSeconds = run.cpuSeconds();
  return {.ending = ending, .lastErrors = run.captured().lastErrors};
}

/// The copy is elsewhere, so it would miss the libraries that the program finds by $ORIGIN.
std::string libraryPathFor(const std::string &program) {
  const llvm::StringRef folder = llvm::sys::path::parent_path(program);
  std::vector<std::string> folders;
  if (const auto given = llvm::sys::Process::GetEnv("LD_LIBRARY_PATH"); given && !given->empty())
    folders.push_back(*given);
  const BinaryFile file(program);
  for (llvm::StringRef string : llvm::split(file.section(".dynstr"), '\0'))
    for (llvm::StringRef entry : llvm::split(string, ':'))
      if (entry.consume_front("$ORIGIN") || entry.consume_front("${ORIGIN}"))
        folders.push_back((folder + entry).str());
  return llvm::join(folders, ":");
}

/// BOLT's counters are atomic, which takes most of its time on some CPUs. One thread needs no lock,
/// so each `lock incq counter(%rip)` gets a prefix that does nothing.
void unlockCounters(const std::string &copy) {
  constexpr llvm::StringLiteral increment = "\xf0\x48\xff\x05";
  constexpr size_t incrementBytes = 8;
  const BinaryFile binary(copy);
  const auto counters = llvm::find_if(binary.object().sections(), [](const auto &section) {
    return llvm::expectedToOptional(section.getName()) == ".bolt.instr.counters";
  });
  if (counters == binary.object().section_end())
    return;
  std::fstream file(copy, std::ios::in | std::ios::out | std::ios::binary);
  for (const auto &[address, offset, size] : binary.codeLayout().parts) {
    const llvm::StringRef code = binary.object().getData().substr(offset, size);
    for (size_t at = code.find(increment); at < code.size() && code.size() - at >= incrementBytes;
         at = code.find(increment, at + 1)) {
      const auto distance =
          int32_t(llvm::support::endian::read32le(code.data() + at + increment.size()));
      if (address + at + incrementBytes + distance - counters->getAddress() < counters->getSize())
        file.seekp(std::streamoff(offset + at)).put('\x2e');
    }
  }
}

} // namespace

std::string findBolt() {
  for (const char *name : {"llvm-bolt-" HEATLENS_LLVM, "llvm-bolt"})
    if (const auto path = llvm::sys::findProgramByName(name))
      return *path;
  return "";
}

Ending runUncounted(llvm::ArrayRef<std::string> command, Input &input) {
  return runToEnd(findProgram(command.front()), command, input).ending;
}

CountedRun countInMemory(llvm::ArrayRef<std::string> command, const Recording &timed, Input &input,
                         Counters counters) {
  if (!Architecture::host().canStopThreads)
    throw Error("it is only for x86-64");
  // Whether a binary is counted must not depend on the chance of a sample.
  std::set<std::string> binaries;
  for (const RecordedModule &module : timed.modules)
    if (isOwn(module) && llvm::sys::fs::is_regular_file(module.path) &&
        !BinaryFile(module.path).section(".symtab").empty())
      binaries.insert(canonicalPath(module.path));
  if (binaries.empty())
    throw Error("none of your binaries has symbols; do not strip them");

  CodeSwapper swapper(llvm::to_vector(binaries), counters == Counters::Atomic);
  std::optional<Tracer> tracer;
  const auto begin = [&](pid_t process) { tracer.emplace(process, /*isAttached=*/false, swapper); };
  CountedRun run = runToEnd(findProgram(command.front()), command, input, {.beforeStart = begin});
  tracer->finish();
  run.counts = {Engine::Builtin, swapper.counts()};
  return run;
}

std::string obstacleToBolt(llvm::ArrayRef<std::string> command, const Recording &timed) {
  const std::string program = canonicalPath(findProgram(command.front()));
  if (!looksLikeProgram(InputFile(program).readUpTo(0, 64)))
    return text("{0} is a script; name the program that it runs", command.front());
  uint64_t own = 0;
  for (const RecordedModule &module : timed.modules)
    own += isOwn(module) ? module.weight : 0;
  for (const RecordedModule &module : timed.modules)
    if (isOwn(module) && module.weight > own / 20 && canonicalPath(module.path) != program)
      return text("it counts only the program itself, and {0} of your time is in {1}; link that in",
                  percent(double(module.weight) / double(own)), filename(module.path));
  std::vector<std::string> steps;
  if (BinaryFile(program).section(".interp").empty())
    steps.emplace_back("link without -static, since it cannot count a static program");
  if (BinaryFile(program).section(".rela.text").empty())
    steps.emplace_back("link with -Wl,--emit-relocs");
  if (findBolt().empty())
    steps.emplace_back("install the package bolt-" HEATLENS_LLVM);
  return llvm::join(steps, ", and ");
}

CountedRun countWithBolt(llvm::ArrayRef<std::string> command, Input &input, Counters counters,
                         const Progress &progress) {
  const ScratchFolder folder;
  const std::string program = canonicalPath(findProgram(command.front()));
  const std::string copy = joinPath(folder.path(), filename(program));
  const std::string edges = copy + ".fdata";
  // Without --strict, it passes over most functions that have a jump table. Without a counter on
  // every edge, it infers some from the others, and wrongly so where a call does not return.
  runProgram({findBolt(), program, "-instrument", "--strict", "--conservative-instrumentation",
              "--instrumentation-file=" + edges, "--instrumentation-binpath=" + copy, "-o", copy},
             progress);
  if (counters != Counters::Atomic)
    unlockCounters(copy);
  Run::Setup setup;
  if (counters == Counters::PlainOnOneCore)
    setup.core = ::sched_getcpu();
  if (const std::string libraries = libraryPathFor(program); !libraries.empty())
    setup.variables = {"LD_LIBRARY_PATH=" + libraries};
  CountedRun run = runToEnd(copy, command, input, setup);
  const Ending &ending = run.ending;
  if (FileStamp::of(edges).size == 0)
    fail("its copy of the program {0}, and wrote no counts{1}", ending.description(),
         ending.signal ? "" : ", as after _exit() or exec()");
  run.counts = {Engine::Bolt, {readBoltCounts(edges, program)}};
  return run;
}

std::string obstacleToCallgrind() {
  return llvm::sys::findProgramByName("valgrind") ? "" : "install the package valgrind";
}

CountedRun countWithCallgrind(llvm::ArrayRef<std::string> command, Input &input,
                              const Progress &progress) {
  const ScratchFolder folder;
  // A child would repeat what its parent has counted so far.
  std::vector<std::string> words = {"valgrind",
                                    "--tool=callgrind",
                                    "--dump-instr=yes",
                                    "--collect-jumps=yes",
                                    "--skip-plt=no",
                                    "--trace-children=yes",
                                    "--dump-before=fork",
                                    "--fair-sched=try",
                                    "--vgdb=no",
                                    "--log-file=" + joinPath(folder.path(), "log.%p"),
                                    "--callgrind-out-file=" + joinPath(folder.path(), "counts.%p"),
                                    "--"};
  llvm::append_range(words, command);
  CountedRun run = runToEnd(findProgram("valgrind"), words, input);
  const Ending &ending = run.ending;

  CallgrindCounts counts = {.event = "Ir"};
  std::string log;
  for (const auto &entry : std::filesystem::directory_iterator(folder.path()))
    if (const std::string path = entry.path(); filename(path).starts_with("log."))
      log += readFile(path);
    else if (FileStamp::of(path).size > 0)
      addCallgrindFile(InputFile(path), counts, progress);
  if (llvm::StringRef(log).contains("Unrecognised instruction"))
    throw Error("the program has an instruction that Valgrind cannot run, such as one of AVX-512; "
                "build with -mno-avx512f");
  if (llvm::StringRef(log).contains("Possibly corrupted debuginfo"))
    throw Error("this Valgrind cannot read the program's debug information; build with -gdwarf-4, "
                "or install Valgrind 3.20 or later");
  if (ending.signal != 0 || counts.objects.empty())
    fail("under it the program {0}. {1}", ending.description(), run.lastErrors);

  const std::string program = canonicalPath(findProgram(command.front()));
  run.counts = counts.exact([&](const std::string &path) {
    return llvm::sys::fs::is_regular_file(path) &&
           (isOwn({path}) || canonicalPath(path) == program);
  });
  return run;
}

} // namespace heatlens
