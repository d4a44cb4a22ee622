#include "queries/recorded_runs.h"

#include "runner/run/process_tree.h"

#include <llvm/Support/Process.h>

namespace heatlens {

using enum Problem::Code;

RecordedRuns::RecordedRuns(const RecordRequest &request, const Notify &notify)
    : request_(request), notify_(notify) {
  request.subject.check();
  const bool runsAnything = !request.subject.isAttached() || !request.subject.load.empty();
  if (request.sharedInput) {
    circumstances_ = {request.sharedInput, Run::Output::Captured};
    return;
  }
  if (request.subject.repeat > 1 || (request.counts && runsAnything))
    circumstances_.input = &input_.emplace();
  circumstances_.output = request.reservesOutput ? Run::Output::ToErrors : Run::Output::Shared;
  // Someone at a terminal can end the wait, and may be about to put a load on a daemon.
  const bool isWatched = llvm::sys::Process::StandardErrIsDisplayed();
  circumstances_.patience = isWatched ? Run::Patience::Endless : Run::Patience::WhileBusy;
  circumstances_.announceBackground = [this, isWatched](llvm::ArrayRef<pid_t> processes) {
    if (!processes.empty())
      notify_(Problem::note(InBackground, nameOfThread(processes.front()), processes.front(),
                            processes.size(), isWatched));
  };
}

void RecordedRuns::announce() {
  const Subject &subject = request_.subject;
  if (subject.isAttached() && subject.seconds == 0 && subject.load.empty())
    notify_(Problem::note(RecordingProcess, subject.process));
  if (input_)
    notify_(Problem::note(RecordingRepeats, subject.repeat, request_.counts, input_->isTerminal()));
  if ((!subject.isAttached() || !subject.load.empty()) && !request_.reservesOutput &&
      !::isatty(STDOUT_FILENO))
    output_.emplace(STDOUT_FILENO, UseWatch::Use::Writing);
}

void RecordedRuns::conclude(const Observed &observed) {
  const Ending &ending = observed.ending;
  const std::vector<pid_t> &left = observed.leftRunning;
  request_.onEnd(ending, output_ && (output_->wasUsed() != false || !left.empty()));
  if (!observed.obstacle.empty())
    notify_(Problem::warning(FewerRuns, observed.obstacle, observed.runs.size(),
                             request_.subject.repeat));
  else if (ending.status != 0 && !request_.subject.load.empty())
    notify_(Problem::warning(LoadFailed, ending.status));
  else if (ending.status != 0)
    notify_(Problem::warning(ProgramEnded, ending.status, ending.signal));
  if (!left.empty())
    notify_(Problem::note(LeftRunning, nameOfThread(left.front()), left.front(), left.size()));
}

} // namespace heatlens
