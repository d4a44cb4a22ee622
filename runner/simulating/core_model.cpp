#include "runner/simulating/core_model.h"

#include "indexer/binary/x86_registers.h"

namespace heatlens {
namespace {

using Kind = Operation::Kind;
using Level = CacheModel::Level;

/// Added to a moment, it takes that out of a scenario.
constexpr float never = -1e9;
constexpr uint64_t storeGrain = 4;

Cycles onlyIn(std::initializer_list<Scenario> scenarios, double value, float otherwise) {
  Cycles result = Cycles::all(otherwise);
  for (const Scenario scenario : scenarios)
    result.in[scenario] = float(value);
  return result;
}

Cycles byMemory(double cached, double near, double far, double likely) {
  Cycles result = onlyIn({WithNearMemory, AllWithNearMemory}, near, float(cached));
  result.in[WithFarMemory] = float(far);
  result.in[AllWithFarMemory] = float(far);
  result.in[AllWithLikelyMemory] = float(likely);
  return result;
}

/// Some cores pass an integer from a store to a load at once, if both spell its address alike.
std::optional<uint64_t> spellingOf(const Operation &operation) {
  if (operation.demands.isVector || operation.demands.width < sizeof(uint32_t))
    return std::nullopt;
  if (!operation.memory)
    return x86::RSP;
  return operation.memory->base | (operation.memory->index ^ Operation::noRegister) << 8;
}

/// A measurement that was disturbed must not make the core absurdly small.
size_t windowOf(const MachineCosts &costs, unsigned inReorderBuffer) {
  constexpr double fewest = 64;
  const double most = std::max(1U, inReorderBuffer);
  return size_t(costs.instructionsPastMiss > 0
                    ? std::min(most, std::max(fewest, costs.instructionsPastMiss))
                    : most);
}

} // namespace

CoreModel::CoreModel(const MachineCosts &costs, unsigned instructionsInFlight)
    : costs_(costs),
      refill_(onlyIn({WithBranches, AllWithNearMemory, AllWithFarMemory, AllWithLikelyMemory},
                     costs.misprediction, never)),
      caches_(costs), inFlight_(windowOf(costs, instructionsInFlight)) {
  const auto levelOf = [&](const MachineCosts::Level &near, const MachineCosts::Level &far,
                           const MachineCosts::Level &likely) {
    return LevelCosts{byMemory(costs.firstLatency, near.latency, far.latency, likely.latency),
                      byMemory(0, near.streamed, far.streamed, likely.streamed),
                      byMemory(0, near.scattered, far.scattered, likely.scattered)};
  };
  levels_ = {LevelCosts{Cycles::all(float(costs.firstLatency))},
             levelOf(costs.second, costs.second, costs.second),
             levelOf(costs.last, costs.memory, costs.last),
             levelOf(costs.last, costs.memory, costs.memory)};
}

void CoreModel::startTrace() {
  // Longer than anything that is in flight can take.
  constexpr float pause = 1e5;
  moveOrigin(retired_ + pause);
  entered_ = {};
  retired_ = {};
}

// Floats are quick to compare, but stay exact only while they are small.
void CoreModel::moveOrigin(const Cycles &origin) {
  const Cycles shift = Cycles() - origin;
  for (Cycles *moment : {&entered_, &retired_, &lastTaken_})
    *moment += shift;
  for (Cycles &moment : llvm::concat<Cycles>(channels_, registers_, ports_, inFlight_))
    moment += shift;
  for (Fill &fill : fills_)
    fill.done += shift;
  for (Store &store : stores_) {
    store.value += shift;
    store.retired += shift;
  }
  sinceOrigin_ = 0;
}

CoreModel::Outcome CoreModel::take(const Step &step) {
  constexpr uint32_t stepsBetweenOrigins = 8192;
  if (++sinceOrigin_ == stepsBetweenOrigins)
    moveOrigin(retired_);
  const Demands &demands = step.operation.demands;
  Outcome outcome;
  entered_ = entered_ + demands.dispatch;
  entered_.raiseTo(inFlight_[oldest_]);

  Cycles done = entered_;
  for (const uint8_t slot : demands.sources)
    done.raiseTo(registers_[slot]);
  for (const auto [port, amount] : demands.ports) {
    Cycles &free = ports_[port];
    free.raiseTo(entered_);
    done.raiseTo(free);
    free = free + amount * (port == Demands::integerPorts ? float(costs_.integerOperation) : 1);
  }
  const bool touchesMemory = step.touched != 0 && step.operation.kind != Kind::LoadAddress &&
                             (demands.loads || demands.stores || demands.prefetches);
  if (touchesMemory)
    done.raiseTo(accessMemory(step, outcome));
  done = done + demands.latency;
  for (const uint8_t slot : demands.results)
    registers_[slot] = done;

  const Cycles before = retired_;
  retired_.raiseTo(done);
  if (touchesMemory && demands.stores)
    noteStore(step, done);
  if (step.operation.kind == Kind::Branch || step.isTaken())
    steer(step, done, outcome);
  inFlight_[oldest_] = retired_;
  oldest_ = oldest_ + 1 == inFlight_.size() ? 0 : oldest_ + 1;
  outcome.cycles = retired_ - before;
  return outcome;
}

Cycles CoreModel::accessMemory(const Step &step, Outcome &outcome) {
  const Operation &operation = step.operation;
  Cycles asked = entered_;
  if (operation.memory)
    for (const uint8_t number : {operation.memory->base, operation.memory->index})
      if (number != Operation::noRegister)
        asked.raiseTo(registers_[number]);
  if (step.id >= strides_.size())
    strides_.resize(2 * size_t(step.id) + 1);
  outcome.access = caches_.access(step.touched, strides_[step.id]);
  const auto [level, isForeseen, missesTlb] = outcome.access;

  const uint64_t line = step.touched / CacheModel::lineBytes;
  Fill &fill = fills_[line % fills_.size()];
  Cycles loaded = asked + levels_[0].latency;
  if (level != Level::First) {
    const LevelCosts &costs = levels_[size_t(level)];
    Cycles &channel = channels_[level != Level::Second];
    channel.raiseTo(entered_);
    channel += isForeseen ? costs.streamed : costs.scattered;
    fill = {line, isForeseen ? loaded : asked + costs.latency};
    fill.done.raiseTo(channel);
    // Stores and prefetches do not wait for their line, but there is room for only so many.
    if (!operation.demands.loads)
      asked.raiseTo(channel);
  }
  if (!operation.demands.loads)
    return asked;
  if (fill.line == line)
    loaded.raiseTo(fill.done);
  waitForStores(step, loaded, outcome);
  return loaded;
}

void CoreModel::waitForStores(const Step &step, Cycles &loaded, Outcome &outcome) const {
  static const Cycles unlessCoreAlone = onlyIn({CoreAlone}, never, 0);
  const uint64_t end = step.touched + step.operation.demands.width;
  for (uint64_t grain = step.touched / storeGrain; grain * storeGrain < end; ++grain) {
    const Store &store = stores_[grain % stores_.size()];
    if (store.address >= end || store.address + store.width <= step.touched)
      continue;
    const bool isWider = step.touched < store.address || end > store.address + store.width;
    const bool isRenamed = store.spelling && store.spelling == spellingOf(step.operation);
    const Cycles ready =
        isWider ? store.retired + float(costs_.blockedForwarding)
                : store.value + float(isRenamed ? costs_.renamedForwarding : costs_.forwarding);
    const float delay = ready.in[WithStores] - loaded.in[WithStores];
    outcome.storeDelay += std::max(0.0F, delay);
    outcome.isWiderThanStore |= isWider && delay > 0;
    loaded.raiseTo(ready + unlessCoreAlone);
    if (!isWider)
      return;
  }
}

void CoreModel::noteStore(const Step &step, const Cycles &value) {
  const Store store = {step.touched, step.operation.demands.width, spellingOf(step.operation),
                       value, retired_};
  for (uint64_t grain = store.address / storeGrain;
       grain * storeGrain < store.address + store.width; ++grain)
    stores_[grain % stores_.size()] = store;
}

void CoreModel::steer(const Step &step, const Cycles &resolved, Outcome &outcome) {
  const Operation &operation = step.operation;
  // Returns are foreseen by a stack of their own.
  const bool isIndirect = operation.kind != Kind::Return &&
                          (operation.memory || operation.operand != Operation::noRegister);
  if (operation.kind == Kind::Branch || isIndirect)
    outcome.isMispredicted = !predictor_.foresees(step.address, step.next);
  if (step.isTaken()) {
    predictor_.noteTaken(step.address, step.next);
    // A core follows one taken branch a cycle.
    entered_.raiseTo(lastTaken_ + 1);
    lastTaken_ = entered_;
  }
  if (outcome.isMispredicted) {
    entered_.raiseTo(resolved + refill_);
    retired_.raiseTo(resolved + refill_);
  }
}

} // namespace heatlens
