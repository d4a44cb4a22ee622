#include "indexer/recording/perf/sample.h"

namespace heatlens::perf {

Sample::Sample(const Event &event, const Record &record) : mode(record.mode()) {
  Fields fields(record.body);
  fields.wordIf(event.has(Identifier));
  ip = fields.wordIf(event.has(Ip));
  const uint64_t ids = fields.wordIf(event.has(ThreadId));
  process = ids;
  thread = ids >> 32;
  time = fields.wordIf(event.has(Time));
  fields.skipWords(std::popcount(event.sampleFields & (DataAddress | Id | StreamId | Cpu)));
  period = event.has(Period) ? fields.word() : event.fixedPeriod;
  if (event.has(Counters))
    readCounters(event.counterFormat, fields);
  chain = fields.words(fields.wordIf(event.has(CallChain)));
  if (event.has(Raw))
    fields.bytes(fields.half());
  if (event.has(BranchStack)) {
    constexpr uint64_t hasHardwareIndex = 1 << 17;
    constexpr uint64_t hasCounters = 1 << 19;
    const uint64_t count = fields.word();
    fields.wordIf(event.branchKinds & hasHardwareIndex);
    branches = {reinterpret_cast<const Branch *>(fields.words(count, 3).data()), count};
    fields.skipWords(event.branchKinds & hasCounters ? count : 0);
  }
  constexpr uint64_t wideAbi = 2;
  const uint64_t abi = fields.wordIf(event.has(UserRegisters));
  if (abi != wideAbi)
    return;
  registers = fields.words(std::popcount(event.userRegisters));
  stack = fields.bytes(fields.wordIf(event.has(UserStack)));
  stack = stack.take_front(fields.wordIf(!stack.empty()));
}

void Sample::readCounters(uint64_t format, Fields &fields) {
  enum : uint64_t { Times = 3, CounterId = 4, Group = 8, LostCount = 16 };
  // A group starts with its size, and a lone counter with its value.
  const uint64_t first = fields.word();
  fields.skipWords(std::popcount(format & Times));
  for (uint64_t left = format & Group ? first : 1; left > 0; --left) {
    const uint64_t value = format & Group ? fields.word() : first;
    if (format & CounterId)
      counters.push_back({fields.word(), value});
    fields.wordIf(format & LostCount);
  }
}

} // namespace heatlens::perf
