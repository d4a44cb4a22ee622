#include "indexer/source/invocation.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Tooling/Inclusions/StandardLibrary.h>

#include "indexer/support/files.h"

namespace heatlens {
namespace {

/// A release brings only Clang's own headers. The others have to be those of the user's build.
const char *adviceOnMissing(llvm::StringRef header) {
  using namespace clang::tooling::stdlib;
  const std::string spelling = text("<{0}>", header);
  if (Header::named(spelling, Lang::C))
    return ". The C library's headers are missing. Install the package libc6-dev on Debian and "
           "Ubuntu, or glibc-devel on Fedora.";
  if (Header::named(spelling, Lang::CXX))
    return ". The C++ standard library's headers are missing or too old. Install the package g++ "
           "on Debian and Ubuntu, or gcc-c++ on Fedora.";
  return "";
}

} // namespace

void FirstError::HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                                  const clang::Diagnostic &diagnostic) {
  DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
  if (level < clang::DiagnosticsEngine::Error || !message.empty())
    return;
  llvm::SmallString<128> cause;
  diagnostic.FormatDiagnostic(cause);
  if (diagnostic.hasSourceManager() && diagnostic.getLocation().isValid())
    if (const auto where = diagnostic.getSourceManager().getPresumedLoc(diagnostic.getLocation());
        where.isValid())
      message = text("{0}:{1}: ", where.getFilename(), where.getLine());
  message += cause;
  if (diagnostic.getID() == clang::diag::err_pp_file_not_found)
    message += adviceOnMissing(diagnostic.getArgStdStr(0));
}

void disarm(clang::CompilerInvocation &invocation) {
  clang::FrontendOptions &frontend = invocation.getFrontendOpts();
  auto inputs = std::move(frontend.Inputs);
  frontend = {};
  frontend.Inputs = std::move(inputs);
  frontend.DisableFree = true;
  invocation.getDependencyOutputOpts() = {};
  clang::LangOptions &language = invocation.getLangOpts();
  language.Modules = language.CPlusPlusModules;
  language.ImplicitModules = invocation.getHeaderSearchOpts().ImplicitModuleMaps = false;
  invocation.getPreprocessorOpts().ImplicitPCHInclude.clear();

  clang::DiagnosticOptions &diagnostics = invocation.getDiagnosticOpts();
  diagnostics.DiagnosticLogFile.clear();
  diagnostics.DiagnosticSerializationFile.clear();
  diagnostics.VerifyDiagnostics = diagnostics.ShowCarets = false;
  diagnostics.ErrorLimit = 0;

  clang::CodeGenOptions &code = invocation.getCodeGenOpts();
  for (std::string *output : {&code.CoverageNotesFile, &code.DIBugsReportFilePath,
                              &code.SplitDwarfFile, &code.SplitDwarfOutput, &code.ThinLTOIndexFile,
                              &code.ThinLinkBitcodeFile, &code.SaveTempsFilePrefix,
                              &code.OptRecordFile, &code.StackUsageOutput, &code.AsSecureLogFile})
    output->clear();
  code.PassPlugins.clear();
  code.PrepareForLTO = code.PrepareForThinLTO = code.FatLTO = false;
  code.TimePasses = false;
  code.DebugPrefixMap.clear();
  code.DebugCompilationDir = absolutePath(".");
}

std::vector<const char *> pointersTo(const std::vector<std::string> &words) {
  std::vector<const char *> pointers;
  pointers.reserve(words.size());
  for (const std::string &word : words)
    pointers.push_back(word.c_str());
  return pointers;
}

} // namespace heatlens
