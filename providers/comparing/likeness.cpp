#include "providers/comparing/likeness.h"

#include "providers/project/recording_notes.h"

namespace heatlens {
namespace {

using enum Unlikeness::Reason;

/// Whether time that has no samples changed by enough to hide or to fake a change.
bool hasKernelMoved(const Conditions &base, const Conditions &current) {
  // The gate is seldom set below 5%, and the kernel's time varies by about a third by itself.
  constexpr double leastShare = 0.05;
  constexpr double ownSpread = 1.0 / 3;
  // Starting and ending a process vary by this many nanoseconds.
  constexpr double leastTime = 20e6;
  if (!base.notSampled || !current.notSampled)
    return false;
  const auto [less, more] = std::minmax(*base.notSampled, *current.notSampled);
  const double whole =
      std::max(base.sampled + *base.notSampled, current.sampled + *current.notSampled);
  return more - less > std::max({leastShare * whole, ownSpread * more, leastTime});
}

std::optional<Unlikeness::Reason> reasonFor(const Conditions &base, const Conditions &current) {
  const auto differ = [](const auto &one, const auto &other) {
    return one && other && one != other;
  };
  const auto isEither = [&](Metric::Unit unit) {
    return base.metric.unit() == unit || current.metric.unit() == unit;
  };
  if (base.metric.unit() != current.metric.unit())
    return isEither(Metric::Unit::Executions) || isEither(Metric::Unit::Bytes) ? OtherUnit
                                                                               : OtherEvent;
  // Each tool has its own name for CPU time.
  if (base.metric.isTime() ? base.metric.kind != current.metric.kind
                           : base.metric.event != current.metric.event)
    return OtherEvent;
  if (base.isWindow || current.isWindow)
    return Window;
  if (base.wasCutShort || current.wasCutShort)
    return CutShort;
  if (differ(base.status, current.status))
    return OtherStatus;
  if (differ(base.arguments, current.arguments))
    return OtherArguments;
  if (base.countedAllocations != current.countedAllocations && !base.metric.isOfHeap())
    return AllocationsInOne;
  if (base.metric.leavesOutKernel != current.metric.leavesOutKernel)
    return KernelInOne;
  if (base.metric.leavesOutKernel && hasKernelMoved(base, current))
    return KernelMoved;
  return std::nullopt;
}

} // namespace

Conditions Conditions::of(const ProfileIndex &index) {
  const Recording &recording = index.recording();
  const double runs = std::max(1U, recording.runs);
  Conditions conditions = {.metric = index.metric(),
                           .sampled = double(index.info().totalSamples) / runs};
  if (!index.info().isRecording())
    return conditions;
  // Where the program could not be told from perf's own words, the command is all of those.
  const llvm::ArrayRef<std::string> command = recording.command;
  const bool isOfRecorder = command.size() > 1 && command[1] == "record";
  conditions.isWindow =
      recording.isWindow || (isOfRecorder && llvm::is_contained(command, "--pid"));
  if (!command.empty() && !isOfRecorder)
    conditions.arguments = command.drop_front();
  conditions.countedAllocations = recording.allocations.origin == Allocations::Origin::Recorder;
  conditions.wasCutShort = recording.ending.wasCutShort || crashOf(index);
  if (recording.sampler != Sampler::Unknown) {
    conditions.status = recording.ending.status;
    conditions.notSampled = double(recording.notSampled) / runs;
  }
  return conditions;
}

std::optional<Unlikeness> unlikenessOf(const Conditions &base, const Conditions &current) {
  const std::optional<Unlikeness::Reason> reason = reasonFor(base, current);
  return reason ? std::optional<Unlikeness>({*reason, base, current}) : std::nullopt;
}

} // namespace heatlens
