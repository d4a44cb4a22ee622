#include "indexer/assembly/preprocess.h"

#include "indexer/source/compile_flags.h"
#include "indexer/source/invocation.h"
#include "indexer/support/files.h"

#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/Utils.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace heatlens {
namespace {

class PrintAction final : public clang::PreprocessorFrontendAction {
public:
  std::string printed;

private:
  void ExecuteAction() override {
    llvm::raw_string_ostream out(printed);
    clang::PreprocessorOutputOptions options;
    options.ShowCPP = true;
    clang::DoPrintPreprocessedInput(getCompilerInstance().getPreprocessor(), &out, options);
  }
};

/// A marker is `# 12 "file" 1`, where 1 enters an included file and 2 leaves one. Included lines
/// get the number of the line before them.
AssemblyLines withoutMarkers(llvm::StringRef printed) {
  AssemblyLines result;
  const llvm::Regex marker("^# ([0-9]+) \".*\"( [12])?( [34])*$");
  uint32_t number = 1;
  int depth = 0;
  for (const llvm::StringRef line : splitLines(printed)) {
    if (llvm::SmallVector<llvm::StringRef> parts;
        line.starts_with("# ") && marker.match(line, &parts)) {
      depth += (parts[2] == " 1") - (parts[2] == " 2");
      if (depth == 0)
        llvm::to_integer(parts[1], number, 10);
      continue;
    }
    result.lines.push_back(line.str());
    result.numbers.push_back(depth == 0 ? number++ : number);
  }
  return result;
}

} // namespace

bool needsPreprocessor(llvm::StringRef path, llvm::StringRef content) {
  // objdump -S shows the source too.
  if (content.contains("Disassembly of section "))
    return false;
  return path.ends_with(".S") || path.ends_with(".sx") ||
         llvm::Regex("^[ \t]*#(endif|define |include )", llvm::Regex::Newline).match(content);
}

AssemblyLines preprocess(const std::string &path, const std::string &triple,
                         const CompileCommand &command) {
  if (const std::error_code error = llvm::sys::fs::set_current_path(command.directory))
    fail("{0}: {1}", command.directory, error.message());
  std::vector<std::string> flags = safeFlags(command.arguments, FlagChoice::OnlyMacros);
  llvm::append_values(flags, "--target=" + triple, "-xassembler-with-cpp", "-E", path);
  FirstError error;
  clang::DiagnosticOptions options;
  const std::shared_ptr<clang::CompilerInvocation> invocation = clang::createInvocation(
      pointersTo(flags), {.Diags = clang::CompilerInstance::createDiagnostics(
                              *llvm::vfs::getRealFileSystem(), options, &error, false)});
  if (!invocation)
    fail("{0}: cannot preprocess it: {1}", path, error.message);
  disarm(*invocation);
  clang::CompilerInstance compiler(invocation);
  compiler.createVirtualFileSystem();
  compiler.createDiagnostics(&error, /*ShouldOwnClient=*/false);
  PrintAction action;
  if (!compiler.ExecuteAction(action))
    throw Error(error.message);
  return withoutMarkers(action.printed);
}

} // namespace heatlens
