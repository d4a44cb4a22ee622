#include "providers/hotness/problems.h"

namespace heatlens {

Problem problemOfFunctions(Problem::Severity severity, Problem::Code code,
                           const ProfileIndex &index, llvm::ArrayRef<FunctionId> functions) {
  constexpr size_t mostNamed = 3;
  Problem problem = Problem::of(severity, code, functions.size());
  for (const FunctionId function : functions.take_front(mostNamed))
    problem.names.push_back(displayName(index, function));
  return problem;
}

} // namespace heatlens
