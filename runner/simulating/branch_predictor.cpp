#include "runner/simulating/branch_predictor.h"

namespace heatlens {
namespace {

constexpr uint64_t multiplier = 0x9e37'79b9'7f4a'7c15;
constexpr uint8_t surest = 3;

constexpr uint64_t multiplierToThe(unsigned exponent) {
  return exponent == 0 ? 1 : multiplier * multiplierToThe(exponent - 1);
}

uint64_t mixed(uint64_t value) { return (value ^ value >> 29) * multiplier; }

} // namespace

void BranchPredictor::Entry::learn(uint32_t outcome) {
  if (next == outcome)
    confidence += confidence < surest;
  else if (confidence > 0)
    --confidence;
  else
    next = outcome;
}

void BranchPredictor::noteTaken(uint64_t address, uint64_t next) {
  const uint64_t before = hashes_[latest_];
  ++latest_;
  hashes_[latest_] = before * multiplier + mixed(address ^ next << 20);
}

bool BranchPredictor::foresees(uint64_t address, uint64_t next) {
  constexpr size_t tables = historyLengths.size();
  static constexpr std::array weights = [] {
    std::array<uint64_t, tables> powers = {};
    std::ranges::transform(historyLengths, powers.begin(), multiplierToThe);
    return powers;
  }();
  const auto outcome = uint32_t(next);
  std::array<Entry *, tables> found = {};
  std::array<uint16_t, tables> tags = {};
  size_t longest = 0;
  size_t answering = 0;
  size_t runnerUp = 0;
  for (size_t table = 0; table < tables; ++table) {
    const uint64_t older = hashes_[uint8_t(latest_ - historyLengths[table])];
    const uint64_t key = mixed(hashes_[latest_] - older * weights[table] + address);
    found[table] = &entries_[table * tableEntries + (key >> 48) % tableEntries];
    tags[table] = uint16_t(key >> 32);
    if (table == 0 || found[table]->tag != tags[table])
      continue;
    longest = table;
    if (found[table]->confidence > 0)
      runnerUp = std::exchange(answering, table);
  }

  Entry &answer = *found[answering];
  const bool isRight = answer.next == outcome;
  if (isRight && found[runnerUp]->next != outcome)
    answer.usefulness = surest;
  answer.learn(outcome);
  if (longest != answering)
    found[longest]->learn(outcome);
  if (isRight)
    return true;
  for (size_t table = longest + 1; table < tables; ++table) {
    if (found[table]->usefulness == 0) {
      *found[table] = {outcome, tags[table]};
      break;
    }
    --found[table]->usefulness;
  }
  return false;
}

} // namespace heatlens
