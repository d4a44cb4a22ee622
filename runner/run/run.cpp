#include "runner/run/run.h"

#include "runner/run/inheritance.h"
#include "runner/run/interruptions.h"
#include "runner/run/process_tree.h"
#include "runner/run/write_guard.h"

#include <llvm/Support/Program.h>

#include <poll.h>
#include <sched.h>

namespace heatlens {
namespace {

using namespace std::chrono_literals;
using Report = Keeper::Report;

/// A large pipe lets a program write at full speed while its output is hashed.
constexpr int outputPipeBytes = 1 << 20;

std::vector<char *> pointersTo(std::vector<std::string> &words) {
  std::vector<char *> pointers;
  for (std::string &word : words)
    pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environmentWith(const std::vector<std::string> &variables) {
  std::vector<std::string> environment = variables;
  for (char **own = environ; *own; ++own)
    if (llvm::none_of(variables, [&](llvm::StringRef variable) {
          return variable.split('=').first == llvm::StringRef(*own).split('=').first;
        }))
      environment.emplace_back(*own);
  return environment;
}

void keepEnd(llvm::StringRef bytes, size_t most, std::string &end) {
  end += bytes.take_back(most);
  end.erase(0, end.size() - std::min(end.size(), most));
}

void keepToCore(unsigned core) {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET(core, &cores);
  ::sched_setaffinity(0, sizeof cores, &cores);
}

} // namespace

std::string findProgram(const std::string &name) {
  const auto found = llvm::sys::findProgramByName(name);
  if (!found || !llvm::sys::fs::can_execute(*found))
    fail("{0}: there is no such program{1}", name,
         llvm::sys::fs::can_execute(name) ? text("; write ./{0}", name) : "");
  return *found;
}

Run::Run(const std::string &program, std::vector<std::string> words, const Setup &setup)
    : program_(program), feed_(setup.input ? setup.input->open() : Input::Feed()) {
  const Descriptor input = std::move(feed_.forProgram);
  std::array<int, 3> files = {input.get(), setup.output == Output::ToErrors ? STDERR_FILENO : -1,
                              -1};
  std::array<Pipe, 2> captured;
  for (size_t stream = 0; stream < 2 && setup.output == Output::Captured; ++stream) {
    captured[stream] = Pipe::open();
    outputs_[stream] = std::move(captured[stream].reading);
    ::fcntl(outputs_[stream].get(), F_SETFL, O_NONBLOCK);
    ::fcntl(outputs_[stream].get(), F_SETPIPE_SZ, outputPipeBytes);
    files[1 + stream] = captured[stream].writing.get();
  }
  std::vector<std::string> variables = environmentWith(setup.variables);
  const std::vector<char *> environment = pointersTo(variables);
  const std::vector<char *> arguments = pointersTo(words);

  // The new process waits here, so that an observer misses nothing of the program.
  Pipe gate = Pipe::open();
  const auto becomeProgram = [&] {
    gate.writing.close();
    if (char go = 0; ::read(gate.reading.get(), &go, 1) != 1)
      return;
    if (setup.core)
      keepToCore(*setup.core);
    for (const auto [standard, file] : llvm::enumerate(files))
      if (file >= 0)
        ::dup2(file, int(standard));
    if ((!setup.folder.empty() && ::chdir(setup.folder.c_str()) != 0) || !enterGuard(setup.guard))
      return;
    inheritance::restore();
    ::execvpe(program.c_str(), arguments.data(), environment.data());
  };
  keeper_.emplace(becomeProgram, std::array{outputs_[0].get(), outputs_[1].get()});
  const Report started = keeper_->nextReport().value_or(Report{Report::Kind::CannotRun, ECHILD});
  if (started.kind != Report::Kind::Started)
    fail("cannot run {0}: {1}", program, llvm::sys::StrError(started.value));
  process_ = started.value;
  if (setup.beforeStart)
    setup.beforeStart(process_);
  start_ = Clock::now();
  server_ = std::jthread([this](const std::stop_token &stop) { serve(stop); });
  std::ignore = ::write(gate.writing.get(), "", 1);
}

Run::~Run() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return ending_.has_value(); });
}

void Run::serve(const std::stop_token &stop) {
  constexpr int signalPatienceMilliseconds = 20;
  while (!stop.stop_requested()) {
    std::array<pollfd, 3> ends = {
        {{keeper_->reports(), POLLIN}, {outputs_[0].get(), POLLIN}, {outputs_[1].get(), POLLIN}}};
    ::poll(ends.data(), ends.size(), signalPatienceMilliseconds);
    const std::lock_guard lock(mutex_);
    captureOutput();
    if (!ends[0].revents) {
      askAboutSignals();
      continue;
    }
    const std::optional<Report> report = keeper_->nextReport();
    if (report)
      take(*report);
    else if (!ending_) // Someone killed the keeper.
      ending_ = Ending::of(SIGKILL);
    haveAllEnded_ |= !report;
    changed_.notify_all();
    if (!report)
      return;
  }
}

void Run::take(const Report &report) {
  endedCpuSeconds_ = report.cpuSeconds;
  if (report.kind == Report::Kind::CannotRun) {
    startError_ = report.value;
  } else if (report.kind == Report::Kind::Signalled) {
    ++delivered_[report.value];
  } else if (report.kind == Report::Kind::CaughtUp) {
    passSignalsOn();
  } else if (report.kind == Report::Kind::AllEnded) {
    haveAllEnded_ = true;
  } else if (report.kind == Report::Kind::Ended) {
    ending_ = Ending::of(report.value);
    ending_->cpuSeconds = report.cpuSeconds;
    ending_->wallSeconds = std::chrono::duration<double>(report.time - start_).count();
  }
}

void Run::captureOutput() {
  constexpr size_t mostOutputBytes = 16 << 10;
  constexpr size_t mostErrorBytes = 1000;
  // One read takes all that a pipe holds, so nothing is left behind once the program has ended.
  for (Descriptor &output : outputs_) {
    if (!output)
      continue;
    thread_local std::string piece(outputPipeBytes, '\0');
    const ssize_t size = ::read(output.get(), piece.data(), piece.size());
    const llvm::StringRef bytes(piece.data(), std::max<ssize_t>(0, size));
    if (size == 0) {
      output.close();
    } else if (&output == &outputs_[0]) {
      outputHash_.update(bytes);
      outputBytes_ += bytes.size();
      keepEnd(bytes, mostOutputBytes, lastOutput_);
    } else {
      keepEnd(bytes, mostErrorBytes, lastErrors_);
    }
  }
}

// A signal from the terminal, or to the process group, has reached the program by itself. Only the
// keeper can tell, and on a busy machine it may take long to.
void Run::askAboutSignals() {
  // Some senders, such as `timeout`, signal heatlens first and then the group.
  constexpr auto timeForSender = 100ms;
  const auto isOwed = [&](int signal) { return Interruptions::count(signal) > delivered_[signal]; };
  if (ending_ || !askedAbout_.empty() || llvm::none_of(Interruptions::signals, isOwed)) {
    askAt_.reset();
    return;
  }
  askAt_ = askAt_.value_or(Clock::now() + timeForSender);
  if (Clock::now() < *askAt_)
    return;
  askAt_.reset();
  for (const int signal : Interruptions::signals)
    askedAbout_.emplace_back(signal, Interruptions::count(signal));
  keeper_->askToCatchUp();
}

void Run::passSignalsOn() {
  for (const auto &[signal, count] : std::exchange(askedAbout_, {})) {
    if (ending_ || count <= delivered_[signal])
      continue;
    ++delivered_[signal];
    for (const pid_t process : descendantsOf(keeper_->id()))
      if (process == process_ || ::getpgid(process) == ::getpgrp())
        ::kill(process, signal);
  }
}

bool Run::endsWithin(Clock::duration patience) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, patience, [&] { return ending_.has_value(); });
}

bool Run::allEndWithin(Clock::duration patience) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, patience, [&] { return haveAllEnded_; });
}

std::vector<pid_t> Run::processes() {
  const std::lock_guard lock(mutex_);
  return haveAllEnded_ ? std::vector<pid_t>() : descendantsOf(keeper_->id());
}

Ending Run::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return ending_.has_value(); });
  if (startError_ != 0)
    fail("cannot run {0}: {1}", program_, llvm::sys::StrError(startError_));
  return *ending_;
}

std::vector<pid_t>
Run::waitForBackground(Patience patience,
                       llvm::function_ref<void(llvm::ArrayRef<pid_t>)> announce) {
  constexpr auto step = 100ms;
  // A helper that a tool leaves behind, such as an agent, must not keep a script waiting for ever.
  constexpr auto longestRest = 5s;
  constexpr double busyCpuSeconds = 0.05;
  if (allEndWithin(step))
    return {};
  if (!Interruptions::haveCome())
    announce(descendantsOf(keeper_->id()));
  Clock::time_point lastBusy = Clock::now();
  for (double used = cpuSeconds(); !Interruptions::haveCome();) {
    if (allEndWithin(step))
      return {};
    if (const double now = cpuSeconds(); now > used + busyCpuSeconds) {
      used = now;
      lastBusy = Clock::now();
    }
    if (patience == Patience::WhileBusy && Clock::now() > lastBusy + longestRest)
      break;
  }
  return descendantsOf(keeper_->id());
}

double Run::cpuSeconds() {
  const std::lock_guard lock(mutex_);
  if (haveAllEnded_)
    return endedCpuSeconds_;
  std::chrono::duration<double> living{};
  for (const pid_t process : descendantsOf(keeper_->id()))
    living += cpuTimeOf(process);
  return endedCpuSeconds_ + living.count();
}

Run::Captured Run::captured() {
  const std::lock_guard lock(mutex_);
  return {outputHash_.result(), outputBytes_, llvm::StringRef(lastErrors_).trim().str(),
          lastOutput_};
}

} // namespace heatlens
