#pragma once

#include "indexer/profile/record.h"
#include "indexer/recording/recording.h"
#include "indexer/source/unit_map.h"

#include <boost/unordered/unordered_flat_map.hpp>

namespace heatlens {

/// A recording on its way into an index: stacks of addresses, which are then given source frames.

struct SourceFrame {
  std::string function;
  /// These index StackSet::files, or are none without debug information.
  uint32_t functionFile = none;
  uint32_t functionLine = 0;
  uint32_t endLine = 0;
  uint32_t file = none;
  uint32_t line = 0;
};

struct StackAddress {
  enum class Kind {
    FileOffset,
    /// Where the code was in the process, which only `hint` can relate to the file.
    Runtime,
  };

  uint32_t module = 0;
  uint64_t value = 0;
  Kind kind = Kind::FileOffset;
  /// It follows a call, and stands for that call.
  bool isReturn = false;
  /// What the recording says: a symbol, and the distance from its start.
  std::string hint;
  uint64_t hintOffset = 0;

  /// The innermost comes first. The last has the name of the symbol.
  std::vector<SourceFrame> frames;
  uint64_t symbolSize = 0;
  uint64_t symbolOffset = 0;
};

struct StackSet {
  static constexpr llvm::StringLiteral kernel = "(kernel)";
  static constexpr llvm::StringLiteral jit = "(JIT code)";

  std::string event;
  bool isTime = false;
  uint64_t samples = 0;
  /// Has the events, modules and problems so far.
  Recording recording;
  UnitMap files;
  std::vector<StackAddress> addresses;
  /// Weights by stack, which starts at the sampled address.
  boost::unordered_flat_map<std::vector<uint32_t>, uint64_t> stacks;

  uint32_t moduleAt(llvm::StringRef path) {
    const auto known = std::ranges::find(recording.modules, path, &RecordedModule::path);
    return known != recording.modules.end()
               ? known - recording.modules.begin()
               : (recording.modules.push_back({path.str()}), recording.modules.size() - 1);
  }
};

} // namespace heatlens
