#include "indexer/data/touches.h"

namespace heatlens {

std::vector<Touch> touchesOf(const McTarget &target, llvm::ArrayRef<Instruction> code,
                             uint32_t access, llvm::ArrayRef<RegisterSample> samples) {
  // A store's wait for its line shows at the next load or atomic, which is seldom far.
  constexpr uint32_t farthest = 8;
  const auto effectOf = [&](uint32_t at) { return Effect(target, code[at], UINT64_MAX); };
  std::vector<Touch> touches;
  for (const RegisterSample &sample : samples) {
    const auto sampled =
        uint32_t(std::ranges::lower_bound(code, code.front().address + sample.offset, {},
                                          &Instruction::address) -
                 code.begin());
    const auto [first, end] = std::minmax(sampled, access);
    if (end - first > farthest || sample.values.size() != x86::RegisterCount)
      continue;
    MachineState state;
    for (auto [value, number] : llvm::zip(state.registers, sample.values))
      value = KnownValue::constant(int64_t(number));
    bool isStraight = true;
    for (uint32_t at = first; at < end; ++at) {
      isStraight &= code[at].flow == Instruction::Flow::Next;
      effectOf(at).forgetResults(state);
    }
    if (const KnownValue address = effectOf(access).addressIn(state);
        isStraight && address.step == 0)
      touches.push_back({sample.process, sample.thread, sample.time, uint64_t(address.offset),
                         address.base == KnownValue::Base::Binary});
  }
  return touches;
}

} // namespace heatlens
