#include "indexer/codegen/usable_invocation.h"

#include "indexer/source/compile_flags.h"
#include "indexer/source/invocation.h"

#include <clang/Basic/TargetInfo.h>
#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <clang/Driver/Job.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/TargetParser/Host.h>

namespace heatlens {
namespace {

struct Plan {
  std::shared_ptr<clang::CompilerInvocation> invocation =
      std::make_shared<clang::CompilerInvocation>();
  std::vector<std::string> errors;
};

/// clang::createInvocation would ask for -fsyntax-only, which drops the assembler's options.
Plan planFor(llvm::ArrayRef<CompileFlag> flags) {
  std::vector<std::string> words = wordsOf(flags);
  llvm::append_values(words, "-c", "-o", "/dev/null");
  clang::TextDiagnosticBuffer messages;
  clang::DiagnosticOptions options;
  const auto diagnostics = clang::CompilerInstance::createDiagnostics(
      *llvm::vfs::getRealFileSystem(), options, &messages, false);
  clang::driver::Driver driver(words.front(), llvm::sys::getDefaultTargetTriple(), *diagnostics);
  const std::vector<const char *> arguments = pointersTo(words);
  const std::unique_ptr<clang::driver::Compilation> jobs(driver.BuildCompilation(arguments));
  Plan plan;
  if (jobs && messages.getNumErrors() == 0 && jobs->getJobs().size() == 1 &&
      clang::CompilerInvocation::CreateFromArgs(
          *plan.invocation, jobs->getJobs().begin()->getArguments(), *diagnostics)) {
    // The names of CPUs and features are only checked here.
    clang::TargetOptions target = plan.invocation->getTargetOpts();
    const llvm::IntrusiveRefCntPtr checked(
        clang::TargetInfo::CreateTargetInfo(*diagnostics, target));
  }
  for (const auto &[place, message] : llvm::make_range(messages.err_begin(), messages.err_end()))
    plan.errors.push_back(message);
  if (plan.errors.empty() && plan.invocation->getFrontendOpts().Inputs.size() != 1)
    plan.errors.emplace_back("it does not compile one file");
  return plan;
}

/// Tries those first that the error seems to name.
std::vector<size_t> suspectsOf(llvm::StringRef error, llvm::ArrayRef<CompileFlag> flags) {
  std::vector<size_t> suspects;
  for (const auto [index, flag] : llvm::enumerate(flags))
    if (flag.isOptional)
      suspects.push_back(index);
  std::ranges::stable_partition(suspects, [&](size_t index) {
    const llvm::StringRef word = flags[index].words.back();
    return error.contains(word) || error.contains(text("'{0}'", word.split('=').second));
  });
  return suspects;
}

void configure(clang::CompilerInvocation &invocation, const MakeBitcode &job) {
  std::vector<std::string> options = {"heatlens"};
  std::ranges::copy_if(invocation.getFrontendOpts().LLVMArgs, std::back_inserter(options),
                       isHarmlessLlvmOption);
  // Otherwise variables name instructions, and not virtual registers. The code is the same.
  options.emplace_back("-experimental-debug-variable-locations=false");
  const std::vector<const char *> pointers = pointersTo(options);
  std::string refusal;
  if (llvm::raw_string_ostream out(refusal);
      !llvm::cl::ParseCommandLineOptions(pointers.size(), pointers.data(), "", &out))
    fail("Clang cannot use its compile command: {0}", refusal);

  disarm(invocation);
  clang::CodeGenOptions &code = invocation.getCodeGenOpts();
  if (!code.hasReducedDebugInfo())
    code.setDebugInfo(llvm::codegenoptions::DebugInfoConstructor);
  if (code.DwarfVersion == 0)
    code.DwarfVersion = 5;
  if (!job.profile.empty()) {
    code.SampleProfileFile = job.profile;
    code.PseudoProbeForProfiling = job.hasProbes;
    code.ProfileInstrumentUsePath.clear();
    code.setProfileUse(llvm::driver::ProfileInstrKind::ProfileNone);
  }
}

} // namespace

std::shared_ptr<clang::CompilerInvocation> usableInvocation(const MakeBitcode &job,
                                                            llvm::ArrayRef<std::string> extraFlags,
                                                            std::vector<std::string> &refused) {
  if (const std::error_code error = llvm::sys::fs::set_current_path(job.command.directory))
    fail("{0}: {1}", job.command.directory, error.message());
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();

  std::vector<CompileFlag> flags = separateFlags(job.command.arguments, FlagChoice::ForCode);
  flags.push_back({extraFlags});
  Plan plan = planFor(flags);
  while (!plan.errors.empty()) {
    const std::string error = plan.errors.front();
    const auto isMendedWithout = [&](size_t index) {
      std::vector<CompileFlag> others = flags;
      std::erase_if(others,
                    [&](const CompileFlag &flag) { return flag.words == flags[index].words; });
      plan = planFor(others);
      if (llvm::is_contained(plan.errors, error))
        return false;
      refused.push_back(llvm::join(flags[index].words, " "));
      flags = std::move(others);
      return true;
    };
    if (llvm::none_of(suspectsOf(error, flags), isMendedWithout))
      fail("Clang cannot use its compile command: {0}", error);
  }
  configure(*plan.invocation, job);
  return plan.invocation;
}

} // namespace heatlens
