#include "indexer/assembly/assembly.h"

#include "indexer/assembly/dialects.h"
#include "indexer/assembly/preprocess.h"
#include "indexer/assembly/regions.h"
#include "indexer/binary/mc_target.h"
#include "indexer/support/error.h"
#include "indexer/support/files.h"

#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCExpr.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/MCSymbol.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/TargetParser/Host.h>

namespace heatlens {
namespace {

constexpr size_t mostInstructions = 4'000'000;

/// Keeps the instructions and labels, and ignores all else.
class Collector final : public llvm::MCStreamer {
public:
  Collector(llvm::MCContext &context, const llvm::MCInstrInfo &kinds, llvm::MCInstPrinter &printer)
      : MCStreamer(context), kinds_(kinds), printer_(printer) {}

  void emitInstruction(const llvm::MCInst &code, const llvm::MCSubtargetInfo &features) override {
    ParsedInstruction parsed = {
        code.getOpcode(), code.getFlags(), {}, printInstruction(printer_, code, 0, features)};
    const llvm::MCSymbol *target = nullptr;
    for (const llvm::MCOperand &operand : code) {
      parsed.operands.push_back(
          operand.isReg() ? ParsedOperand{ParsedOperand::Kind::Register, operand.getReg()}
          : operand.isImm()
              ? ParsedOperand{ParsedOperand::Kind::Immediate, uint64_t(operand.getImm())}
              : ParsedOperand());
      if (const auto *name =
              operand.isExpr() ? llvm::dyn_cast<llvm::MCSymbolRefExpr>(operand.getExpr()) : nullptr)
        target = &name->getSymbol();
    }
    entries_.push_back({std::move(parsed), lineOfStatement(), target});
    if (entries_.size() > mostInstructions)
      fail("more than the limit of {0:N} instructions", mostInstructions);
  }
  void emitLabel(llvm::MCSymbol *symbol, llvm::SMLoc where) override {
    MCStreamer::emitLabel(symbol, where);
    labels_[symbol] = entries_.size();
    if (!symbol->isTemporary())
      named_.push_back(symbol);
  }
  bool emitSymbolAttribute(llvm::MCSymbol *symbol, llvm::MCSymbolAttr attribute) override {
    if (attribute == llvm::MCSA_Global || attribute == llvm::MCSA_ELF_TypeFunction)
      functions_.insert(symbol);
    return true;
  }
  void emitCommonSymbol(llvm::MCSymbol *, uint64_t, llvm::Align) override {}

  /// A label starts a function if it is global or typed as one, or if it comes first. Where the
  /// text has no such directives, so does a label that nothing jumps or runs into.
  std::vector<FunctionCode> finishFunctions(llvm::StringRef fileName) {
    std::map<size_t, std::string> starts = {{0, fileName.str()}, {entries_.size(), ""}};
    llvm::DenseSet<const llvm::MCSymbol *> jumpedTo;
    for (const Entry &entry : entries_)
      if (kinds_.get(entry.parsed.opcode).isBranch())
        jumpedTo.insert(entry.target);
    const auto standsAlone = [&](const llvm::MCSymbol *symbol) {
      const size_t at = labels_[symbol];
      if (at == 0)
        return symbol == named_.front();
      const llvm::MCInstrDesc &before = kinds_.get(entries_[at - 1].parsed.opcode);
      return functions_.empty() && (before.isBarrier() || before.isReturn() || before.isCall()) &&
             (!jumpedTo.contains(symbol) || symbol->getName().contains('('));
    };
    for (const llvm::MCSymbol *symbol : named_)
      if (functions_.contains(symbol) || standsAlone(symbol))
        starts[labels_[symbol]] = symbol->getName();
    std::vector<FunctionCode> functions;
    for (auto start = starts.begin(); start->first < entries_.size(); ++start) {
      FunctionCode &function = functions.emplace_back(FunctionCode{start->second});
      const size_t end = std::next(start)->first;
      for (size_t at = start->first; at < end; ++at) {
        auto &[parsed, line, target] = entries_[at];
        if (const size_t index = labels_.lookup_or(target, end);
            index >= start->first && index < end)
          parsed.target = index - start->first;
        function.rows.push_back({.address = at - start->first, .line = line});
        function.parsed.push_back(std::move(parsed));
      }
    }
    return functions;
  }

private:
  struct Entry {
    ParsedInstruction parsed;
    uint32_t line;
    const llvm::MCSymbol *target;
  };

  /// What a macro expands to has no place in the file, and gets the line before it.
  uint32_t lineOfStatement() {
    const llvm::SourceMgr &sources = *getContext().getSourceManager();
    if (sources.FindBufferContainingLoc(getStartTokLoc()) == sources.getMainFileID())
      return sources.FindLineNumber(getStartTokLoc());
    return entries_.empty() ? 0 : entries_.back().line;
  }

  const llvm::MCInstrInfo &kinds_;
  llvm::MCInstPrinter &printer_;
  std::vector<Entry> entries_;
  llvm::DenseMap<const llvm::MCSymbol *, size_t> labels_;
  std::vector<const llvm::MCSymbol *> named_;
  llvm::DenseSet<const llvm::MCSymbol *> functions_;
};

struct Attempt {
  UnitCode code;
  /// By the line of the text that was parsed.
  std::map<uint32_t, std::string> errors;
};

Attempt parseAs(const McTarget &target, const std::string &path, llvm::ArrayRef<std::string> lines,
                bool readsIntel, bool printsIntel) {
  Attempt attempt = {{.triple = target.triple.str(), .files = {{path}}}};
  const std::string content = llvm::join(lines, "\n") + "\n";
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(content, path), {});
  sources.setDiagHandler(
      [](const llvm::SMDiagnostic &diagnostic, void *found) {
        auto &attempt = *static_cast<Attempt *>(found);
        if (diagnostic.getKind() == llvm::SourceMgr::DK_Error &&
            !diagnostic.getMessage().contains("Undefined temporary"))
          attempt.errors.try_emplace(std::max(1, diagnostic.getLineNo()), diagnostic.getMessage());
      },
      &attempt);
  const auto features = target.withAllFeatures("");
  const llvm::MCTargetOptions options;
  llvm::MCContext context(target.triple, target.syntax.get(), target.registers.get(),
                          features.get(), &sources, &options);
  const std::unique_ptr<llvm::MCObjectFileInfo> format(
      target.target.createMCObjectFileInfo(context, false));
  context.setObjectFileInfo(format.get());
  context.setUseNamesOnTempLabels(true);
  const auto printer = target.printer(printsIntel);
  Collector collector(context, *target.instructions, *printer);
  target.target.createNullTargetStreamer(collector);
  const std::unique_ptr<llvm::MCAsmParser> parser(
      llvm::createMCAsmParser(sources, context, collector, *target.syntax));
  const std::unique_ptr<llvm::MCTargetAsmParser> instructions(
      target.target.createMCAsmParser(*features, *parser, *target.instructions, options));
  parser->setTargetParser(*instructions);
  parser->setAssemblerDialect(readsIntel);
  // A snippet may branch to labels that it does not have, so nothing is checked at the end.
  parser->Run(/*NoInitialTextSection=*/false, /*NoFinalize=*/true);
  attempt.code.functions = collector.finishFunctions(llvm::sys::path::filename(path));
  return attempt;
}

/// Only lines that do not parse are respelled, so valid assembly is never misread.
Attempt parseLeniently(const McTarget &target, const std::string &path,
                       std::vector<std::string> lines, bool readsIntel, bool printsIntel) {
  Attempt first = parseAs(target, path, lines, readsIntel, printsIntel);
  bool hasChanged = false;
  for (const auto &[number, message] : first.errors)
    if (std::string *line = number <= lines.size() ? &lines[number - 1] : nullptr)
      hasChanged |= std::exchange(*line, respelled(*line)) != *line;
  if (!hasChanged)
    return first;
  Attempt second = parseAs(target, path, lines, readsIntel, printsIntel);
  return second.errors.size() < first.errors.size() ? second : first;
}

AssemblyLines linesOf(const std::string &path, llvm::StringRef content, const std::string &triple,
                      const CompileCommand &command) {
  AssemblyLines text;
  if (needsPreprocessor(path, content)) {
    text = preprocess(path, triple, command);
  } else {
    for (const llvm::StringRef line : splitLines(content)) {
      text.lines.push_back(line.str());
      text.numbers.push_back(text.lines.size());
    }
  }
  convertDisassembly(text.lines);
  dropBookkeeping(text.lines);
  quoteLabels(text.lines);
  return text;
}

} // namespace

bool isAssembly(llvm::StringRef path) {
  return llvm::is_contained({".s", ".S", ".sx", ".asm"}, llvm::sys::path::extension(path));
}

UnitCode ParseAssembly::run(JobTrace &) const {
  const std::string content = readFile(path);
  std::vector<std::string> triples = {triple};
  if (triple.empty())
    triples = {llvm::sys::getProcessTriple(), "x86_64-linux-gnu", "aarch64-linux-gnu",
               "riscv64-linux-gnu"};
  std::ranges::stable_partition(
      triples, [&](const std::string &candidate) { return McTarget(candidate).hasModelOf(cpu); });
  const bool saysIntel = llvm::StringRef(content).contains(".intel_syntax");
  // The reading with the fewest errors is the one that was meant.
  std::pair<size_t, std::string> failure = {SIZE_MAX,
                                            text("{0}: there is no instruction in it", path)};
  for (const std::string &candidate : triples) {
    const McTarget target(candidate);
    AssemblyLines read;
    try {
      read = linesOf(path, content, candidate, command);
    } catch (const Error &error) {
      failure =
          failure.first == SIZE_MAX ? std::pair(size_t(0), std::string(error.what())) : failure;
      continue;
    }
    const auto numberOf = [&](uint32_t line) {
      return line - 1 < read.numbers.size() ? read.numbers[line - 1] : line;
    };
    for (const bool readsIntel : {isIntel, !isIntel}) {
      if (readsIntel && !target.triple.isX86())
        continue;
      Attempt attempt =
          parseLeniently(target, path, read.lines, readsIntel, readsIntel || isIntel || saysIntel);
      if (attempt.errors.empty() && !attempt.code.functions.empty()) {
        for (FunctionCode &function : attempt.code.functions)
          for (CodeRow &row : function.rows)
            row.line = numberOf(row.line);
        addRegions(splitLines(content), attempt.code.functions);
        return std::move(attempt.code);
      }
      if (!attempt.errors.empty() && attempt.errors.size() < failure.first)
        failure = {attempt.errors.size(),
                   text("{0}:{1}: {2} (read as {3})", path, numberOf(attempt.errors.begin()->first),
                        attempt.errors.begin()->second, target.triple.getArchName())};
    }
  }
  throw Error(failure.second);
}

} // namespace heatlens
