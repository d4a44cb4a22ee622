#include "indexer/codegen/compiled_unit.h"

#include "indexer/binary/list_code.h"
#include "indexer/codegen/allocation_passes.h"
#include "indexer/codegen/usable_invocation.h"
#include "indexer/profile/names.h"
#include "indexer/source/compile_flags.h"
#include "indexer/source/invocation.h"
#include "indexer/support/files.h"
#include "indexer/support/output_file.h"

#include <clang/Basic/SourceManager.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/IR/Module.h>
#include <llvm/ObjCopy/ConfigManager.h>
#include <llvm/ObjCopy/ObjCopy.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/TargetSelect.h>

namespace heatlens {
namespace {

/// Remarks quote linkage names.
std::string withPlainNames(llvm::StringRef message) {
  std::vector<std::string> parts;
  for (const llvm::StringRef part : llvm::split(message, '\''))
    parts.push_back(part.starts_with("_Z") ? displayNameOf(part) : part.str());
  return llvm::join(parts, "'");
}

class Diagnostics final : public FirstError {
public:
  Diagnostics(CompiledUnit &unit, UnitMap &files) : unit_(unit), files_(files) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &diagnostic) override {
    FirstError::HandleDiagnostic(level, diagnostic);
    if (level != clang::DiagnosticsEngine::Remark || !diagnostic.hasSourceManager())
      return;
    llvm::SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    const clang::PresumedLoc where =
        diagnostic.getSourceManager().getPresumedLoc(diagnostic.getLocation());
    if (where.isInvalid() || message.str().contains("definition is unavailable") ||
        !seen_.emplace(where.getFileID(), where.getLine(), message.str().str()).second)
      return;
    unit_.remarks.push_back({diagnostic.getFlagValue().str(),
                             files_.internFile(absolutePath(where.getFilename())), where.getLine(),
                             where.getColumn(), withPlainNames(message)});
  }

private:
  CompiledUnit &unit_;
  UnitMap &files_;
  std::set<std::tuple<clang::FileID, unsigned, std::string>> seen_;
};

/// Saves generating the code of the other functions, once they have been inlined where they would.
struct KeepOnly : llvm::PassInfoMixin<KeepOnly> {
  explicit KeepOnly(std::string wanted) : wanted(std::move(wanted)) {}

  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &) const {
    llvm::DenseSet<const llvm::GlobalObject *> kept = {module.getFunction(wanted)};
    for (const llvm::GlobalAlias &alias : module.aliases())
      kept.insert(alias.getAliaseeObject());
    for (const llvm::GlobalIFunc &indirect : module.ifuncs())
      kept.insert(indirect.getResolverFunction());
    for (llvm::Function &function : module)
      if (!function.isDeclaration() && !kept.contains(&function)) {
        function.deleteBody();
        function.setComdat(nullptr);
      }
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }

  std::string wanted;
};

/// Clang can only import what the same version of it has built.
std::string withModuleAdvice(const std::string &error, llvm::ArrayRef<std::string> command) {
  const auto flag = llvm::find_if(command, [](llvm::StringRef word) {
    return word.starts_with("-fmodule") || word.starts_with("-fprebuilt-module") ||
           word.ends_with(".modmap");
  });
  if (flag == command.end() || !llvm::Regex("module|PCH|precompiled|AST file").match(error))
    return error;
  return text(
      "{0}. The flag '{1}' is in the way: only C++20 modules that Clang 22 has built can be "
      "imported, so build the project with it first",
      error, *flag);
}

void configure(clang::CompilerInvocation &invocation, const Replay &replay) {
  std::vector<std::string> options = {"heatlens"};
  std::ranges::copy_if(invocation.getFrontendOpts().LLVMArgs, std::back_inserter(options),
                       isHarmlessLlvmOption);
  // Otherwise variables name instructions, and not virtual registers. The code is the same.
  options.emplace_back("-experimental-debug-variable-locations=false");
  const std::vector<const char *> pointers = pointersTo(options);
  std::string refusal;
  if (llvm::raw_string_ostream out(refusal);
      !llvm::cl::ParseCommandLineOptions(pointers.size(), pointers.data(), "", &out))
    fail("Clang cannot use its compile command: {0}", refusal);

  disarm(invocation);
  clang::CodeGenOptions &code = invocation.getCodeGenOpts();
  if (!code.hasReducedDebugInfo())
    code.setDebugInfo(llvm::codegenoptions::DebugInfoConstructor);
  if (code.DwarfVersion == 0)
    code.DwarfVersion = 5;
  if (!replay.profile.empty()) {
    code.SampleProfileFile = replay.profile;
    code.PseudoProbeForProfiling = replay.hasProbes;
    code.ProfileInstrumentUsePath.clear();
    code.setProfileUse(llvm::driver::ProfileInstrKind::ProfileNone);
  }
  if (!replay.function.empty())
    code.PassBuilderCallbacks.emplace_back([name = replay.function](llvm::PassBuilder &passes) {
      passes.registerOptimizerLastEPCallback(
          [name](llvm::ModulePassManager &last, auto, auto) { last.addPass(KeepOnly(name)); });
    });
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
  if (llvm::Error error = objcopy::executeObjcopyOnBinary(config, *binary, out))
    throw Error(llvm::toString(std::move(error)));
  return result;
}

} // namespace

CompiledUnit compileUnit(const CompileCommand &command, const Replay &replay,
                         std::vector<std::string> &inputs) {
  if (const std::error_code error = llvm::sys::fs::set_current_path(command.directory))
    fail("{0}: {1}", command.directory, error.message());
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();

  std::vector<std::string> remarkFlags;
  if (replay.function.empty())
    remarkFlags = {"-Rpass-missed=^(loop-vectorize|inline|licm)$",
                   "-Rpass-analysis=^loop-vectorize$"};
  CompiledUnit unit;
  const auto invocation = usableInvocation(command.arguments, remarkFlags, unit.refusedFlags);
  configure(*invocation, replay);

  unit.isOptimized = invocation->getCodeGenOpts().OptimizationLevel > 0;
  UnitMap files;
  files.internFile(absolutePath(invocation->getFrontendOpts().Inputs.front().getFile()));
  Diagnostics diagnostics(unit, files);
  const AllocationPasses recording(unit, files, replay);
  llvm::SmallString<0> object;
  // Neither is freed, since the worker is about to exit.
  auto &compiler = *new clang::CompilerInstance(invocation);
  auto &action = *new clang::EmitObjAction;
  compiler.createVirtualFileSystem();
  compiler.createDiagnostics(&diagnostics, /*ShouldOwnClient=*/false);
  compiler.setOutputStream(std::make_unique<llvm::raw_svector_ostream>(object));
  if (!compiler.ExecuteAction(action))
    throw Error(withModuleAdvice(diagnostics.message, command.arguments));

  const clang::SourceManager &sources = compiler.getSourceManager();
  for (auto file = sources.fileinfo_begin(); file != sources.fileinfo_end(); ++file)
    inputs.push_back(absolutePath(file->first.getName()));
  for (const auto &[name, path] : invocation->getHeaderSearchOpts().PrebuiltModuleFiles)
    inputs.push_back(absolutePath(path));
  const clang::CodeGenOptions &code = invocation->getCodeGenOpts();
  for (const std::string &profile : {code.SampleProfileFile, code.ProfileInstrumentUsePath})
    if (!profile.empty())
      inputs.push_back(absolutePath(profile));
  for (const SourceFile &file : files.files)
    unit.files.push_back(file.path);

  OutputFile written = OutputFile::scratch();
  written.append(object);
  unit.code = listCode({written.temporaryPath()}, 0);
  unit.object = withoutLabels(object);
  return unit;
}

} // namespace heatlens
