#include "indexer/recording/perf/runs.h"

#include "indexer/profile/record.h"

namespace heatlens::perf {

Runs::Runs(const Header &header) : header_(header) {
  // The loop's name is in perf's command line. The count and the program follow it.
  constexpr llvm::StringLiteral repeatMarker = "heatlens-runs";
  if (header.notes)
    noted_ = header.notes->runs;
  const llvm::ArrayRef<std::string> words = header.commandLine;
  const auto *marker = llvm::find(words, repeatMarker);
  const auto *dashes = llvm::find(words, "--");
  hasLoop_ = !header.notes && words.end() - marker > 2;
  if (header.notes && !header.notes->load.empty())
    command_ = {"sh", "-c", header.notes->load};
  else if (hasLoop_)
    command_.assign(marker + 2, words.end());
  else if (dashes != words.end() &&
           !llvm::is_contained(llvm::make_range(words.begin(), dashes), "--pid"))
    command_.assign(dashes + 1, words.end());
  else
    command_ = words;
  for (const auto *word = words.begin(); word != dashes; ++word)
    if (llvm::StringRef ids = *word; ids.consume_front("--pid") || ids.consume_front("--tid") ||
                                     ids.consume_front("-p") || ids.consume_front("-t")) {
      ids = ids.empty() && word + 1 != dashes ? word[1] : ids.ltrim('=');
      if (uint32_t id = 0; !ids.consumeInteger(10, id))
        attachedIds_.insert(id);
    }
}

bool Runs::isWindow() const {
  if (header_.notes && !header_.notes->load.empty())
    return false;
  // That is how perf is told for how long to watch a whole machine.
  const bool sleeps = command_.size() == 2 && command_.front() == "sleep" && !header_.notes;
  return hasAttachedId_ || sleeps;
}

void Runs::add(const Record &record) {
  Fields fields(record.body);
  if (record.type == RecordType::Comm)
    hasAttachedId_ |= attachedIds_.contains(Fields(record.body).word() >> 32);
  if (record.type == RecordType::Exit) {
    noteTime(header_.timeOf(record));
  } else if (const bool isExec = record.type == RecordType::Comm && record.hasFlag(13); isExec) {
    noteTime(header_.timeOf(record));
    const uint32_t process = fields.half();
    loop_ = loop_.value_or(process);
    // Until here, a child of the loop was the shell still.
    if (const auto child = runs_.find(process); child != runs_.end() && child->second == none)
      child->second = count_++;
  } else if (record.type == RecordType::Fork && hasLoop_) {
    const uint32_t process = fields.half();
    const uint32_t parent = fields.half();
    if (process != parent && (parent == loop_ || runs_.contains(parent)))
      runs_[process] = runOf(parent, 0);
  }
}

uint64_t Runs::wallNanoseconds() const {
  if (noted_.empty())
    return lastTime_ - std::min(firstTime_, lastTime_);
  uint64_t sum = 0;
  for (const RecorderNotes::Run &run : noted_)
    addCount(sum, run.end - std::min(run.start, run.end));
  return sum;
}

uint32_t Runs::runOf(uint32_t process, uint64_t time) const {
  if (!hasLoop_) {
    const auto *next = std::ranges::upper_bound(noted_, time, {}, &RecorderNotes::Run::start);
    return std::max<ptrdiff_t>(1, next - noted_.begin()) - 1;
  }
  const auto found = runs_.find(process);
  return found == runs_.end() ? none : found->second;
}

} // namespace heatlens::perf
