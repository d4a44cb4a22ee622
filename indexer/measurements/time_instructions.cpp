#include "indexer/measurements/time_instructions.h"

#include "indexer/jobs/process.h"
#include "indexer/measurements/clock_rate.h"
#include "indexer/measurements/snippets.h"
#include "indexer/support/output_file.h"

#include <llvm/Support/Memory.h>
#include <llvm/TargetParser/Host.h>

#include "indexer/support/files.h"
#include <csignal>
#include <llvm/Support/Errno.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __x86_64__
// void heatlensRunSnippet(code, memory, rounds, value). The vectors hold numbers just above 1, as
// floats and as doubles, and denormal results are flushed.
asm(R"(
  .pushsection .text
  .local heatlensRunSnippet
heatlensRunSnippet:
  .irp r, rbx, rbp, r12, r13, r14, r15, rdi
  push %\r
  .endr
  push $0x9fc0
  ldmxcsr (%rsp)
  mov %rdx, %rbp
  movabs $0x3ff000013f800001, %rax
  movq %rax, %xmm0
  punpcklqdq %xmm0, %xmm0
  .irp n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10
  movaps %xmm0, %xmm\n
  .endr
  .irp r, rbx, rdi, r8, r9, r10, r11, r12, r13, r14, r15
  mov %rcx, %\r
  .endr
  mov $0x7f, %eax
  xor %edx, %edx
  call *8(%rsp)
  movl $0x1f80, (%rsp)
  ldmxcsr (%rsp)
  .irp r, rax, rdi, r15, r14, r13, r12, rbp, rbx
  pop %\r
  .endr
  ret
  .popsection
)");
extern "C" void heatlensRunSnippet(const void *code, void *memory, uint64_t rounds, uint64_t value);
#else
static void heatlensRunSnippet(const void *, void *, uint64_t, uint64_t) {}
#endif

namespace heatlens {
namespace {

/// Cycles a copy, from many short tries.
double timeHere(const Snippet &snippet) {
  constexpr int tries = 100;
  using Memory = llvm::sys::Memory;
  // dec %rbp; jnz to the start; ret
  std::string code = snippet.code + "\x48\xff\xcd\x0f\x85____\xc3";
  llvm::support::endian::write32le(&code[code.size() - 5], 1 - code.size());
  std::error_code error;
  const llvm::sys::MemoryBlock block =
      Memory::allocateMappedMemory(code.size(), nullptr, Memory::MF_READ | Memory::MF_WRITE, error);
  if (error)
    return 0;
  llvm::copy(code, static_cast<char *>(block.base()));
  if (Memory::protectMappedMemory(block, Memory::MF_READ | Memory::MF_EXEC))
    return 0;

  alignas(64) static std::array<char, 4096> zeros;
  const auto timeOf = [&](uint64_t count) {
    const double start = cpuNanoseconds();
    heatlensRunSnippet(block.base(), zeros.data(), count, snippet.registerValue);
    return cpuNanoseconds() - start;
  };
  // A try is as long as one of the clock's, or it would slip past a busy sibling thread more often.
  constexpr uint64_t fewestRounds = 100;
  const double round =
      std::min({timeOf(fewestRounds), timeOf(fewestRounds), timeOf(fewestRounds)}) / fewestRounds;
  const double burst = cyclesInBurst / sampleClockRate(1).front();
  const uint64_t rounds = std::max(fewestRounds, uint64_t(burst / std::max(round, 1.0)));
  std::vector<double> times;
  std::vector<double> overheads;
  std::vector<double> cycleTimes;
  for (int attempt = 0; attempt < tries; ++attempt) {
    times.push_back(timeOf(rounds + 1));
    overheads.push_back(timeOf(1));
    cycleTimes.push_back(1 / sampleClockRate(1).front());
  }
  const double cycles =
      (undisturbedTime(times) - undisturbedTime(overheads)) / undisturbedTime(cycleTimes);
  return cycles / double(rounds * snippet.copies);
}

/// Returns why it could not, or "".
std::string timeApart(const Snippet &snippet, double &cycles) {
  OutputFile result = OutputFile::inMemory();
  const pid_t child = ::fork();
  if (child == 0) {
    enterWorker();
    for (const int signal : {SIGILL, SIGSEGV, SIGBUS, SIGFPE, SIGALRM})
      std::signal(signal, SIG_DFL);
    ::alarm(10);
    result.append(packed(timeHere(snippet)));
    ::_exit(0);
  }
  int status = 0;
  if (child < 0 || ::waitpid(child, &status, 0) != child)
    fail("cannot start a process to time it in: {0}", llvm::sys::StrError());
  if (WIFSIGNALED(status))
    return WTERMSIG(status) == SIGILL ? "this CPU does not have it" : "it faults on its own";
  cycles = unpacked<double>(readFile(result.temporaryPath()));
  return cycles > 0 ? "" : "this system does not let it run";
}

llvm::MCInst restored(const ParsedInstruction &parsed) {
  llvm::MCInst instruction;
  instruction.setOpcode(parsed.opcode);
  for (const auto &[kind, value] : parsed.operands)
    instruction.addOperand(kind == ParsedOperand::Kind::Register
                               ? llvm::MCOperand::createReg(value)
                               : llvm::MCOperand::createImm(int64_t(value)));
  return instruction;
}

} // namespace

std::vector<TimedInstruction> TimeInstructions::run(JobTrace &) const {
  const SnippetMaker maker;
  std::vector<TimedInstruction> results;
  for (const ParsedInstruction &parsed : instructions) {
    const llvm::MCInst instruction = restored(parsed);
    TimedInstruction &timed = results.emplace_back();
    const auto add = [&](const char *mode, const Snippet &snippet) {
      double cycles = 0;
      if (timed.obstacle.empty() && snippet.copies > 0)
        timed.obstacle = timeApart(snippet, cycles);
      if (cycles > 0)
        timed.measurements.push_back({.mode = mode,
                                      .cpu = llvm::sys::getHostCPUName().str(),
                                      .triple = maker.target.triple.str(),
                                      .instructions = {snippet.key},
                                      .values = {{mode, std::round(cycles * 100) / 100}},
                                      .info = timedByClock.str(),
                                      .code = snippet.firstCopy});
    };
    timed.obstacle = maker.obstacleTo(instruction);
    if (!timed.obstacle.empty())
      continue;
    add("latency", maker.chained(instruction));
    add("inverse_throughput", maker.independent(instruction));
    if (timed.measurements.empty() && timed.obstacle.empty())
      timed.obstacle = "its copies can be neither chained nor kept apart";
  }
  return results;
}

} // namespace heatlens
