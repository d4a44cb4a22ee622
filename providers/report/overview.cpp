#include "providers/report/overview.h"

#include "providers/hotness/hottest.h"

namespace heatlens {

Overview overviewOf(const Snapshot &snapshot, const Comparison *comparison, size_t limit,
                    const Progress &progress) {
  const ProfileIndex &index = *snapshot.index;
  Overview overview = {.snapshot = snapshot,
                       .time =
                           FileStamp::of(index.file().name()).modifiedNanoseconds / 1'000'000'000,
                       .lines = costliestLines(snapshot, Scope::Project, limit, progress),
                       .flames = flameGraph(index, progress),
                       .comparison = comparison,
                       .problems = snapshot.sources->problems()};
  if (index.metric().isAdditive())
    overview.functions = costliestFunctions(snapshot, limit, progress);
  else
    for (const FunctionCost &cost :
         hottestFunctions(snapshot, &FunctionTotals::self, limit, progress))
      overview.functions.emplace_back(cost.function, cost.totals.self);
  if (comparison) {
    overview.changedLines = changedLines(*comparison, progress);
    llvm::append_range(overview.problems, comparison->problems);
  }

  std::set<std::string> paths;
  for (const HotLine &line : overview.lines)
    paths.insert(line.place.file->path);
  for (const auto &[function, cost] : overview.functions)
    if (const auto place = snapshot.sources->locate(function, std::nullopt, progress);
        place && snapshot.sources->inputs().isProjectFile(place->file->path))
      paths.insert(place->file->path);
  for (const std::string &path : paths) {
    const FileHeat &heat = overview.files[path] =
        fileHeat(snapshot, path, Namesakes::Search, progress);
    for (const Problem &problem : followEdits(heat).problems)
      if (problem.severity != Problem::Severity::Info)
        overview.problems.push_back(Problem::of(problem.severity, Problem::Code::InFile,
                                                llvm::sys::path::filename(path), problem));
  }
  return overview;
}

} // namespace heatlens
