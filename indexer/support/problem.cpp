#include "indexer/support/problem.h"

namespace heatlens {

Problem Problem::behind(const std::exception &error) {
  const auto *coded = dynamic_cast<const ProblemError *>(&error);
  return coded ? *coded->problem : Problem::error(Code::Failure, error.what());
}

bool Problem::isAbout(llvm::StringRef path) const {
  return causes.empty() ? !names.empty() && names.front() == path : causes.front().isAbout(path);
}

} // namespace heatlens
