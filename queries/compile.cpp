#include "queries/compile.h"

#include "indexer/codegen/policy_file.h"
#include "indexer/jobs/process.h"
#include "indexer/support/installation.h"
#include "runner/run/inheritance.h"
#include "runner/run/run.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Errno.h>

#include <nlohmann/json.hpp>

#include <unistd.h>

namespace heatlens {
namespace {

std::string pluginPath() {
  constexpr const char *plugin = "lib/heatlens/heatlens-advisor.so";
  const std::optional<std::string> path = installedFile(plugin);
  if (!path)
    fail("{0}: heatlens's plugin for Clang is missing; install heatlens again", plugin);
  return *path;
}

/// With the launchers before it, such as ccache.
std::vector<std::string> compilerOf(llvm::ArrayRef<std::string> command) {
  const auto isLauncher = [](llvm::StringRef word) {
    return llvm::is_contained({"ccache", "sccache", "distcc", "icecc"},
                              llvm::sys::path::filename(word));
  };
  return command.take_front(command.take_while(isLauncher).size() + 1);
}

void requireSuitable(llvm::ArrayRef<std::string> command, const Progress &progress) {
  std::vector<std::string> asking = compilerOf(command);
  const std::string compiler = asking.back();
  asking.emplace_back("--version");
  std::string version;
  try {
    version = runProgram(asking, progress);
  } catch (const Error &error) {
    version = error.what();
  }
  if (!llvm::StringRef(version).contains(
          text("clang version {0}.{1}.", LLVM_VERSION_MAJOR, LLVM_VERSION_MINOR)))
    fail("{0}: a policy needs Clang {1}.{2}, and this says '{3}'", compiler, LLVM_VERSION_MAJOR,
         LLVM_VERSION_MINOR, llvm::StringRef(version).split('\n').first);
  // The compiler reports a response file that it cannot read.
  llvm::SmallVector<const char *> words(llvm::map_range(command, std::mem_fn(&std::string::c_str)));
  llvm::BumpPtrAllocator memory;
  llvm::consumeError(llvm::cl::ExpansionContext(memory, llvm::cl::TokenizeGNUCommandLine)
                         .expandResponseFiles(words));
  const auto lto = llvm::find_if(llvm::reverse(words), [](llvm::StringRef word) {
    return word == "-flto" || word.starts_with("-flto=") || word == "-fno-lto";
  });
  if (lto != words.rend() && llvm::StringRef(*lto) != "-fno-lto")
    fail("{0}: with {1} the linker allocates the registers, and it cannot take a policy", compiler,
         *lto);
}

} // namespace

void compileWithPolicy(const std::string &policyFile, std::vector<std::string> words,
                       const Progress &progress) {
  const std::vector<FunctionPolicy> policies = readPolicyFile(policyFile);
  const std::string program = findProgram(words.front());
  if (!policies.empty()) {
    requireSuitable(words, progress);
    // A command that only links or assembles would warn of them.
    std::vector<std::string> flags = {"--start-no-unused-arguments", "-fplugin=" + pluginPath()};
    for (const auto &[function, file, weights] : policies) {
      const auto numbers =
          llvm::map_range(weights, [](double weight) { return nlohmann::json(weight).dump(); });
      llvm::append_values(flags, "-Xclang", "-mllvm", "-Xclang",
                          text("-heatlens-policy={0}/{1}/{2}",
                               llvm::join(llvm::to_vector(numbers), ","), file, function));
    }
    flags.emplace_back("--end-no-unused-arguments");
    words.insert(words.begin() + std::ssize(compilerOf(words)), flags.begin(), flags.end());
  }

  std::vector<char *> arguments;
  for (std::string &word : words)
    arguments.push_back(word.data());
  arguments.push_back(nullptr);
  inheritance::restore();
  ::execv(program.c_str(), arguments.data());
  fail("cannot run {0}: {1}", program, llvm::sys::StrError());
}

} // namespace heatlens
