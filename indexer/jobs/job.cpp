#include "indexer/jobs/job.h"

#include "indexer/jobs/cache.h"
#include "indexer/jobs/shared_work.h"
#include "indexer/jobs/worker.h"
#include "indexer/support/files.h"
#include "indexer/support/log.h"

#include <llvm/Support/xxhash.h>

namespace heatlens {
namespace {

struct Outcome {
  std::string result;
  std::vector<std::string> inputs;
  uint64_t hashOfInputs = 0;
  /// No input changed while the job ran.
  bool isFresh = true;
};

uint64_t hashOfFiles(llvm::ArrayRef<std::string> paths) {
  ByteWriter hashes;
  // One small buffer, since fresh pages for a large file cost more than hashing it.
  std::string piece(256 << 10, '\0');
  for (const std::string &path : paths)
    try {
      const InputFile file(path);
      hashes.number(file.size());
      for (uint64_t done = 0; done < file.size(); done += piece.size()) {
        const size_t size = std::min(piece.size(), file.size() - done);
        file.read(done, size, piece.data());
        hashes.number(llvm::xxh3_64bits(llvm::StringRef(piece).take_front(size)));
      }
    } catch (const Error &error) {
      hashes.sizedString(error.what());
    }
  return llvm::xxh3_64bits(hashes.view());
}

std::optional<Outcome> cachedOutcome(const std::string &entry) {
  const std::optional<std::string> stored = cache::load(entry);
  if (!stored)
    return std::nullopt;
  auto outcome = unpacked<Outcome>(*stored);
  if (hashOfFiles(outcome.inputs) != outcome.hashOfInputs)
    return std::nullopt;
  return outcome;
}

} // namespace

std::shared_ptr<const std::string>
runPackedJob(llvm::StringRef name, llvm::StringRef request, const JobPlan &plan,
             llvm::function_ref<std::string(const Progress &)> prepared, const Progress &progress) {
  const std::string entry =
      cache::entryPath((name + (plan.subject.empty() ? request : plan.subject)).str(),
                       cache::revision() + plan.version, ("." + name).str());
  bool hasLed = false;
  const auto work = [&](const Progress &shared) {
    hasLed = true;
    if (std::optional<Outcome> cached = plan.isCached ? cachedOutcome(entry) : std::nullopt) {
      logAt(LogLevel::Debug, "{0} is in the cache: {1}", name, plan.description);
      return std::make_shared<const Outcome>(std::move(*cached));
    }
    const uint64_t start =
        std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
    WorkerReply reply = askWorker(name, prepared(shared), plan, shared);
    if (reply.hasFailed)
      throw Error(reply.bytes);

    Outcome outcome = {std::move(reply.bytes), std::move(reply.trace.inputs)};
    outcome.hashOfInputs = hashOfFiles(outcome.inputs);
    outcome.isFresh = llvm::none_of(outcome.inputs, [&](const std::string &path) {
      return FileStamp::of(path).changedNanoseconds >= start;
    });
    if (plan.isCached && reply.trace.isKept && outcome.isFresh)
      cache::store(entry, packed(outcome));
    return std::make_shared<const Outcome>(std::move(outcome));
  };

  static SharedWork underWay;
  while (true) {
    const auto outcome =
        std::static_pointer_cast<const Outcome>(underWay.run(entry, progress, work));
    // A job that was joined may have read a file before the change that the caller knows of.
    if (hasLed || outcome->isFresh)
      return {outcome, &outcome->result};
  }
}

} // namespace heatlens
