#include "cli/running.h"

#include "cli/outputs.h"
#include "runner/run/process_tree.h"

#include <llvm/Support/Process.h>

namespace heatlens {
namespace {

/// "process 812 (app)", or "3 processes, such as 812 (app)".
std::string describe(llvm::ArrayRef<pid_t> processes) {
  const std::string first = text("{0} ({1})", processes.front(), nameOfThread(processes.front()));
  return processes.size() == 1 ? "process " + first
                               : text("{0} processes, such as {1}", processes.size(), first);
}

} // namespace

void announceRuns(Session &session, const std::string &plan, const Input &input) {
  session.out.note("", plan + (input.isTerminal()
                                   ? ". Standard input is a terminal, and what you type cannot be "
                                     "given again: if the program reads it, it runs only once."
                                   : ", each time with the same input."));
}

RecordedRuns::RecordedRuns(Session &session, const Subject &subject, bool countsToo,
                           std::string endingFile)
    : session_(session), subject_(subject), countsToo_(countsToo),
      endingFile_(std::move(endingFile)) {
  subject.check();
  if (!endingFile_.empty()) {
    checkOutput(session, {endingFile_, OutputKind::Ending});
    saveFile(endingFile_, "");
  }
  if (subject.repeat > 1 || countsToo)
    circumstances_.input = &input_.emplace();
  circumstances_.output = session.wantsJson ? Run::Output::ToErrors : Run::Output::Shared;
  // Someone at a terminal can end the wait, and may be about to put a load on a daemon.
  const bool isWatched = llvm::sys::Process::StandardErrIsDisplayed();
  circumstances_.patience = isWatched ? Run::Patience::Endless : Run::Patience::WhileBusy;
  circumstances_.announceBackground = [&session, isWatched](llvm::ArrayRef<pid_t> processes) {
    if (!processes.empty())
      session.out.note("",
                       text("the program goes on in the background, as {0}. Recording until "
                            "that ends{1}.",
                            describe(processes), isWatched ? ", or until Ctrl+C" : " or is idle"));
  };
}

void RecordedRuns::announce() {
  if (subject_.isAttached() && subject_.seconds == 0)
    session_.out.note(
        "", text("recording process {0} until it ends, or until Ctrl+C", subject_.process));
  if (input_) {
    const std::string timed = subject_.repeat > 1 ? text("{0} times", subject_.repeat) : "once";
    announceRuns(session_,
                 text("the program will run {0}{1}", timed,
                      countsToo_ ? " for its time and then again for its counts" : ""),
                 *input_);
  }
  if (!subject_.isAttached() && !session_.wantsJson && !::isatty(STDOUT_FILENO))
    output_.emplace(STDOUT_FILENO, UseWatch::Use::Writing);
}

void RecordedRuns::conclude(const Observed &observed) {
  const Ending &ending = observed.ending;
  if (output_ && (output_->wasUsed() != false || !observed.leftRunning.empty()))
    session_.out.leaveOutputAlone();
  if (!endingFile_.empty())
    saveFile(endingFile_, serialize({{"ending", "the program " + ending.description()},
                                     {"crashed", ending.isCrash()}}));
  if (!observed.obstacle.empty())
    session_.out.note("warning", text("the program ran only {0} of {1} times, since {2}",
                                      observed.runs.size(), subject_.repeat, observed.obstacle));
  else if (ending.status != 0)
    session_.out.note("warning", "the program " + ending.description());
  if (!observed.leftRunning.empty())
    session_.out.note("",
                      text("left running in the background: {0}. To record more of it: heatlens "
                           "record --pid {1}",
                           describe(observed.leftRunning), observed.leftRunning.front()));
}

Json endingJson(const Ending &ending) {
  return {{"status", ending.signal ? -2 : ending.status},
          {"ending", "the program " + ending.description()},
          {"crashed", ending.isCrash()}};
}

} // namespace heatlens
