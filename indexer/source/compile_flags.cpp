#include "indexer/source/compile_flags.h"

#include <clang/Options/Options.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/Path.h>

namespace heatlens {
namespace {

using namespace clang::options;

bool matchesAny(const llvm::opt::Arg &argument, std::initializer_list<ID> options) {
  return llvm::any_of(options, [&](ID option) { return argument.getOption().matches(option); });
}

bool shapesSource(const llvm::opt::Arg &argument) {
  return matchesAny(argument, {OPT_INPUT, OPT_x, OPT_D, OPT_U, OPT_I_Group, OPT_include,
                               OPT_imacros, OPT_std_EQ, OPT_ansi, OPT_O_Group, OPT_driver_mode,
                               OPT_stdlib_EQ, OPT__sysroot_EQ, OPT_pthread, OPT_nostdinc,
                               OPT_nostdincxx, OPT_gcc_toolchain, OPT_gcc_install_dir_EQ});
}

bool shapesCode(const llvm::opt::Arg &argument) {
  const llvm::StringRef name = argument.getSpelling();
  for (const char *unwanted :
       {"plugin", "profile", "coverage", "module", "offload", "-flto", "-fsave-", "-ftime-",
        "-record", "-fproc-stat", "-fcrash", "-fopenmp-targets", "prefix-map", "-fdebug-",
        "-fembed", "-fstack-usage", "-mtune", "-mllvm", "list"})
    if (name.contains(unwanted) && name != "-fmacro-prefix-map=")
      return false;
  return !argument.getOption().hasFlag(Unsupported) &&
         matchesAny(argument,
                    {OPT_f_Group, OPT_f_clang_Group, OPT_m_Group, OPT_target, OPT_Xclang});
}

} // namespace

std::vector<std::string> flagsForParsing(llvm::ArrayRef<std::string> command, FlagChoice choice) {
  std::vector<std::string> original = command;
  // Reads the target and the language from a name such as aarch64-linux-gnu-g++.
  clang::tooling::addTargetAndModeForProgramName(original, command.front());
  std::vector<const char *> pointers;
  for (const std::string &argument : llvm::drop_begin(original))
    pointers.push_back(argument.c_str());
  unsigned missingIndex = 0;
  unsigned missingCount = 0;
  const llvm::opt::InputArgList parsed = clang::getDriverOptTable().ParseArgs(
      pointers, missingIndex, missingCount, llvm::opt::Visibility(ClangOption));

  // The driver never runs this program. It only looks for the C++ library near it.
  std::vector<std::string> flags = {
      llvm::sys::path::is_absolute(command.front()) ? command.front() : "/usr/bin/clang",
      "--no-default-config", "-resource-dir", HEATLENS_CLANG_RESOURCE_DIR, "-w",
      // GCC only warns of these.
      "-Wno-everything"};
  for (const llvm::opt::Arg *argument : parsed) {
    llvm::opt::ArgStringList words;
    if (argument->getOption().matches(OPT__DASH_DASH))
      llvm::append_range(words, argument->getValues());
    else if (shapesSource(*argument) ||
             (choice == FlagChoice::AllThatAreSafe && shapesCode(*argument)))
      argument->render(parsed, words);
    flags.insert(flags.end(), words.begin(), words.end());
  }
  return flags;
}

} // namespace heatlens
