#include "runner/run/subject.h"

#include "runner/run/interruptions.h"
#include "runner/run/process_tree.h"

namespace heatlens {
namespace {

using Clock = Run::Clock;
using Seconds = std::chrono::duration<double>;

Observed observeAttached(const Subject &subject, Observer &observer) {
  const Clock::time_point start = Clock::now();
  observer.begin(subject.process);
  const Clock::time_point begun = Clock::now();
  const auto isTimeUp = [&] {
    return subject.seconds > 0 && Clock::now() - begun > Seconds(subject.seconds);
  };
  const std::chrono::nanoseconds before = cpuTimeOf(subject.process);
  std::chrono::nanoseconds after = before;
  while (!Interruptions::haveCome() && !isTimeUp() && !hasEnded(subject.process)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    after = std::max(after, cpuTimeOf(subject.process));
  }
  const Clock::time_point end = Clock::now();
  observer.end();
  return {.runs = {{start, end}}, .cpuSeconds = Seconds(after - before).count()};
}

void observeRun(const Subject &subject, const Circumstances &circumstances, Observer &observer,
                Observed &observed) {
  Clock::time_point start;
  const auto begin = [&](pid_t process) {
    observer.begin(process);
    start = Clock::now();
  };
  Run run(findProgram(subject.command.front()), subject.command,
          {.input = circumstances.input, .output = circumstances.output, .beforeStart = begin});
  observed.ending = run.wait();
  llvm::append_range(observed.leftRunning, run.waitForBackground(circumstances.patience,
                                                                 circumstances.announceBackground));
  observed.runs.push_back({start, Clock::now()});
  observed.cpuSeconds += run.cpuSeconds();
  observer.end();
}

} // namespace

void Subject::check() const {
  if (!isAttached())
    findProgram(command.front());
  else if (::kill(process, 0) != 0)
    fail("cannot attach to process {0}: {1}", process,
         errno == EPERM ? "it is another user's. Run heatlens as that user"
                        : llvm::sys::StrError());
}

Observed observe(const Subject &subject, const Circumstances &circumstances, Observer &observer) {
  if (subject.isAttached())
    return observeAttached(subject, observer);
  require(subject.repeat == 1 || circumstances.input, "repeated runs share an Input");
  Observed observed;
  observeRun(subject, circumstances, observer, observed);
  const Ending first = observed.ending;
  while (observed.runs.size() < subject.repeat) {
    if (Interruptions::haveCome())
      observed.obstacle = "it was interrupted";
    else if (observed.ending.signal != 0)
      observed.obstacle = "it " + observed.ending.description();
    else if (observed.ending.status != first.status)
      observed.obstacle =
          text("it {0}, and the first run {1}", observed.ending.description(), first.description());
    else
      observed.obstacle = circumstances.input->obstacle();
    if (!observed.obstacle.empty())
      break;
    observeRun(subject, circumstances, observer, observed);
  }
  return observed;
}

} // namespace heatlens
