#include "indexer/source/compile_flags.h"

#include "indexer/support/installation.h"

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

/// Only named modules that are built already are read. Implicit ones would be written to a cache.
bool importsModule(const llvm::opt::Arg &argument) {
  return matchesAny(argument, {OPT_fprebuilt_module_path}) ||
         (matchesAny(argument, {OPT_fmodule_file}) &&
          llvm::StringRef(argument.getValue()).contains('='));
}

bool shapesSource(const llvm::opt::Arg &argument) {
  const bool findsHeaders =
      matchesAny(argument, {OPT_I_Group, OPT_clang_i_Group, OPT_IncludePath_Group, OPT_F,
                            OPT_embed_dir_EQ, OPT_stdlib_EQ, OPT__sysroot_EQ, OPT_gcc_toolchain,
                            OPT_gcc_install_dir_EQ, OPT_gcc_triple_EQ}) &&
      !matchesAny(argument, {OPT_include_pch});
  return findsHeaders ||
         matchesAny(argument, {OPT_INPUT, OPT_x, OPT_D, OPT_U, OPT_undef, OPT_std_EQ, OPT_ansi,
                               OPT_trigraphs, OPT_O_Group, OPT_driver_mode, OPT_pthread}) ||
         importsModule(argument);
}

bool mentionsAny(llvm::StringRef name, std::initializer_list<const char *> words) {
  return llvm::any_of(words, [&](const char *word) { return name.contains(word); });
}

bool shapesCode(const llvm::opt::Arg &argument, FlagChoice choice) {
  const llvm::StringRef name = argument.getSpelling();
  if (matchesAny(argument, {OPT_Wp_COMMA, OPT_Xpreprocessor}))
    return llvm::all_of(argument.getValues(), [](llvm::StringRef word) {
      return word.starts_with("-D") || word.starts_with("-U");
    });
  if (choice == FlagChoice::OnlyPreprocessor || choice == FlagChoice::OnlyMacros ||
      argument.getOption().hasFlag(Unsupported) ||
      mentionsAny(name, {"plugin", "module", "offload", "lto", "-fsave-", "-ftime-", "-record",
                         "-fproc-stat", "-fcrash", "-fopenmp-targets", "-fembed", "-fstack-usage",
                         "-ftest-coverage", "integrated-", "-fthin", "-fpch", "-gsplit",
                         "-fcodegen-data"}))
    return false;
  if (choice == FlagChoice::ForParsing && name != "-fmacro-prefix-map=" &&
      mentionsAny(name,
                  {"profile", "coverage", "prefix-map", "-fdebug-", "-mtune", "-mllvm", "list"}))
    return false;
  // GCC's own profiles are of no use to Clang, and a missing one is an error.
  if (name.starts_with("-fprofile-use") || name.starts_with("-fauto-profile"))
    return argument.getNumValues() == 1 && llvm::sys::fs::is_regular_file(argument.getValue()) &&
           !llvm::StringRef(argument.getValue()).ends_with(".gcda");
  // Clang's table leaves some, such as -ffinite-math-only, out of their group.
  const llvm::opt::Option &option = argument.getOption();
  const bool isUngrouped = name.starts_with("-f") && !option.getGroup().isValid() &&
                           !option.hasFlag(LinkerInput) && !matchesAny(argument, {OPT_UNKNOWN});
  return isUngrouped ||
         matchesAny(argument, {OPT_f_Group, OPT_f_clang_Group, OPT_m_Group, OPT_target, OPT_Xclang,
                               OPT__param}) ||
         (choice == FlagChoice::ForCode &&
          matchesAny(argument, {OPT_DebugInfo_Group, OPT_mllvm, OPT_Wa_COMMA, OPT_pg}));
}

/// For one word of an option's name.
bool suggestsFiles(llvm::StringRef word) {
  const llvm::StringRef singular = word.ends_with("s") ? word.drop_back() : word;
  return mentionsAny(word, {"plugin", "print", "dump", "output", "debug", "remark", "summary",
                            "export", "report", "channel", "filename", "help"}) ||
         (singular.ends_with("file") && !singular.ends_with("profile")) ||
         llvm::is_contained({"view", "viewer",    "dot",     "stat",   "log",   "logging",  "path",
                             "dir",  "directory", "time",    "timer",  "save",  "write",    "emit",
                             "exec", "model",     "version", "prefix", "graph", "callgraph"},
                            singular);
}

} // namespace

bool isHarmlessLlvmOption(llvm::StringRef option) {
  const auto [name, value] = option.split('=');
  return name.starts_with("-") && !name.contains('@') &&
         llvm::all_of(value,
                      [](char next) {
                        return llvm::isAlnum(next) || llvm::StringRef("+-_,").contains(next);
                      }) &&
         llvm::none_of(llvm::split(name, '-'), suggestsFiles) && name.ltrim('-') != "load";
}

std::vector<std::string> safeFlags(llvm::ArrayRef<std::string> command, FlagChoice choice) {
  return wordsOf(separateFlags(command, choice));
}

std::vector<std::string> wordsOf(llvm::ArrayRef<CompileFlag> flags) {
  std::vector<std::string> words;
  for (const CompileFlag &flag : flags)
    llvm::append_range(words, flag.words);
  return words;
}

std::vector<CompileFlag> separateFlags(llvm::ArrayRef<std::string> command, FlagChoice choice) {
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
  std::vector<CompileFlag> flags = {
      {{llvm::sys::path::is_absolute(command.front()) ? command.front() : "/usr/bin/clang",
        "--no-default-config", "-resource-dir", clangResourceDirectory().str(), "-w",
        // GCC only warns of these.
        "-Wno-everything"}}};
  for (const llvm::opt::Arg *argument : parsed) {
    llvm::opt::ArgStringList words;
    if (choice == FlagChoice::OnlyMacros &&
        matchesAny(*argument, {OPT__DASH_DASH, OPT_INPUT, OPT_x, OPT_std_EQ, OPT_driver_mode}))
      continue;
    if (argument->getOption().matches(OPT__DASH_DASH))
      llvm::append_range(words, argument->getValues());
    // As plain C++, a module's interface gives its code and writes nothing else.
    else if (matchesAny(*argument, {OPT_x}) &&
             llvm::StringRef(argument->getValue()) == "c++-module")
      words = {"-xc++"};
    else if (const llvm::StringRef input =
                 matchesAny(*argument, {OPT_INPUT}) ? argument->getValue() : "";
             input.ends_with(".cppm") || input.ends_with(".ixx"))
      words = {"-xc++", argument->getValue()};
    // The driver would put a precompiled header of that name in its place.
    else if (argument->getOption().matches(OPT_include))
      words = {"-Xclang", "-include", "-Xclang", argument->getValue()};
    else if (shapesSource(*argument) || shapesCode(*argument, choice))
      argument->render(parsed, words);
    if (!words.empty())
      flags.push_back({{words.begin(), words.end()},
                       !shapesSource(*argument) &&
                           !matchesAny(*argument, {OPT__DASH_DASH, OPT_target, OPT_Wp_COMMA})});
  }
  return flags;
}

} // namespace heatlens
