#include "runner/simulating/trace_tally.h"

#include "indexer/profile/record.h"

namespace heatlens {

// Gaps that are far wider than the others lie between two arrays, and not in one.
uint64_t extentOf(std::vector<uint64_t> addresses) {
  constexpr size_t fewestTelling = 8;
  constexpr uint64_t widestOverUsual = 8;
  if (addresses.size() < fewestTelling)
    return 0;
  std::ranges::sort(addresses);
  std::vector<uint64_t> gaps;
  for (const auto [low, high] : llvm::zip(addresses, llvm::drop_begin(addresses)))
    gaps.push_back(high - low);
  std::ranges::sort(gaps);
  const uint64_t widest =
      llvm::SaturatingMultiply(widestOverUsual, gaps[gaps.size() / 2] + CacheModel::lineBytes);
  uint64_t extent = CacheModel::lineBytes;
  for (const uint64_t gap : gaps)
    addCount(extent, std::min(gap, widest));
  return extent;
}

void TraceTally::Sums::add(const Sums &other, float weight) {
  cycles =
      cycles.with(other.cycles, [weight](float own, float more) { return own + weight * more; });
  instructions += weight * other.instructions;
  mispredictions += weight * other.mispredictions;
  firstCacheMisses += weight * other.firstCacheMisses;
  secondCacheMisses += weight * other.secondCacheMisses;
  tlbMisses += weight * other.tlbMisses;
}

SimulatedCosts TraceTally::Sums::per(double executions) const {
  SimulatedCosts costs = {{},
                          instructions / executions,
                          mispredictions / executions,
                          firstCacheMisses / executions,
                          secondCacheMisses / executions,
                          tlbMisses / executions};
  for (const float sum : cycles.in)
    costs.cycles.push_back(sum / executions);
  return costs;
}

void TraceTally::add(const Step &step, const CoreModel::Outcome &outcome) {
  using enum CacheModel::Level;
  if (step.id >= inTrace_.size())
    inTrace_.resize(2 * size_t(step.id) + 1);
  InTrace &tally = inTrace_[step.id];
  if (tally.own.instructions == 0) {
    touched_.push_back(step.id);
    tally.address = step.address;
  }
  const auto [level, isForeseen, missesTlb] = outcome.access;
  const Sums once = {outcome.cycles,
                     1,
                     float(outcome.isMispredicted),
                     float(level != First),
                     float(level > Second),
                     float(missesTlb)};
  tally.own.add(once, 1);
  soFar_.add(once, 1);
  tally.storeDelay += outcome.storeDelay;
  tally.widerThanStore += float(outcome.isWiderThanStore);
  if (level != First) {
    // The first and each later one at a power of two, so that a few cover the whole trace.
    if (llvm::isPowerOf2_32(uint32_t(tally.own.firstCacheMisses)))
      tally.missed.push_back(step.touched);
    tally.foreseen += float(isForeseen);
  }
  if (step.isTaken())
    followCalls(step);
}

void TraceTally::followCalls(const Step &step) {
  if (step.operation.kind == Operation::Kind::Call) {
    calls_.push_back({step.id, step.address + step.operation.size, soFar_});
    return;
  }
  if (calls_.empty() || step.operation.kind != Operation::Kind::Return)
    return;
  const OpenCall &call = calls_.back();
  // After an exception, the calls that it went through never return.
  if (call.returnAddress != step.next)
    return calls_.clear();
  InTrace &tally = inTrace_[call.id];
  Sums inCall = soFar_;
  inCall.add(call.before, -1);
  tally.callee.add(inCall, 1);
  tally.returns += 1;
  tally.target = step.address;
  calls_.pop_back();
}

void TraceTally::keepSome(llvm::ArrayRef<uint64_t> missed, Total &total) {
  constexpr size_t mostKept = 64;
  // Of a stream, the last two are the farthest apart.
  for (const uint64_t address : missed.take_back(2)) {
    const uint64_t slot = random_() % ++total.offered;
    if (total.missed.size() < mostKept)
      total.missed.push_back(address);
    else if (slot < mostKept)
      total.missed[slot] = address;
  }
}

void TraceTally::endTrace(float stops, llvm::function_ref<std::optional<Place>(uint64_t)> placeOf) {
  const float weight = stops / std::max(1.0F, soFar_.cycles.in[AllWithLikelyMemory]);
  for (const uint32_t id : touched_) {
    const InTrace &tally = inTrace_[id];
    const std::optional<Place> place = placeOf(tally.address);
    if (!place)
      continue;
    Total &total = totals_[*place];
    total.seen += uint64_t(tally.own.instructions);
    total.own.add(tally.own, weight);
    total.callee.add(tally.callee, weight);
    for (const auto field :
         {&Tally::returns, &Tally::foreseen, &Tally::storeDelay, &Tally::widerThanStore})
      total.*field += weight * tally.*field;
    if (const std::optional<Place> callee = tally.target ? placeOf(tally.target) : std::nullopt)
      total.callsOwnCode = callee->first == place->first;
    keepSome(tally.missed, total);
  }
  stops_ += stops;
  dropTrace();
}

void TraceTally::dropTrace() {
  for (const uint32_t id : touched_)
    inTrace_[id] = {};
  touched_.clear();
  calls_.clear();
  soFar_ = {};
}

std::set<uint32_t> TraceTally::files() const {
  std::set<uint32_t> files;
  for (const auto &[place, total] : totals_)
    files.insert(place.first);
  return files;
}

std::vector<SimulatedInstruction> TraceTally::instructionsOf(uint32_t file) const {
  // The calls that outlast a trace are the long ones, so the others are no fair sample of all.
  constexpr double leastReturning = 0.95;
  std::vector<SimulatedInstruction> instructions;
  for (const auto &[place, total] :
       llvm::make_range(totals_.lower_bound({file, 0}), totals_.lower_bound({file + 1, 0}))) {
    const double executions = total.own.instructions;
    const bool returns = total.returns > leastReturning * executions;
    instructions.push_back(
        {.address = place.second,
         .seen = total.seen,
         .rate = executions / stops_,
         .own = total.own.per(executions),
         .callee = returns ? total.callee.per(total.returns) : SimulatedCosts(),
         .callsOwnCode = total.callsOwnCode,
         .foreseen = total.foreseen > 0 ? total.foreseen / total.own.firstCacheMisses : 0,
         .footprint = extentOf(total.missed),
         .storeDelay = total.storeDelay / executions,
         .widerThanStore = total.widerThanStore / executions});
  }
  return instructions;
}

} // namespace heatlens
