#pragma once

#include <llvm/Support/Error.h>
#include <llvm/Support/FormatVariadic.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace heatlens {

/// Bad input or a failed system call. The message is for the user: it names the file and the cause.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

template <typename... Values> std::string text(const char *pattern, Values &&...values) {
  return llvm::formatv(pattern, std::forward<Values>(values)...).str();
}

template <typename... Values> [[noreturn]] void fail(const char *pattern, Values &&...values) {
  throw Error(text(pattern, std::forward<Values>(values)...));
}

/// Checks an invariant, in optimised builds too: a wrong number is worse than no answer.
inline void require(bool holds, const char *invariant) {
  if (!holds) [[unlikely]]
    throw std::logic_error(text("a bug in heatlens: expected that {0}", invariant));
}

/// Takes the value of an LLVM call that worked on the file `path`.
template <typename Value> Value orFail(llvm::Expected<Value> result, llvm::StringRef path) {
  if (!result)
    fail("{0}: {1}", path, llvm::toString(result.takeError()));
  return std::move(*result);
}

} // namespace heatlens
