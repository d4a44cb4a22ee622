#pragma once

#include "indexer/index/index_file.h"
#include "indexer/profile/profile_info.h"
#include "indexer/profile/recording.h"

#include <llvm/ADT/SmallVector.h>

#include <mutex>
#include <optional>

namespace heatlens {

/// One metric of a profile, of any format, behind a memory map. Immutable; any thread may use it.
class ProfileIndex {
public:
  using Node = index_format::Node;
  using FunctionTotals = index_format::FunctionTotals;
  static constexpr NodeId root = index_format::rootNode;

  /// Of the file's metrics, that at `position`.
  explicit ProfileIndex(InputFile file, std::string cacheEntry = "", size_t position = 0);

  const InputFile &file() const { return file_.file(); }
  const index_format::Extent &extentInFile() const { return file_.extent(); }
  const ProfileInfo &info() const { return info_; }
  const Metric &metric() const { return info_.metric; }
  void checkAllPages() const { file_.checkAllPages(); }
  /// NUL-terminated names, or 64-bit GUIDs with the trait Md5SymbolList.
  llvm::StringRef symbolList() const;

  /// Empty unless the profile is one.
  const Recording &recording() const { return recording_; }

  uint32_t functionCount() const { return functionCount_; }
  std::optional<FunctionId> find(uint64_t guid) const;
  /// The functions that have samples under this linkage name, whatever their suffixes.
  llvm::SmallVector<FunctionId> findVariants(llvm::StringRef name) const;
  uint64_t guid(FunctionId function) const { return entry(function).guid; }
  /// Empty if the profile only has the GUID.
  llvm::StringRef storedName(FunctionId function) const;
  /// As the profile has it: the GUID in decimal if there is no name.
  std::string name(FunctionId function) const;
  /// Notes a name that the profile only has the hash of.
  void learnName(llvm::StringRef name) const;
  /// The same as name(), unless that is a hash whose name has been learnt.
  std::string knownName(FunctionId function) const;
  const FunctionTotals &totals(FunctionId function) const;
  /// The contexts that end in the function or that have it inlined.
  llvm::ArrayRef<NodeId> places(FunctionId function) const;

  uint32_t nodeCount() const { return nodeCount_; }
  const Node &node(NodeId id) const;
  void forEachChild(NodeId parent, llvm::function_ref<void(NodeId, const Node &)> visit) const;
  /// Replaces `frames` with the node's context, outermost first.
  void frames(NodeId id, std::vector<Frame> &frames) const;
  /// A context that is only a caller of others gets an empty record.
  void read(NodeId id, Record &record) const;
  struct RecordSize {
    uint64_t total = 0;
    uint64_t bytes = 0;
  };
  /// Much quicker than read(). The context must have a record.
  RecordSize sizeOfRecord(NodeId id) const;

private:
  void readDescription();
  const index_format::Function &entry(FunctionId function) const;
  index_format::Extent extentOf(const Node &context) const;

  IndexFile file_;
  ProfileInfo info_;
  Recording recording_;
  uint32_t functionCount_;
  uint32_t nodeCount_;
  mutable std::mutex learntMutex_;
  mutable std::map<FunctionId, std::string> learnt_;
};

using IndexPointer = std::shared_ptr<const ProfileIndex>;

/// Demangled, short and printable.
std::string displayName(const ProfileIndex &index, FunctionId function);

} // namespace heatlens
