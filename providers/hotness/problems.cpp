#include "providers/hotness/problems.h"

#include <llvm/ADT/StringExtras.h>

namespace heatlens {

Problem staleProblem(const ProfileIndex &index, llvm::ArrayRef<FunctionId> functions) {
  return {Problem::Severity::Warning,
          text("The profile is stale for {0}: the source differs from what was profiled, so the "
               "counts are on no line.",
               listOfNames(index, functions)),
          "Profile the current build, with -fdebug-info-for-profiling, or check out the profiled "
          "revision and use its flags."};
}

Problem ambiguityProblem(const ProfileIndex &index, llvm::ArrayRef<FunctionId> functions) {
  return {Problem::Severity::Warning,
          text("The counts of {0} are ambiguous: several files define a function of that name, and "
               "the profile sums them. Counts that could be either's are on no line.",
               listOfNames(index, functions)),
          "Build with -funique-internal-linkage-names and profile again."};
}

std::string listOfNames(const ProfileIndex &index, llvm::ArrayRef<FunctionId> functions) {
  std::vector<std::string> names;
  for (const FunctionId function : functions.take_front(3))
    names.push_back(displayName(index, function));
  const size_t more = functions.size() - names.size();
  return llvm::join(names, ", ") + (more ? text(" and {0:N} more", more) : "");
}

} // namespace heatlens
