// The plugin through which `heatlens cc` gives a stock Clang its eviction policy.

#include "indexer/codegen/eviction_policy.h"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Path.h>
#include <llvm/Target/RegisterTargetPassConfigCallback.h>

namespace heatlens {
namespace {

// It is on the command line, so that ccache and the like see it.
// NOLINTBEGIN(bugprone-throwing-static-initialization): this is how a plugin announces itself.
llvm::cl::list<std::string> policies("heatlens-policy",
                                     llvm::cl::value_desc("WEIGHTS/FILE/FUNCTION"));

std::vector<double> weightsFor(const llvm::Function &function) {
  std::vector<double> weights;
  for (const llvm::StringRef policy : policies) {
    const auto [numbers, place] = policy.split('/');
    const auto [file, name] = place.split('/');
    if (weights.empty() && name == function.getName().ltrim('\1') &&
        (file.empty() ||
         file == llvm::sys::path::filename(function.getParent()->getSourceFileName())))
      for (const llvm::StringRef number : llvm::split(numbers, ','))
        number.getAsDouble(weights.emplace_back());
  }
  return weights;
}

const llvm::RegisterTargetPassConfigCallback callback([](llvm::TargetMachine &,
                                                         llvm::PassManagerBase &passes,
                                                         llvm::TargetPassConfig *) {
  passes.add(makeAdvisorAnalysis(
      [](const llvm::MachineFunction &function, const llvm::RAGreedy &allocator,
         const llvm::MachineBlockFrequencyInfo &frequencies, const llvm::MachineLoopInfo &loops) {
        return makePolicyAdvisor(function, allocator, frequencies, loops,
                                 weightsFor(function.getFunction()));
      }));
});
// NOLINTEND(bugprone-throwing-static-initialization)

} // namespace
} // namespace heatlens
