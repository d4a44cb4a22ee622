#include "cli/commands.h"
#include "cli/outputs.h"
#include "indexer/measurements/time_instructions.h"
#include "indexer/support/output_file.h"
#include "indexer/support/units.h"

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

Json cyclesOf(const TimedInstruction &timed, llvm::StringRef mode) {
  const auto found = std::ranges::find(timed.measurements, mode, &Measurement::mode);
  return found == timed.measurements.end() ? Json() : Json(found->values.front().value);
}

void print(const Json &rows, const std::string &path, Terminal &out) {
  const auto label = [](const Json &cycles) {
    return cycles.is_null() ? "-" : text("{0:F2}", cycles.get<double>());
  };
  out.line(text("{0,8} {1,10}  cycles on this CPU ({2})", "latency", "throughput",
                llvm::sys::getHostCPUName()),
           Style::Bold);
  for (const Json &row : rows)
    out.put(text("{0,8} {1,10}  {2}", label(row["latency"]), label(row["rthroughput"]),
                 row["text"].get<std::string>()))
        .line(row["skipped"].is_null() ? "" : "   skipped: " + row["skipped"].get<std::string>(),
              Style::Dim);
  out.line(text("To compare them with the model: heatlens audit-model {0}", path));
}

} // namespace

void measure(Session &session, const PortsOptions &options, const OutputOptions &output) {
  const std::string &subject = options.assembly.empty() ? options.subject : options.assembly;
  checkOutput(session, {output.path, OutputKind::Measurements, {options.fileAndLine().first}});
  std::string triple;
  const TimeInstructions job = jobFor(hotInstructions(session, options, triple));
  for (const std::string &each : {triple, llvm::sys::getProcessTriple()})
    if (llvm::Triple(each).getArch() != llvm::Triple::x86_64)
      fail("{0}: only x86-64 code can be measured, on an x86-64 machine; here is {1}", subject,
           each);

  std::vector<Measurement> measurements;
  Json rows = Json::array();
  const std::vector<TimedInstruction> results = runJob(job, session.progress);
  for (const auto &[instruction, timed] : llvm::zip(job.instructions, results)) {
    llvm::append_range(measurements, timed.measurements);
    rows.push_back({{"text", instruction.text},
                    {"latency", cyclesOf(timed, "latency")},
                    {"rthroughput", cyclesOf(timed, "inverse_throughput")},
                    {"skipped", timed.obstacle.empty() ? Json() : Json(timed.obstacle)}});
  }
  if (measurements.empty())
    fail("{0}: none of its instructions can be timed{1}", subject,
         results.empty() ? ""
                         : text("; of '{0}', {1}", job.instructions[0].text, results[0].obstacle));
  std::ranges::stable_sort(measurements, std::greater(), &Measurement::mode);
  saveFile(output.path, yamlOf(std::move(measurements)));
  if (OutputFile::isStandardOutput(output.path))
    return;
  if (session.wantsJson)
    session.out.json({{"output", output.path},
                      {"cpu", llvm::sys::getHostCPUName()},
                      {"instructions", std::move(rows)}});
  else
    print(rows, output.path, session.out);
}

} // namespace heatlens
