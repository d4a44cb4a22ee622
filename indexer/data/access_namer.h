// Names what each instruction of a function loads or stores.
//
// DWARF says which variables some registers hold. From those, types are followed through moves,
// sums and loads, along all ways through the function, so that the pointers which a compiler makes
// up have types too. Where two ways disagree, or an offset fits no field, the access gets no name.
#pragma once

#include "indexer/data/machine_state.h"
#include "indexer/data/variables.h"

namespace heatlens {

/// For one binary. Only for a worker.
class AccessNamer {
public:
  explicit AccessNamer(const DebugInfo &debug);

  /// `code` is a whole function, or its cold part. Each access is paired with its index there.
  std::vector<std::pair<uint32_t, DataAccess>> accessesIn(llvm::ArrayRef<Instruction> code,
                                                          bool isColdPart);

  /// Those that DataAccess::layout indexes.
  std::vector<StructLayout> structs;

private:
  using Places = llvm::SmallVector<const VariablePlace *, 4>;
  struct Named {
    DataAccess access;
    /// What a load of it gives.
    KnownValue content;
  };

  Effect effectOf(const Instruction &instruction) const {
    return {target_, instruction, firstAddress_};
  }
  std::map<uint32_t, MachineState> statesAtBlocks(llvm::ArrayRef<Instruction> code,
                                                  llvm::ArrayRef<Places> places,
                                                  const MachineState &atEntry);
  /// Moves the state past the instruction. Returns what that touches, if anything.
  std::optional<Named> step(const Instruction &instruction, const Places &places,
                            MachineState &state);
  void learnFrom(const VariablePlace &place, MachineState &state);
  KnownValue returnedBy(const Instruction &call);

  Named resolve(const KnownValue &address, uint64_t width, const Places &places,
                const MachineState &state);
  Named inFrame(const KnownValue &address, uint64_t width, const Places &places,
                const MachineState &state);
  Named inVariable(const Variable &variable, DataAccess::Kind kind, int64_t offset, uint64_t step,
                   uint64_t width);
  Named describe(const Part &part, DataAccess::Kind kind, const std::string &name, uint64_t width);
  /// A value of this type. May be null.
  KnownValue valueOf(const Type *type, const std::string *origin);
  const std::string *interned(const std::string &name) { return &*names_.insert(name).first; }

  const McTarget target_;
  const std::unique_ptr<llvm::MCInstPrinter> printer_ = target_.printer(/*isIntel=*/true);
  const uint64_t firstAddress_;
  Types types_;
  Variables variables_;
  std::set<std::string> names_;
  llvm::DenseMap<const Type *, uint32_t> layouts_;
  llvm::DenseMap<unsigned, uint8_t> widths_;
};

} // namespace heatlens
