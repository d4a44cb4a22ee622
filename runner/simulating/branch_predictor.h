// Predicts branches as today's cores do, in the manner of Seznec's TAGE. Several tables are looked
// up by a branch and the path that led to it, each with a longer stretch of that path. The longest
// that has proved itself answers, and a wrong answer starts an entry in a longer one. So it learns
// patterns and trip counts, and fails only on what no history foretells.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace heatlens {

class BranchPredictor {
public:
  /// For a conditional or an indirect branch. Returns whether it was foreseen, and learns from it.
  bool foresees(uint64_t address, uint64_t next);
  /// For every branch that is taken, of any kind.
  void noteTaken(uint64_t address, uint64_t next);

private:
  struct Entry {
    uint32_t next = 0;
    uint16_t tag = 0;
    uint8_t confidence = 0;
    /// It was right where a shorter history was wrong, so it is not replaced at once.
    uint8_t usefulness = 0;

    void learn(uint32_t outcome);
  };

  /// In taken branches. Cores keep 100 to 200.
  static constexpr std::array<unsigned, 7> historyLengths = {0, 2, 5, 12, 28, 64, 160};
  /// Together about as many as a large core has.
  static constexpr size_t tableEntries = 8192;

  std::vector<Entry> entries_ = std::vector<Entry>(historyLengths.size() * tableEntries);
  /// After each of the last taken branches, a rolling hash of all so far.
  std::array<uint64_t, 256> hashes_ = {};
  uint8_t latest_ = 0;
};

} // namespace heatlens
