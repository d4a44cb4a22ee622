// A copy of a binary's code that counts what it does, and the changes that lead the old code to it.
//
// The program never sees an address of the copy. A call there pushes the old address to return to,
// so exceptions and backtraces go by the old tables. Each place where the old code can be entered
// gets a jump to the copy: the start of a function, the end of a call, a landing pad. An indirect
// jump looks its target up.
//
// The counters are reached through the segment GS, which programs for Linux leave alone. Each
// thread has its own, so they need no lock and threads do not slow each other.
#pragma once

#include "runner/rewriting/counters.h"

namespace heatlens {

struct CountingCopy {
  /// `address` is where `image` is to be, among the addresses that the linker gave. `isSlowed`
  /// makes each count cost more. Throws if an entry has no room for its jump.
  CountingCopy(const MovableCode &code, const CounterLayout &layout, uint64_t address,
               bool isSlowed);

  /// Its size does not depend on its address.
  std::vector<uint8_t> image;
  /// In place of MovableCode::bytes().
  std::vector<uint8_t> oldCode;
};

} // namespace heatlens
