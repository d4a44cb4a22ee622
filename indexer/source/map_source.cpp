#include "indexer/source/map_source.h"

#include "indexer/source/compile_flags.h"
#include "indexer/source/invocation.h"
#include "indexer/source/map_module.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/AST/Mangle.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/TargetSelect.h>

// Names and lines come from the code that Clang generates, since only that numbers lambdas and
// probes as the real build did. The syntax tree serves when errors leave no code.
namespace heatlens {
namespace {

/// Finds the definitions that the profile has samples of.
class SampledFunctions final : public clang::DynamicRecursiveASTVisitor {
public:
  SampledFunctions(clang::ASTContext &context, const ProfileIndex &index, bool uniqueNames)
      : index_(index), mangler_(context.createMangleContext()), uniqueNames_(uniqueNames) {
    ShouldVisitTemplateInstantiations = true;
    ShouldVisitImplicitCode = true;
    if (uniqueNames)
      mangler_->needsUniqueInternalLinkageNames();
  }

  std::vector<std::pair<clang::GlobalDecl, std::string>> found;

  bool mayBeSampled(const clang::FunctionDecl &function) {
    // The suffix that an MD5 hides is not known yet.
    return (uniqueNames_ && index_.info().has(ProfileInfo::Md5Names)) ||
           !index_.findVariants(nameOf(&function)).empty();
  }

  bool VisitFunctionDecl(clang::FunctionDecl *function) override {
    if (!function->doesThisDeclarationHaveABody() || function->isDependentContext() ||
        function->isInvalidDecl() || function->isConsteval() ||
        llvm::isa<clang::CXXDeductionGuideDecl>(function))
      return true;
    if (const auto *constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(function))
      for (const auto kind : {clang::Ctor_Complete, clang::Ctor_Base})
        consider({constructor, kind});
    else if (const auto *destructor = llvm::dyn_cast<clang::CXXDestructorDecl>(function))
      for (const auto kind : {clang::Dtor_Deleting, clang::Dtor_Complete, clang::Dtor_Base})
        consider({destructor, kind});
    else
      consider(function);
    return true;
  }

private:
  void consider(clang::GlobalDecl function) {
    if (std::string name = nameOf(function); !index_.findVariants(name).empty())
      found.emplace_back(function, std::move(name));
  }

  std::string nameOf(clang::GlobalDecl function) {
    const auto *declaration = llvm::cast<clang::FunctionDecl>(function.getDecl());
    if (!mangler_->shouldMangleDeclName(declaration))
      return declaration->getNameAsString();
    std::string name;
    llvm::raw_string_ostream out(name);
    mangler_->mangleName(function, out);
    return llvm::StringRef(name).ltrim('\1').str();
  }

  const ProfileIndex &index_;
  std::unique_ptr<clang::MangleContext> mangler_;
  bool uniqueNames_;
};

class UnitMapper final : public clang::MultiplexConsumer {
public:
  UnitMapper(clang::CompilerInstance &compiler, std::unique_ptr<clang::CodeGenerator> generator,
             const ProfileIndex &index, UnitMap &unit)
      : MultiplexConsumer(std::move(generator)),
        generator_(static_cast<clang::CodeGenerator &>(*Consumers.front())), compiler_(compiler),
        index_(index), unit_(unit), sampled_(compiler.getASTContext(), index,
                                             compiler.getCodeGenOpts().UniqueInternalLinkageNames) {
  }

  // Only for C, where no body affects another.
  bool shouldSkipFunctionBody(clang::Decl *declaration) override {
    const clang::FunctionDecl *function = declaration->getAsFunction();
    return function && !sampled_.mayBeSampled(*function);
  }

  void HandleTranslationUnit(clang::ASTContext &context) override {
    sampled_.TraverseAST(context);
    // Another unit may be the one that uses an inline function.
    if (!context.getDiagnostics().hasErrorOccurred())
      for (const auto &[function, name] : sampled_.found)
        if (canRequest(function))
          generator_.GetAddrOfGlobal(function, /*isForDefinition=*/false);
    MultiplexConsumer::HandleTranslationUnit(context);

    const clang::SourceManager &sources = context.getSourceManager();
    fileIndex(sources.getFileEntryRefForID(sources.getMainFileID())->getName());
    for (auto file = sources.fileinfo_begin(); file != sources.fileinfo_end(); ++file)
      fileIndex(file->first.getName());
    // Never freed: the worker is about to exit.
    if (llvm::Module *module = generator_.ReleaseModule().release())
      mapModule(*module, index_, unit_);
    else if (!index_.info().has(ProfileInfo::ProbeBased))
      for (const auto &[function, name] : sampled_.found)
        addExtent(*llvm::cast<clang::FunctionDecl>(function.getDecl()), name);
  }

private:
  /// Asking for a lambda, or an instance made from one, out of turn would renumber it.
  static bool canRequest(clang::GlobalDecl function) {
    const auto *declaration = llvm::cast<clang::FunctionDecl>(function.getDecl());
    const auto *method = llvm::dyn_cast<clang::CXXMethodDecl>(declaration);
    if (llvm::isa<clang::CXXDestructorDecl>(declaration) &&
        function.getDtorType() == clang::Dtor_Deleting)
      return false;
    return !declaration->isTemplateInstantiation() &&
           !(method && method->getParent()->isLocalClass()) &&
           !(method && method->getParent()->isLambda()) && !declaration->isMultiVersion();
  }

  uint32_t fileIndex(llvm::StringRef path) { return unit_.internFile(absolutePath(path)); }

  void addExtent(const clang::FunctionDecl &function, const std::string &name) {
    const clang::FunctionDecl *pattern = function.getTemplateInstantiationPattern();
    const clang::FunctionDecl &written = pattern ? *pattern : function;
    const clang::SourceManager &sources = compiler_.getSourceManager();
    const clang::PresumedLoc start = sources.getPresumedLoc(written.getLocation());
    const clang::PresumedLoc end = sources.getPresumedLoc(written.getEndLoc());
    // Without code generation, the number of a lambda is a guess.
    if (start.isValid() && end.isValid() && name.find("$_") == std::string::npos)
      unit_.definitions.push_back({.name = name,
                                   .file = fileIndex(start.getFilename()),
                                   .line = start.getLine(),
                                   .endLine = std::max(start.getLine(), end.getLine()),
                                   .isLocal = !function.isExternallyVisible()});
  }

  clang::CodeGenerator &generator_;
  clang::CompilerInstance &compiler_;
  const ProfileIndex &index_;
  UnitMap &unit_;
  SampledFunctions sampled_;
};

class MapAction final : public clang::ASTFrontendAction {
public:
  MapAction(const ProfileIndex &index, UnitMap &unit) : index_(index), unit_(unit) {}

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        llvm::StringRef file) override {
    return std::make_unique<UnitMapper>(
        compiler, clang::CreateLLVMCodeGen(compiler, file, *context_), index_, unit_);
  }

private:
  const ProfileIndex &index_;
  UnitMap &unit_;
  /// Never freed, like its module.
  llvm::LLVMContext *context_ = new llvm::LLVMContext;
};

void configure(clang::CompilerInvocation &invocation, const ProfileInfo &profile) {
  disarm(invocation);
  invocation.getFrontendOpts().SkipFunctionBodies =
      !invocation.getLangOpts().CPlusPlus && !invocation.getLangOpts().ObjC;
  clang::CodeGenOptions &code = invocation.getCodeGenOpts();
  code.setDebugInfo(llvm::codegenoptions::DebugLineTablesOnly);
  code.DebugInfoForProfiling = true;
  code.DwarfVersion = 4; // Version 5 would hash every file.

  code.ClearASTBeforeBackend = false;
  // These take time, and change no line and no block. Alias information must stay, since writing
  // it decides how lambdas are numbered.
  code.DebugColumnInfo = code.DebugKeyInstructions = false;
  // Profiles come from optimised builds, whose control flow differs from the start.
  if (code.OptimizationLevel == 0)
    code.OptimizationLevel = 2;
  code.UniqueInternalLinkageNames =
      profile.has(ProfileInfo::UniqueSuffixes) ||
      (profile.has(ProfileInfo::Md5Names) && code.UniqueInternalLinkageNames);
}

/// Leaves `unit` without files if Clang did not get as far as parsing.
UnitMap compile(const std::vector<std::string> &flags, const ProfileIndex &index) {
  const std::vector<const char *> arguments = pointersTo(flags);
  FirstError driverError;
  clang::DiagnosticOptions options;
  const std::shared_ptr<clang::CompilerInvocation> invocation = clang::createInvocation(
      arguments, {.Diags = clang::CompilerInstance::createDiagnostics(
                      *llvm::vfs::getRealFileSystem(), options, &driverError, false),
                  .RecoverOnError = true});
  UnitMap unit;
  FirstError error;
  if (invocation) {
    configure(*invocation, index.info());
    // Never freed. A damaged index throws through Clang, which then cannot be taken apart.
    auto &compiler = *new clang::CompilerInstance(invocation);
    compiler.createVirtualFileSystem();
    compiler.createDiagnostics(&error, /*ShouldOwnClient=*/false);
    compiler.getDiagnostics().setFatalsAsError(true);
    compiler.ExecuteAction(*new MapAction(index, unit));
  }
  unit.error = error.message.empty() && unit.files.empty() ? driverError.message : error.message;
  return unit;
}

UnitMap mapSource(const CompileCommand &command, const ProfileIndex &index) {
  if (const std::error_code error = llvm::sys::fs::set_current_path(command.directory))
    fail("{0}: {1}", command.directory, error.message());
  llvm::InitializeAllTargetInfos();
  UnitMap unit = compile(safeFlags(command.arguments, FlagChoice::ForParsing), index);
  if (unit.files.empty())
    unit = compile(safeFlags(command.arguments, FlagChoice::OnlyPreprocessor), index);
  if (unit.files.empty())
    fail("Clang cannot use its compile command: {0}", unit.error);
  return unit;
}

} // namespace

JobPlan MapSource::plan() const {
  return {.description = command.shown(),
          .needs = {.bytes = CompileCommand::usualBytes},
          .isCached = true,
          .version = std::to_string(identity),
          .subject = profileName + packed(command)};
}

UnitMap MapSource::run(JobTrace &trace) const {
  UnitMap unit = mapSource(command, ProfileIndex(InputFile(index)));
  for (const SourceFile &file : unit.files)
    trace.inputs.push_back(file.path);
  trace.isKept = unit.error.empty();
  return unit;
}

} // namespace heatlens
