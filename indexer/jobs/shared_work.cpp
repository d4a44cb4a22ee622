#include "indexer/jobs/shared_work.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>

namespace heatlens {

class SharedWork::Flight final : public Progress {
public:
  Flight()
      : Progress([this](llvm::StringRef activity, double fraction) {
          const std::lock_guard lock(mutex_);
          for (const Progress *member : members_)
            member->tell(activity, fraction);
        }) {}

  void join(const Progress &member) {
    const std::lock_guard lock(mutex_);
    members_.push_back(&member);
  }

  void leave(const Progress &member) {
    const std::lock_guard lock(mutex_);
    members_.erase(llvm::find(members_, &member));
  }

  bool cancelled() const override {
    const std::lock_guard lock(mutex_);
    return llvm::all_of(members_, std::mem_fn(&Progress::cancelled));
  }

  Priority priority() const override {
    const std::lock_guard lock(mutex_);
    Priority highest = {Priority::Tier::Speculative};
    for (const Progress *member : members_)
      if (!member->cancelled())
        highest = std::max(highest, member->priority());
    return highest;
  }

  // SharedWork's mutex guards these.
  bool hasLanded = false;
  bool wasCancelled = false;
  Result result;
  std::exception_ptr failure;

private:
  mutable std::mutex mutex_;
  std::vector<const Progress *> members_;
};

SharedWork::Result SharedWork::run(const std::string &key, const Progress &progress,
                                   llvm::function_ref<Result(const Progress &)> work) {
  std::unique_lock lock(mutex_);
  while (true) {
    progress.stopIfCancelled();
    std::shared_ptr<Flight> &listed = flights_[key];
    const bool leads = !listed || listed->cancelled();
    if (leads)
      listed = std::make_shared<Flight>();
    const std::shared_ptr<Flight> flight = listed;
    flight->join(progress);
    const llvm::scope_exit leave([&] { flight->leave(progress); });

    if (leads) {
      lock.unlock();
      try {
        flight->result = work(*flight);
      } catch (const Cancelled &) {
        flight->wasCancelled = true;
      } catch (...) {
        flight->failure = std::current_exception();
      }
      lock.lock();
      flight->hasLanded = true;
      std::erase_if(flights_, [&](const auto &entry) { return entry.second == flight; });
      landed_.notify_all();
    }
    while (!flight->hasLanded) {
      landed_.wait_for(lock, std::chrono::milliseconds(20));
      progress.stopIfCancelled();
    }

    if (flight->failure)
      std::rethrow_exception(flight->failure);
    if (!flight->wasCancelled)
      return flight->result;
  }
}

} // namespace heatlens
