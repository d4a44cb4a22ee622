#include "runner/run/interruptions.h"

#include "runner/run/inheritance.h"

#include <llvm/ADT/STLExtras.h>

#include <atomic>

namespace heatlens {
namespace {

std::array<std::atomic<unsigned>, NSIG> counts;

void countSignal(int signal) { ++counts[signal]; }

/// 0 if none has come.
int signalToEndWith() {
  for (const int signal : Interruptions::signals)
    if (signal != SIGINT && counts[signal] > 0)
      return signal;
  return 0;
}

} // namespace

Interruptions::Interruptions() {
  for (auto [signal, previous] : llvm::zip(signals, previous_)) {
    struct sigaction action = {};
    action.sa_handler = inheritance::ignores(signal) ? SIG_IGN : countSignal;
    action.sa_flags = SA_RESTART;
    ::sigaction(signal, &action, &previous);
  }
}

Interruptions::~Interruptions() {
  for (const auto &[signal, previous] : llvm::zip(signals, previous_))
    ::sigaction(signal, &previous, nullptr);
}

unsigned Interruptions::count(int signal) { return counts[signal]; }

bool Interruptions::haveCome() { return counts[SIGINT] > 0 || askToEnd(); }

bool Interruptions::askToEnd() { return signalToEndWith() != 0; }

void Interruptions::endIfAsked() {
  if (const int signal = signalToEndWith()) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
}

} // namespace heatlens
