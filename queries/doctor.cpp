#include "queries/doctor.h"

#include "indexer/jobs/store.h"

namespace heatlens {

Diagnosis askDoctor(Inquiry &inquiry) {
  using enum Problem::Code;
  const Progress &progress = inquiry.progress;
  Project *project = nullptr;
  std::optional<Accounting> counts;
  std::vector<Problem> problems;
  Problem::Code ifThisFails = BadSettingsFile;
  try {
    project = &inquiry.project();
    project->database(progress);
    if (project->profile(progress).path.empty()) {
      problems.push_back(inquiry.inputs().missingProfile(progress));
    } else {
      ifThisFails = BadProfile;
      if (project->open(progress).index->info().totalSamples == 0)
        problems.push_back(Problem::warning(NoSamples));
      ifThisFails = BadSources;
      counts = accountForCounts(project->openWithSources(progress), progress);
      llvm::append_range(problems, counts->problems);
    }
  } catch (const DamagedCacheEntry &) {
    throw;
  } catch (const Error &error) {
    problems.push_back(Problem::error(ifThisFails, Problem::behind(error)));
  }
  if (const std::optional<Problem> failure = store::failure())
    problems.push_back(*failure);
  Diagnosis found = {project ? project->loaded() : Project::Loaded(), std::move(counts),
                     store::directory(), store::bytesUsed()};
  for (const Problem &problem : problems)
    if (!llvm::is_contained(found.problems, problem))
      found.problems.push_back(problem);
  return found;
}

} // namespace heatlens
