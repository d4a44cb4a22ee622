#pragma once

#include "indexer/recording/perf/unwinder.h"

namespace heatlens::perf {

/// Makes one stack of whatever a sample has: a call chain, branch records, or a copy of the stack.
class StackWalker {
public:
  StackWalker(const Header &header, Processes &processes, StackSet &set,
              Unwinder::TableSource tables)
      : header_(header), processes_(processes), set_(set), unwinder_(std::move(tables)) {}

  void walk(const Event &event, const Sample &sample);
  /// Continues the kernel's part of a stack with the user's.
  void resume(const std::vector<uint32_t> &start, uint32_t process, llvm::ArrayRef<Word> chain);
  /// After walk(), as StackSet::branchStacks has it.
  std::vector<uint32_t> branchStack(const Event &event, const Sample &sample);

  /// Indexes in StackSet::addresses. It is never empty.
  std::vector<uint32_t> stack;
  /// Set if the user's frames follow in a record with this cookie.
  std::optional<uint64_t> cookie;

private:
  void addChain(llvm::ArrayRef<Word> chain, Mode mode, bool skipsUser);
  void add(Mode mode, uint64_t address, bool isReturn);

  const Header &header_;
  Processes &processes_;
  StackSet &set_;
  Unwinder unwinder_;
  AddressSpace *space_ = nullptr;
  bool hasUserFrames_ = false;
};

} // namespace heatlens::perf
