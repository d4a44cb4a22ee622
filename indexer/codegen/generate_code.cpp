#include "indexer/binary/list_code.h"
#include "indexer/codegen/allocation_passes.h"
#include "indexer/codegen/compile_jobs.h"
#include "indexer/codegen/usable_invocation.h"
#include "indexer/source/invocation.h"
#include "indexer/support/output_file.h"

#include <clang/CodeGen/BackendUtil.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/ObjCopy/ConfigManager.h>
#include <llvm/ObjCopy/ObjCopy.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace heatlens {
namespace {

void check(llvm::Error error) {
  if (error)
    throw Error(llvm::toString(std::move(error)));
}

/// The other functions are never read. Those that are referred to stay defined, since the way to
/// call a function depends on that.
void keepOnly(llvm::StringRef name, llvm::Module &module) {
  llvm::Function *wanted = module.getFunction(name);
  if (wanted)
    check(wanted->materialize());
  for (llvm::Function &function : module) {
    if (&function == wanted || function.isDeclaration())
      continue;
    const auto linkage = function.getLinkage();
    function.deleteBody();
    if (function.materialized_use_empty()) {
      function.setComdat(nullptr);
      continue;
    }
    function.setLinkage(linkage);
    llvm::LLVMContext &context = module.getContext();
    // NOLINTNEXTLINE(bugprone-unused-raii): the block owns it.
    new llvm::UnreachableInst(context, llvm::BasicBlock::Create(context, "", &function));
  }
}

void noteFirstError(const llvm::DiagnosticInfo *diagnostic, void *errors) {
  std::string &message = static_cast<FirstError *>(errors)->message;
  if (diagnostic->getSeverity() != llvm::DS_Error || !message.empty())
    return;
  llvm::raw_string_ostream out(message);
  llvm::DiagnosticPrinterRawOStream printer(out);
  diagnostic->print(printer);
}

std::string withoutLabels(llvm::StringRef object) {
  namespace objcopy = llvm::objcopy;
  // The matcher points into it.
  const std::string pattern = spillLabelPrefix.str() + "*";
  objcopy::ConfigManager config;
  llvm::cantFail(config.Common.SymbolsToRemove.addMatcher(objcopy::NameOrPattern::create(
      pattern, objcopy::MatchStyle::Wildcard, [](llvm::Error error) { return error; })));
  std::string result;
  llvm::raw_string_ostream out(result);
  const auto binary = orFail(llvm::object::createBinary({object, ""}), "the object file");
  check(objcopy::executeObjcopyOnBinary(config, *binary, out));
  return result;
}

} // namespace

CompiledUnit GenerateCode::run(JobTrace &trace) const {
  trace.inputs = bitcode.inputs;
  CompiledUnit unit = {.remarks = bitcode.remarks};
  const auto invocation =
      usableInvocation({command, replay.profile, replay.hasProbes}, {}, unit.refusedFlags);
  clang::CodeGenOptions &options = invocation->getCodeGenOpts();
  options.DisableLLVMPasses = true;
  unit.isOptimized = options.OptimizationLevel > 0;

  FirstError errors;
  // Nothing is freed, since the worker ends with this job.
  auto &context = *new llvm::LLVMContext;
  context.setDiagnosticHandlerCallBack(noteFirstError, &errors);
  llvm::Module &module =
      *orFail(llvm::getLazyBitcodeModule({bitcode.bytes, ""}, context), "the bitcode").release();
  module.setModuleIdentifier(module.getSourceFileName());
  if (!replay.function.empty())
    keepOnly(replay.function, module);
  check(module.materializeAll());

  UnitMap files;
  for (const std::string &path : bitcode.files)
    files.internFile(path);
  const AllocationPasses recording(unit, files, replay);
  auto &compiler = *new clang::CompilerInstance(invocation);
  compiler.createVirtualFileSystem();
  compiler.createDiagnostics(&errors, /*ShouldOwnClient=*/false);
  llvm::SmallString<0> object;
  clang::emitBackendOutput(compiler, options, module.getDataLayoutStr(), &module,
                           clang::Backend_EmitObj, llvm::vfs::getRealFileSystem(),
                           std::make_unique<llvm::raw_svector_ostream>(object));
  if (!errors.message.empty())
    throw Error(errors.message);

  for (const SourceFile &file : files.files)
    unit.files.push_back(file.path);
  if (!replay.needsCode)
    return unit;
  OutputFile written = OutputFile::inMemory();
  written.append(object);
  unit.code = listCode(DebugInfo({written.temporaryPath()}), 0);
  if (replay.function.empty())
    unit.object = withoutLabels(object);
  return unit;
}

} // namespace heatlens
