// The fixes of clang-tidy's checks of performance, where they touch hot code: a reference in place
// of a copy, `reserve` before a loop, and the like.
#include "indexer/edits/hot_code.h"

#include "indexer/support/files.h"

#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyDiagnosticConsumer.h>
#include <clang-tidy/ClangTidyModule.h>

// Using it makes the linker keep the checks, which register themselves.
namespace clang::tidy {
extern volatile int PerformanceModuleAnchorSource; // NOLINT(readability-identifier-naming)
} // namespace clang::tidy

namespace heatlens {
namespace {

using namespace clang;

std::vector<tidy::ClangTidyError> runChecks(const ParsedUnit &unit) {
  tidy::PerformanceModuleAnchorSource = 0;
  tidy::ClangTidyOptions options = tidy::ClangTidyOptions::getDefaults();
  // The last two gain nothing, and their fixes miss the declarations in other files.
  options.Checks = "-*,performance-*,-performance-enum-size,-performance-noexcept-swap,"
                   "-performance-noexcept-destructor";
  options.HeaderFilterRegex = ".*";
  tidy::ClangTidyContext context(
      std::make_unique<tidy::DefaultOptionsProvider>(tidy::ClangTidyGlobalOptions(), options));
  tidy::ClangTidyDiagnosticConsumer consumer(context);
  auto diagnosticOptions = std::make_unique<DiagnosticOptions>();
  DiagnosticsEngine engine(DiagnosticIDs::create(), *diagnosticOptions, &consumer,
                           /*ShouldOwnClient=*/false);
  SourceManager &sources = unit.context().getSourceManager();
  context.setDiagnosticsEngine(std::move(diagnosticOptions), &engine);
  context.setSourceManager(&sources);
  context.setCurrentFile(unit.placeOf(sources.getLocForStartOfFile(sources.getMainFileID())).path);
  context.setASTContext(&unit.context());

  tidy::ClangTidyCheckFactories factories;
  for (const auto &module : tidy::ClangTidyModuleRegistry::entries())
    module.instantiate()->addCheckFactories(factories);
  ast_matchers::MatchFinder finder;
  const auto checks = factories.createChecksForLanguage(&context);
  for (const auto &check : checks) {
    check->registerMatchers(&finder);
    check->registerPPCallbacks(sources, &unit.preprocessor(), &unit.preprocessor());
  }
  consumer.BeginSourceFile(unit.context().getLangOpts(), &unit.preprocessor());
  finder.matchAST(unit.context());
  consumer.EndSourceFile();
  return consumer.take();
}

/// Of the function at this offset. What is before its body counts with the lines that call it.
double shareAround(const HotCode &code, const std::string &path, uint32_t offset) {
  for (const FunctionDecl *function : code.functions) {
    const std::optional<Replacement> whole = code.unit.textOf(function->getSourceRange());
    const std::optional<Replacement> body = code.unit.textOf(function->getBody()->getSourceRange());
    if (whole && body && whole->path == path && offset - whole->offset < whole->before.size())
      return code.shareOf(function->getSourceRange()) +
             (offset < body->offset ? code.shareOfCallers(*function) : 0);
  }
  return 0;
}

const char *assumptionOf(llvm::StringRef check) {
  return check == "avoid-endl"        ? "Nothing relies on each line being written out at once."
         : check.contains("noexcept") ? "These functions never throw."
         : check.contains("copy") || check.contains("value-param")
             ? "The original neither changes nor ends while the reference is in use."
         : check.contains("promotion") ? "The lower precision is enough."
                                       : "";
}

} // namespace

std::vector<Edit> tidyFixes(const HotCode &code) {
  constexpr double leastShare = 0.003;
  constexpr double savedPart = 0.5;
  if (!code.unit.context().getLangOpts().CPlusPlus)
    return {};
  // All fixes of one check are tried together.
  std::map<std::string, Edit> edits;
  for (const tidy::ClangTidyError &error : runChecks(code.unit)) {
    const tooling::DiagnosticMessage &message = error.Message;
    const std::string path = canonicalPath(message.FilePath);
    const double share = shareAround(code, path, message.FileOffset);
    llvm::StringRef check = error.DiagnosticName;
    if (share < leastShare || message.Fix.empty() || !check.consume_front("performance-"))
      continue;
    const auto line =
        uint32_t(llvm::StringRef(readFile(path)).take_front(message.FileOffset).count('\n') + 1);
    Edit &edit = edits.try_emplace(check.str(), Edit{check.str(), path, line, assumptionOf(check)})
                     .first->second;
    edit.promise += savedPart * share;
    for (const auto &[file, fixes] : message.Fix) {
      const std::string content = readFile(file.str());
      for (const tooling::Replacement &fix : fixes)
        edit.replacements.push_back({canonicalPath(file), fix.getOffset(),
                                     content.substr(fix.getOffset(), fix.getLength()),
                                     fix.getReplacementText().str()});
    }
  }
  const auto all = llvm::make_second_range(edits);
  return {all.begin(), all.end()};
}

} // namespace heatlens
