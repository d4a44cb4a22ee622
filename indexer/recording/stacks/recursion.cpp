#include "indexer/recording/stacks/recursion.h"

#include <llvm/ADT/Hashing.h>

namespace heatlens {

void RecursionFolder::fold(std::vector<StackFrame> &frames) {
  seen_.clear();
  size_t kept = 0;
  size_t lastNew = 0;
  for (const StackFrame frame : frames) {
    if (seen_.insert(frame.key()).second)
      lastNew = kept;
    const auto again =
        std::find_if(frames.begin() + lastNew, frames.begin() + kept,
                     [&](const StackFrame &other) { return other.key() == frame.key(); });
    if (again == frames.begin() + kept)
      *again = frame;
    kept = again - frames.begin() + 1;
  }
  frames.resize(kept);
}

void RecursiveContexts::add(llvm::ArrayRef<StackFrame> frames) {
  llvm::hash_code path = 0;
  for (const StackFrame &frame : frames) {
    contexts_.insert(llvm::hash_combine(path, frame.function));
    path = llvm::hash_combine(path, frame.key());
  }
}

} // namespace heatlens
