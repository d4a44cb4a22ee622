#pragma once

#include "indexer/support/progress.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>

/// Equal work is done once. The first to ask does it on its own thread, on behalf of all who ask
/// meanwhile: it has the priority of the most urgent, and is cancelled when all of them are. A
/// mutex would make an urgent caller wait behind an idle one, with no way to give up.
namespace heatlens {

/// Any thread may use it.
class SharedWork {
public:
  using Result = std::shared_ptr<const void>;

  /// All who share the work get its result, or what it throws.
  Result run(const std::string &key, const Progress &progress,
             llvm::function_ref<Result(const Progress &)> work);

private:
  class Flight;

  std::mutex mutex_;
  std::condition_variable landed_;
  std::map<std::string, std::shared_ptr<Flight>> flights_;
};

/// A value that is made when it is first needed. After a failure, the next caller tries again.
template <typename Value> class Lazy {
public:
  const Value &get(const Progress &progress, llvm::function_ref<Value(const Progress &)> make) {
    if (!isMade_)
      work_.run("", progress, [&](const Progress &shared) {
        if (!isMade_) {
          Value made = make(shared);
          std::call_once(once_, [&] { value_ = std::make_unique<const Value>(std::move(made)); });
          isMade_ = true;
        }
        return nullptr;
      });
    return *value_;
  }

private:
  SharedWork work_;
  std::once_flag once_;
  std::atomic<bool> isMade_ = false;
  std::unique_ptr<const Value> value_;
};

} // namespace heatlens
