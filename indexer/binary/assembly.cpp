#include "indexer/binary/assembly.h"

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
  Collector(llvm::MCContext &context, llvm::MCInstPrinter &printer)
      : MCStreamer(context), printer_(printer) {}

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

  /// Only a label that is global or typed as a function starts one, or else the first label.
  std::vector<FunctionCode> finishFunctions(llvm::StringRef fileName) {
    std::map<size_t, std::string> starts = {{0, fileName.str()}, {entries_.size(), ""}};
    for (const llvm::MCSymbol *symbol : named_)
      if (functions_.contains(symbol) || (labels_[symbol] == 0 && symbol == named_.front()))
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

  llvm::MCInstPrinter &printer_;
  std::vector<Entry> entries_;
  llvm::DenseMap<const llvm::MCSymbol *, size_t> labels_;
  std::vector<const llvm::MCSymbol *> named_;
  llvm::DenseSet<const llvm::MCSymbol *> functions_;
};

struct Attempt {
  UnitCode code;
  size_t errors = 0;
  std::string firstError;
};

Attempt parseAs(const McTarget &target, const std::string &path, llvm::StringRef content,
                bool readsIntel, bool printsIntel) {
  Attempt attempt = {{.triple = target.triple.str(), .files = {{path}}}};
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(content, path), {});
  sources.setDiagHandler(
      [](const llvm::SMDiagnostic &diagnostic, void *found) {
        auto &attempt = *static_cast<Attempt *>(found);
        if (diagnostic.getKind() == llvm::SourceMgr::DK_Error &&
            !diagnostic.getMessage().contains("Undefined temporary") && attempt.errors++ == 0)
          attempt.firstError = text("{0}:{1}: {2}", diagnostic.getFilename(),
                                    diagnostic.getLineNo(), diagnostic.getMessage());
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
  Collector collector(context, *printer);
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

} // namespace

bool isAssembly(llvm::StringRef path) {
  return llvm::is_contained({".s", ".S", ".asm"}, llvm::sys::path::extension(path));
}

UnitCode parseAssembly(const std::string &path, const std::string &triple, const std::string &cpu,
                       bool isIntel) {
  const std::string content = llvm::join(splitLines(readFile(path)), "\n") + "\n";
  std::vector<std::string> triples = {triple};
  if (triple.empty())
    triples = {llvm::sys::getProcessTriple(), "x86_64-linux-gnu", "aarch64-linux-gnu",
               "riscv64-linux-gnu"};
  std::ranges::stable_partition(triples, [&](const std::string &candidate) {
    return llvm::is_contained(McTarget(candidate).modelledCpus(), cpu);
  });
  const bool saysIntel = llvm::StringRef(content).contains(".intel_syntax");
  std::optional<Attempt> best;
  for (const std::string &candidate : triples) {
    const McTarget target(candidate);
    for (const bool readsIntel : {isIntel, !isIntel}) {
      if (readsIntel && !target.triple.isX86())
        continue;
      Attempt attempt =
          parseAs(target, path, content, readsIntel, readsIntel || isIntel || saysIntel);
      if (attempt.errors == 0 && attempt.code.functions.empty())
        fail("{0}: there is no instruction in it", path);
      if (attempt.errors == 0)
        return std::move(attempt.code);
      if (!best || attempt.errors < best->errors)
        best = std::move(attempt);
    }
  }
  fail("{0} (read as {1})", best->firstError, llvm::Triple(best->code.triple).getArchName());
}

} // namespace heatlens
