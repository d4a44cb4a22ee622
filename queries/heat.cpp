#include "queries/heat.h"

#include "providers/hotness/temperature.h"

namespace heatlens {
namespace {

/// A profile knows nothing of a copy, or takes it for a namesake of the original.
FileHeat heatOfFileOrOriginal(const HeatQuestion &question, const Progress &progress) {
  FileHeat own = fileHeat(question.snapshot, question.path, question.namesakes, progress);
  if (question.original.empty() || !llvm::sys::fs::exists(question.original))
    return own;
  FileHeat inherited = fileHeat(question.snapshot, question.original, question.namesakes, progress);
  if (inherited.sampledLines <= own.sampledLines)
    return own;
  inherited.problems.push_back(Problem::info(Problem::Code::CountsOfOriginal, question.original));
  return inherited;
}

} // namespace

HeatAnswer askHeat(const HeatQuestion &question, const Progress &progress) {
  HeatAnswer answer = {std::make_shared<const FileHeat>(heatOfFileOrOriginal(question, progress)),
                       question.comparison};
  if (answer.comparison)
    answer.changes = answer.comparison->ofLines(*answer.heat, progress);
  return answer;
}

HeatAnswer heatOnDisk(const FileHeat &heat) {
  return {std::make_shared<const FileHeat>(followEdits(heat))};
}

bool deservesAnalysis(const FileHeat &heat) {
  const auto isHotLine = [&](const LineHeat &line) {
    return isHot(std::max(line.count.value_or(0), line.cost.total), heat.snapshot.index->info());
  };
  return heat.snapshot.sources->inputs().isProjectFile(heat.file->path) &&
         llvm::any_of(llvm::make_second_range(heat.lines), isHotLine);
}

} // namespace heatlens
