#include "indexer/edits/parsed_unit.h"

#include "indexer/source/compile_flags.h"
#include "indexer/source/invocation.h"
#include "indexer/support/files.h"

#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/ASTUnit.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/TargetSelect.h>

namespace heatlens {

ParsedUnit::ParsedUnit(const CompileCommand &command,
                       const std::map<std::string, std::string> &texts, Errors errors) {
  if (const std::error_code error = llvm::sys::fs::set_current_path(command.directory))
    fail("{0}: {1}", command.directory, error.message());
  llvm::InitializeAllTargetInfos();
  std::vector<std::string> flags = safeFlags(command.arguments, FlagChoice::ForParsing);
  // What GCC lets pass is no reason to give up.
  flags.insert(flags.begin() + 1, {"-Wno-everything", "-fno-spell-checking"});
  const auto options = std::make_shared<clang::DiagnosticOptions>();
  auto *error = new FirstError;
  const auto disk = llvm::vfs::getRealFileSystem();
  const auto diagnostics = clang::CompilerInstance::createDiagnostics(*disk, *options, error);
  diagnostics->setSeverityForAll(clang::diag::Flavor::WarningOrError,
                                 clang::diag::Severity::Ignored);
  const std::shared_ptr<clang::CompilerInvocation> invocation =
      clang::createInvocation(pointersTo(flags), {.Diags = diagnostics, .RecoverOnError = true});
  if (!invocation)
    fail("Clang cannot use its compile command: {0}", error->message);
  disarm(*invocation);
  for (const auto &[path, text] : texts)
    invocation->getPreprocessorOpts().addRemappedFile(
        path, llvm::MemoryBuffer::getMemBufferCopy(text, path).release());
  unit_ = clang::ASTUnit::LoadFromCompilerInvocation(
      invocation, std::make_shared<clang::PCHContainerOperations>(), options, diagnostics,
      llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), disk));
  if (!unit_ || (errors == Errors::Refuse && !error->message.empty()))
    throw Error(error->message.empty() ? "Clang cannot parse it" : error->message);
}

ParsedUnit::~ParsedUnit() = default;

clang::ASTContext &ParsedUnit::context() const { return unit_->getASTContext(); }

clang::Preprocessor &ParsedUnit::preprocessor() const { return unit_->getPreprocessor(); }

std::vector<std::string> ParsedUnit::files() const {
  const clang::SourceManager &sources = unit_->getSourceManager();
  std::vector<std::string> paths;
  for (const auto &entry : llvm::make_range(sources.fileinfo_begin(), sources.fileinfo_end()))
    paths.push_back(canonicalPath(entry.first.getName()));
  return paths;
}

ParsedUnit::Place ParsedUnit::placeOf(clang::SourceLocation location) const {
  const clang::SourceManager &sources = unit_->getSourceManager();
  const auto [file, offset] = sources.getDecomposedExpansionLoc(location);
  const clang::OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
  if (!entry)
    return {};
  const auto [known, isNew] = paths_.try_emplace(file);
  if (isNew)
    known->second = canonicalPath(entry->getName());
  return {known->second, sources.getLineNumber(file, offset)};
}

bool ParsedUnit::isInSystemHeader(clang::SourceLocation location) const {
  return location.isValid() && unit_->getSourceManager().isInSystemHeader(location);
}

llvm::StringRef ParsedUnit::contentAround(clang::SourceLocation location) const {
  const clang::SourceManager &sources = unit_->getSourceManager();
  return sources.getBufferData(sources.getDecomposedExpansionLoc(location).first);
}

std::optional<Replacement> ParsedUnit::textOf(clang::SourceRange tokens) const {
  const clang::SourceManager &sources = unit_->getSourceManager();
  const clang::CharSourceRange range = clang::Lexer::makeFileCharRange(
      clang::CharSourceRange::getTokenRange(tokens), sources, unit_->getLangOpts());
  if (range.isInvalid())
    return std::nullopt;
  const std::string text = clang::Lexer::getSourceText(range, sources, unit_->getLangOpts()).str();
  return Replacement{placeOf(range.getBegin()).path, sources.getFileOffset(range.getBegin()), text,
                     text};
}

} // namespace heatlens
