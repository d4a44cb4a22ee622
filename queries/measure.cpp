#include "queries/measure.h"

#include "indexer/binary/disassembly.h"

#include <llvm/TargetParser/Host.h>

namespace heatlens {
namespace {

/// One of each opcode.
TimeInstructions jobFor(llvm::ArrayRef<Instruction> instructions) {
  using Kind = ParsedOperand::Kind;
  TimeInstructions job;
  std::set<unsigned> opcodes;
  for (const Instruction &instruction : instructions) {
    if (instruction.flow == Instruction::Flow::Invalid ||
        !opcodes.insert(instruction.code.getOpcode()).second)
      continue;
    ParsedInstruction parsed = {.opcode = instruction.code.getOpcode(), .text = instruction.text};
    for (const llvm::MCOperand &operand : instruction.code)
      parsed.operands.push_back(
          operand.isReg()
              ? ParsedOperand{Kind::Register, operand.getReg().id()}
              : ParsedOperand{Kind::Immediate, uint64_t(operand.isImm() ? operand.getImm() : 1)});
    job.instructions.push_back(std::move(parsed));
  }
  return job;
}

std::vector<Instruction> hotInstructionsOf(llvm::ArrayRef<TableAnswer> answers) {
  std::vector<Instruction> hot;
  for (const TableAnswer &answer : answers) {
    const auto &[unit, function] = answer.copies[answer.copy];
    const std::vector<LoopModel> &loops = answer.table->loops;
    const std::vector<Instruction> all = disassemble(unit->code, *function, {}, false);
    if (loops.empty())
      llvm::append_range(hot, all);
    for (const LoopModel &loop : loops)
      if (loop.weight >= loops.front().weight / 10)
        for (const uint32_t at : loop.instructions)
          hot.push_back(all[at]);
  }
  return hot;
}

std::optional<double> cyclesOf(const TimedInstruction &timed, llvm::StringRef mode) {
  const auto found = std::ranges::find(timed.measurements, mode, &Measurement::mode);
  return found == timed.measurements.end() ? std::nullopt
                                           : std::optional(found->values.front().value);
}

} // namespace

MeasureAnswer askMeasurements(Inquiry &inquiry, const CodeName &name) {
  const std::string &subject = name.assembly.empty() ? name.subject : name.assembly;
  const std::vector<TableAnswer> tables = askTables(inquiry, name, {});
  for (const std::string &triple :
       {tables.front().copies.front().unit->code.triple, llvm::sys::getProcessTriple()})
    if (llvm::Triple(triple).getArch() != llvm::Triple::x86_64)
      fail("{0}: only x86-64 code can be measured, on an x86-64 machine; here is {1}", subject,
           triple);

  const TimeInstructions job = jobFor(hotInstructionsOf(tables));
  const std::vector<TimedInstruction> results = runJob(job, inquiry.progress);
  MeasureAnswer answer = {llvm::sys::getHostCPUName().str()};
  std::vector<Measurement> measurements;
  for (const auto &[instruction, timed] : llvm::zip(job.instructions, results)) {
    llvm::append_range(measurements, timed.measurements);
    answer.rows.push_back({instruction.text, cyclesOf(timed, "latency"),
                           cyclesOf(timed, "inverse_throughput"), timed.obstacle});
  }
  if (measurements.empty())
    fail("{0}: none of its instructions can be timed{1}", subject,
         results.empty() ? ""
                         : text("; of '{0}', {1}", job.instructions[0].text, results[0].obstacle));
  std::ranges::stable_sort(measurements, std::greater(), &Measurement::mode);
  answer.yaml = yamlOf(std::move(measurements));
  return answer;
}

Audit askAudit(const std::string &path, const AuditOptions &options, const Progress &progress) {
  return auditModel(path, options, progress);
}

} // namespace heatlens
