#pragma once

#include "indexer/index/profile_index.h"

namespace heatlens {

/// Executed instructions in two profiles with exact counts. Unlike time, they have no noise.
struct InstructionChange {
  struct Counts {
    uint64_t before = 0;
    uint64_t after = 0;
  };

  /// Empty unless both have exact counts.
  static std::optional<InstructionChange> between(const ProfileIndex &base,
                                                  const ProfileIndex &current);

  Counts program;
  /// By the stem of each symbol's name.
  std::map<std::string, Counts> functions;
  /// Otherwise the system's libraries are left out of both.
  bool hasLibraries = false;
  /// What counted each side. Engines count some instructions differently, such as those that
  /// repeat, so only the same one gives a verdict.
  Engine baseEngine = Engine::None;
  Engine engine = Engine::None;
};

} // namespace heatlens
