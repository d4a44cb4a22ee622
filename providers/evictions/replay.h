#pragma once

#include "providers/evictions/file_evictions.h"

namespace heatlens {

/// One other way to compile a function, and what came of it. Its indexes are of the allocation
/// that the function has.
struct Attempt {
  enum class Kind {
    /// The function has no spill code.
    Needless,
    /// With the profile applied: the function is inlined everywhere, is the same, or differs.
    InlinedByProfile,
    SameWithProfile,
    OtherWithProfile,
    /// For one spill: there was nothing to try, or nothing helped.
    NoOtherChoice,
    NoBetterChoice,
    /// For one spill, the change that helped most.
    WinnerEvictsNothing,
    WinnerTakesOtherRegister,
    CallsPreserveAll
  };

  Kind kind = Kind::Needless;
  uint32_t spill = none;
  uint32_t eviction = none;
  std::vector<uint32_t> calls;
  /// Of the spills that it was about, those that go away.
  std::vector<uint32_t> gone;
  /// Spill code's share of the executed instructions, before and after, if the lines' counts tell.
  std::optional<std::pair<double, double>> shares;
  /// The modelled score with the change. Empty where it cannot be compared with the one before.
  std::optional<double> score;
  bool helps = false;
};

/// Compiles the function again: with the profile applied, with each of its costliest evictions
/// decided otherwise, and as if cold calls preserved all registers.
std::vector<Attempt> replay(const FileEvictions &file, const FunctionEvictions &function,
                            const Progress &progress);

} // namespace heatlens
