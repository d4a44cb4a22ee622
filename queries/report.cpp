#include "queries/report.h"

namespace heatlens {
namespace {

/// Unless a base was named, the last recording in the folder may well be of something else.
std::shared_ptr<const Comparison> fittingComparison(Inquiry &inquiry) {
  if (!inquiry.inputs().settings().base.empty())
    return inquiry.compare();
  try {
    const std::shared_ptr<const Comparison> comparison = inquiry.compare();
    return comparison && !comparison->isOtherProgram ? comparison : nullptr;
  } catch (const Error &error) {
    Problem cause = Problem::behind(error);
    cause.severity = Problem::Severity::Warning;
    inquiry.notify(cause);
    return nullptr;
  }
}

} // namespace

ReportAnswer askReport(Inquiry &inquiry, size_t limit) {
  const Snapshot &snapshot = inquiry.snapshotWithSources();
  const std::shared_ptr<const Comparison> comparison = fittingComparison(inquiry);
  ReportAnswer answer = {
      comparison, overviewOf(snapshot, comparison.get(), limit, inquiry.progress), {}, limit};
  constexpr size_t mostFindings = 10;
  CurrentLines edits;
  if (snapshot.index->info().isRecording())
    answer.findings = askFindings(snapshot, edits, mostFindings, inquiry.progress);
  if (snapshot.index->recording().waiting.isKnown())
    answer.waits = askWaits(snapshot, edits, inquiry.progress);
  return answer;
}

} // namespace heatlens
