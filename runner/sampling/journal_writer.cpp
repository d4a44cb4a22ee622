#include "runner/sampling/journal_writer.h"

#include "indexer/support/tagged.h"

namespace heatlens {
namespace {

// A record has at most 64 KiB.
constexpr size_t mostEntries = 500;
constexpr size_t mostFrames = 2000;

} // namespace

Journal::Address JournalWriter::addressOf(uint64_t address, const perf::AddressSpace &space) {
  // Farther from any code than this, it is on the heap.
  constexpr uint64_t largestProgram = 1 << 30;
  const perf::AddressSpace::Mapping *mapping = space.nearestBelow(address);
  if (!mapping || address > mapping->end + largestProgram)
    return {};
  const auto [known, isNew] = fileIds_.try_emplace(mapping->module, fileIds_.size());
  if (isNew)
    pending_.files.push_back({files_[mapping->module].path, files_[mapping->module].buildId});
  return {known->second, address + mapping->shift};
}

void JournalWriter::add(const Parked &parked, llvm::ArrayRef<uint64_t> frames,
                        const perf::AddressSpace &space) {
  // Memory must not grow with the run. A stack that is forgotten is only written again.
  constexpr size_t mostRemembered = 10'000;
  if (stackIds_.size() > mostRemembered)
    stackIds_.clear();
  Journal::Stack stack;
  std::vector<std::pair<uint32_t, uint64_t>> key;
  for (const uint64_t frame : frames.take_front(mostFrames))
    if (const Journal::Address address = addressOf(frame, space); address.file != none) {
      stack.frames.push_back(address);
      key.emplace_back(address.file, address.offset);
    }
  const auto [known, isNew] = stackIds_.try_emplace(std::move(key), stackCount_);
  if (isNew) {
    pending_.stacks.push_back(std::move(stack));
    ++stackCount_;
  }
  pending_.sightings.push_back(
      {known->second, parked.awaited.kind, addressOf(parked.awaited.futex, space)});
}

void JournalWriter::add(const Journal &part) {
  llvm::append_range(pending_.threads, part.threads);
  llvm::append_range(pending_.readings, part.readings);
  llvm::append_range(pending_.waits, part.waits);
  llvm::append_range(pending_.partings, part.partings);
  // A reader only keeps the samples of threads once it knows that there is a journal.
  if (!part.threads.empty() || pending_.readings.size() + pending_.waits.size() > mostEntries)
    flush();
}

void JournalWriter::flush() {
  boost::pfr::for_each_field(pending_, [&]<typename List>(List &list, auto position) {
    using Entry = List::value_type;
    const bool areLarge =
        std::is_same_v<Entry, Journal::Stack> || std::is_same_v<Entry, Journal::File>;
    const size_t each = areLarge ? 1 : mostEntries;
    for (size_t first = 0; first < list.size(); first += each) {
      Journal part;
      boost::pfr::get<decltype(position)::value>(part) =
          llvm::ArrayRef(list).drop_front(first).take_front(each);
      writer_.addJournal(tagged::encode(part));
    }
    list.clear();
  });
}

} // namespace heatlens
