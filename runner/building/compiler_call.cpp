#include "runner/building/compiler_call.h"

#include "indexer/source/compile_commands.h"
#include "indexer/support/error.h"

#include <clang/Options/Options.h>
#include <llvm/Option/ArgList.h>

namespace heatlens {
namespace {

namespace options = clang::options;
namespace path = llvm::sys::path;

std::string withExtension(llvm::StringRef name, const char *extension) {
  llvm::SmallString<128> changed(name);
  path::replace_extension(changed, extension);
  return changed.str().str();
}

} // namespace

CompilerCall CompilerCall::of(llvm::ArrayRef<std::string> given) {
  std::vector<const char *> pointers;
  for (const std::string &word : given.drop_front())
    pointers.push_back(word.c_str());
  unsigned missingAt = 0;
  unsigned missing = 0;
  const llvm::opt::InputArgList arguments = clang::getDriverOptTable().ParseArgs(
      pointers, missingAt, missing, llvm::opt::Visibility(options::ClangOption));

  CompilerCall call = {.words = {given.front()},
                       .output = arguments.getLastArgValue(options::OPT_o).str()};
  for (auto argument = arguments.begin(); argument != arguments.end(); ++argument) {
    const llvm::opt::Option option = (*argument)->getOption();
    const size_t end = std::next(argument) == arguments.end() ? pointers.size()
                                                              : (*std::next(argument))->getIndex();
    const size_t start = (*argument)->getIndex();
    if (option.matches(options::OPT_INPUT))
      (isCSource(pointers[start]) ? call.sources : call.otherInputs).push_back(call.words.size());
    // Without its symbols, the program's time could not be put on lines.
    if (!option.matches(options::OPT_o) && !option.matches(options::OPT_s))
      call.words.insert(call.words.end(), pointers.begin() + start, pointers.begin() + end);
  }
  const bool compiles = arguments.hasArg(options::OPT_c);
  if (missing > 0 || (call.sources.empty() && call.otherInputs.empty()) ||
      (compiles && (call.sources.empty() || (call.sources.size() > 1 && !call.output.empty()))) ||
      arguments.hasArg(options::OPT_E, options::OPT_S, options::OPT_M, options::OPT_MM,
                       options::OPT_fsyntax_only, options::OPT_r, options::OPT__HASH_HASH_HASH))
    return {.words = given};
  call.kind = compiles ? Kind::Compile : Kind::Link;
  if (call.output.empty() && call.sources.size() + call.otherInputs.size() == 1 && compiles)
    call.output = withExtension(path::filename(call.words[call.sources.front()]), "o");
  if (call.output.empty() && !compiles)
    call.output = "a.out";
  if (arguments.hasArg(options::OPT_MD, options::OPT_MMD))
    call.dependencyFile =
        arguments.getLastArgValue(options::OPT_MF, withExtension(call.output, "d")).str();
  // A language that is given would hold for the objects too.
  if (arguments.hasArg(options::OPT_x) && !compiles)
    call.sources.clear();
  return call;
}

std::vector<CompilerCall> CompilerCall::splitOffCompiles() {
  std::vector<std::string> flags;
  for (const auto &[position, word] : llvm::enumerate(words))
    if (!llvm::is_contained(sources, position) && !llvm::is_contained(otherInputs, position))
      flags.push_back(word);
  std::vector<CompilerCall> calls;
  for (const size_t position : sources) {
    const llvm::StringRef stem = path::stem(words[position]);
    const bool isNamedAfterIt = sources.size() == 1 && stem == path::filename(output);
    std::string object = kind == Kind::Compile ? stem.str() + ".o"
                         : isNamedAfterIt      ? output + ".o"
                                               : text("{0}-{1}.o", output, stem);
    while (llvm::is_contained(words, object))
      object = withExtension(object, "again.o");
    std::vector<std::string> compile = flags;
    llvm::append_values(compile, "-c", std::exchange(words[position], object), "-o", object);
    calls.push_back(of(compile));
  }
  sources.clear();
  return calls;
}

} // namespace heatlens
