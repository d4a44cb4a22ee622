#include "indexer/codegen/compile_jobs.h"
#include "indexer/codegen/usable_invocation.h"
#include "indexer/names/names.h"
#include "indexer/source/invocation.h"
#include "indexer/support/files.h"
#include "indexer/support/version.h"

#include <clang/Basic/SourceManager.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/Regex.h>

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
  Diagnostics(std::vector<Remark> &remarks, UnitMap &files) : remarks_(remarks), files_(files) {}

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
    remarks_.push_back({diagnostic.getFlagValue().str(),
                        files_.internFile(absolutePath(where.getFilename())), where.getLine(),
                        where.getColumn(), withPlainNames(message)});
  }

private:
  std::vector<Remark> &remarks_;
  UnitMap &files_;
  std::set<std::tuple<clang::FileID, unsigned, std::string>> seen_;
};

/// Clang can only import what the same version of it has built.
std::string withModuleAdvice(const std::string &error, llvm::ArrayRef<std::string> command) {
  const auto flag = llvm::find_if(command, [](llvm::StringRef word) {
    return word.starts_with("-fmodule") || word.starts_with("-fprebuilt-module") ||
           word.ends_with(".modmap");
  });
  if (flag == command.end() || !llvm::Regex("module|PCH|precompiled|AST file").match(error))
    return error;
  return text("{0}. The flag '{1}' is in the way: only C++20 modules that Clang " HEATLENS_LLVM
              " has built can be "
              "imported, so build the project with it first",
              error, *flag);
}

} // namespace

Bitcode MakeBitcode::run(JobTrace &trace) const {
  std::vector<std::string> refused;
  const auto invocation = usableInvocation(
      *this, {"-Rpass-missed=^(loop-vectorize|inline|licm)$", "-Rpass-analysis=^loop-vectorize$"},
      refused);
  clang::CodeGenOptions &code = invocation->getCodeGenOpts();
  code.EmitLLVMUseLists = true;
  if (!edited.path.empty())
    invocation->getPreprocessorOpts().addRemappedFile(
        edited.path, llvm::MemoryBuffer::getMemBufferCopy(edited.content).release());

  Bitcode bitcode;
  UnitMap files;
  files.internFile(absolutePath(invocation->getFrontendOpts().Inputs.front().getFile()));
  Diagnostics diagnostics(bitcode.remarks, files);
  // Neither is freed, since the worker ends with this job.
  auto &compiler = *new clang::CompilerInstance(invocation);
  auto &action = *new clang::EmitBCAction;
  compiler.createVirtualFileSystem();
  compiler.createDiagnostics(&diagnostics, /*ShouldOwnClient=*/false);
  llvm::SmallString<0> bytes;
  compiler.setOutputStream(std::make_unique<llvm::raw_svector_ostream>(bytes));
  if (!compiler.ExecuteAction(action))
    throw Error(withModuleAdvice(diagnostics.message, command.arguments));
  bitcode.bytes = bytes.str();

  const clang::SourceManager &sources = compiler.getSourceManager();
  for (auto file = sources.fileinfo_begin(); file != sources.fileinfo_end(); ++file)
    trace.inputs.push_back(absolutePath(file->first.getName()));
  for (const auto &[module, path] : invocation->getHeaderSearchOpts().PrebuiltModuleFiles)
    trace.inputs.push_back(absolutePath(path));
  for (const std::string &used : {code.SampleProfileFile, code.ProfileInstrumentUsePath})
    if (!used.empty())
      trace.inputs.push_back(absolutePath(used));
  bitcode.inputs = trace.inputs;
  for (const SourceFile &file : files.files)
    bitcode.files.push_back(file.path);
  return bitcode;
}

} // namespace heatlens
