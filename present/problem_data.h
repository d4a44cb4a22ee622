#pragma once

#include "indexer/support/units.h"
#include "present/problems.h"

namespace heatlens {

/// The data of a problem, as words. What a damaged file left out reads as empty or as 0.
class ProblemData {
public:
  explicit ProblemData(const Problem &problem) : problem(problem) {}

  std::string name(size_t at = 0) const {
    return at < problem.names.size() ? problem.names[at] : "";
  }
  double figure(size_t at = 0) const {
    return at < problem.figures.size() ? problem.figures[at] : 0;
  }
  uint64_t count(size_t at = 0) const {
    return figure(at) > 0 ? uint64_t(std::min(figure(at), 1e19)) : 0;
  }
  bool flag(size_t at = 0) const { return figure(at) != 0; }
  std::string share(size_t at = 0) const { return percent(figure(at)); }
  std::string time(size_t at = 0) const { return duration(figure(at)); }
  bool hasCause() const { return !problem.causes.empty(); }
  Explanation cause() const { return hasCause() ? explain(problem.causes.front()) : Explanation(); }

  const Problem &problem;
};

// Each has the words of one group of codes, and is empty for the others.
std::optional<Explanation> explainRecording(const ProblemData &data);
std::optional<Explanation> explainInputs(const ProblemData &data);
std::optional<Explanation> explainSource(const ProblemData &data);
std::optional<Explanation> explainRun(const ProblemData &data);

/// "--profile" on the command line, and "the setting 'profile'" in an editor.
std::string wayToGive(llvm::StringRef flag, llvm::StringRef setting);
inline std::string wayToGiveBinary() { return wayToGive("--binary", "binary"); }

} // namespace heatlens
