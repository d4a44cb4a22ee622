#include "indexer/profile/metric.h"

namespace heatlens {

// As in "cycles:uP" or "cpu_core/cycles/u". A tracepoint's name has a colon too.
Metric Metric::ofPerfEvent(llvm::StringRef name, bool isTime) {
  Metric metric = named(isTime ? Kind::CpuTime : Kind::SampledEvent, name.str());
  const size_t end = name.find_last_of(":/");
  const llvm::StringRef modifiers = name.substr(end + 1);
  if (end != llvm::StringRef::npos &&
      modifiers.find_first_not_of("ukhIGHpPSDWebRX") == llvm::StringRef::npos) {
    metric.event = name.take_front(end);
    metric.leavesOutKernel = modifiers.contains('u') && !modifiers.contains('k');
  }
  return metric;
}

Metric::Unit Metric::unit() const {
  switch (kind) {
  case Kind::Executions:
    return Unit::Executions;
  case Kind::CpuTime:
  case Kind::WallTime:
    return Unit::Nanoseconds;
  case Kind::Bytes:
    return Unit::Bytes;
  default:
    return Unit::Events;
  }
}

bool Metric::hasSameScaleAs(const Metric &other) const {
  const bool isOfKnownScale =
      kind == Kind::SampledEvent || kind == Kind::Instructions || kind == Kind::SimulatedEvent;
  // Each tool has its own name for CPU time.
  return kind == other.kind && (isTime() || (isOfKnownScale && event == other.event));
}

bool Metric::isCalled(llvm::StringRef wanted) const {
  const auto [unit, inUnit] = llvm::StringRef(event).split('/');
  return wanted == name || wanted == event || wanted == inUnit ||
         wanted == llvm::StringRef(name).split(':').first;
}

} // namespace heatlens
