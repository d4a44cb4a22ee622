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
          {.input = circumstances.input,
           .output = circumstances.output,
           .variables = circumstances.variables,
           .beforeStart = begin});
  observed.ending = run.wait();
  llvm::append_range(observed.leftRunning, run.waitForBackground(circumstances.patience,
                                                                 circumstances.announceBackground));
  observed.runs.push_back({start, Clock::now()});
  observed.cpuSeconds += run.cpuSeconds();
  observer.end();
}

void runLoad(const Subject &subject, const Circumstances &circumstances, Observed &observed) {
  const std::chrono::nanoseconds before = cpuTimeOf(subject.process);
  const Clock::time_point start = Clock::now();
  Run load(findProgram("sh"), {"sh", "-c", subject.load},
           {.input = circumstances.input, .output = circumstances.output});
  observed.ending = load.wait();
  observed.runs.push_back({start, Clock::now()});
  observed.cpuSeconds += Seconds(std::max(before, cpuTimeOf(subject.process)) - before).count();
  if (hasEnded(subject.process))
    observed.obstacle = "the process ended";
}

/// Why the program is not run again, or "".
std::string obstacleAfter(const Ending &last, const Ending &first, const Input &input) {
  if (Interruptions::haveCome())
    return "it was interrupted";
  if (last.signal != 0)
    return "it " + last.description();
  if (last.status != first.status)
    return text("it {0}, and the first run {1}", last.description(), first.description());
  return input.obstacle();
}

Observed repeat(const Subject &subject, const Circumstances &circumstances,
                llvm::function_ref<void(Observed &)> runOnce) {
  require(subject.repeat == 1 || circumstances.input, "repeated runs share an Input");
  Observed observed;
  runOnce(observed);
  const Ending first = observed.ending;
  while (observed.runs.size() < subject.repeat && observed.obstacle.empty()) {
    observed.obstacle = obstacleAfter(observed.ending, first, *circumstances.input);
    if (observed.obstacle.empty())
      runOnce(observed);
  }
  return observed;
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
  if (!subject.isAttached())
    return repeat(subject, circumstances,
                  [&](Observed &all) { observeRun(subject, circumstances, observer, all); });
  if (subject.load.empty())
    return observeAttached(subject, observer);
  observer.begin(subject.process);
  Observed observed =
      repeat(subject, circumstances, [&](Observed &all) { runLoad(subject, circumstances, all); });
  observer.end();
  return observed;
}

} // namespace heatlens
