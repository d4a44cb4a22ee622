#pragma once

#include "indexer/binary/mc_target.h"

namespace heatlens {

/// What an instruction asks of a core, by LLVM's model of it. Times are cycles.
struct Demands {
  /// All registers in one numbering: general ones as they are encoded, then these.
  enum Slot : uint8_t { Vectors = 16, Masks = 48, Flags = 56, X87, SlotCount };
  /// Stands for all the ports that do simple integer arithmetic. LLVM numbers the others from 1.
  static constexpr uint8_t integerPorts = 0;
  struct PortUse {
    uint8_t port = 0;
    /// For `integerPorts`, operations.
    float cycles = 0;
  };

  llvm::SmallVector<uint8_t, 8> sources;
  llvm::SmallVector<uint8_t, 8> results;
  llvm::SmallVector<PortUse, 4> ports;
  /// From its operands to its results, apart from the time of a load.
  float latency = 1;
  float dispatch = 0;
  /// Of the memory that it touches.
  uint8_t width = 8;
  bool loads = false;
  bool stores = false;
  bool prefetches = false;
  bool isVector = false;
};

/// Empty for a register that no computing goes through, such as a segment.
std::optional<uint8_t> slotOf(llvm::MCRegister name, const McTarget &target);

class DemandReader {
public:
  /// For this machine's CPU, or a common one if LLVM has no model of that.
  DemandReader();

  Demands of(const llvm::MCInst &code) const;
  unsigned instructionsInFlight() const { return schedule_.MicroOpBufferSize; }

private:
  void addRegisters(const llvm::MCInst &code, Demands &demands) const;
  void addCosts(const llvm::MCInst &code, Demands &demands) const;

  const McTarget target_;
  const llvm::MCSchedModel &schedule_ = target_.subtarget->getSchedModel();
  const std::unique_ptr<llvm::MCInstPrinter> printer_ = target_.printer(/*isIntel=*/true);
};

} // namespace heatlens
