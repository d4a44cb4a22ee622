#include "queries/waits.h"

namespace heatlens {

WaitsAnswer askWaits(const Snapshot &snapshot, CurrentLines &edits, const Progress &progress) {
  WaitsAnswer answer = {snapshot.sources->index()};
  const Waiting &waiting = answer.waiting();
  if (!waiting.isKnown())
    throw ProblemError(Problem::error(Problem::Code::WaitsUnknown, answer.index->file().name()));
  const auto follow = [&](WaitPlace &place) {
    if (place.line)
      place.now = edits.follow(*place.line);
  };

  WaitLines lines(snapshot, progress);
  answer.waits = lines.all();
  for (LineWait &wait : answer.waits) {
    follow(wait.place);
    for (TimeAtPlace &other : llvm::concat<TimeAtPlace>(wait.holders, wait.callers))
      follow(other.place);
  }
  for (const Stall &stall : waiting.stalls) {
    if (stall.wait >= waiting.waits.size() || stall.thread >= waiting.threads.size())
      continue;
    const RecordedWait &wait = waiting.waits[stall.wait];
    answer.stalls.push_back({stall, wait.kind, lines.placeOf(wait.stack)});
    follow(answer.stalls.back().place);
  }
  return answer;
}

std::vector<Problem> doubtsAboutWaits(const ProfileIndex &index) {
  std::vector<Problem> doubts = index.recording().problems;
  std::erase_if(doubts, [](const Problem &doubt) {
    return doubt.severity == Problem::Severity::Info ||
           doubt.code == Problem::Code::OtherEventsHidden;
  });
  return doubts;
}

} // namespace heatlens
