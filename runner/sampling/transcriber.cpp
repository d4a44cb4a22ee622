#include "runner/sampling/transcriber.h"

namespace heatlens {
namespace {

/// The kernel copies nothing of a stack whose top page was never touched, as under a large buffer.
bool canBeUnwound(const Sampled &sample) {
  return !sample.stack.empty() || (!sample.registers.empty() && sample.mode == perf::Mode::User);
}

} // namespace

void Transcriber::add(Happening happening) {
  if (!waiting_.empty() || !write(happening, /*waitsForTables=*/false))
    waiting_.push_back(std::move(happening));
}

void Transcriber::addWatched(Watched watched) {
  for (Parked &parked : watched.parked)
    add(std::move(parked));
  add(std::move(watched.journal));
}

void Transcriber::addMapping(const Origin &origin, const MappingSeen &mapping) {
  add(Mapped{origin, mapping.start, mapping.end, mapping.offset,
             files_.hold(origin.id.thread, mapping)});
}

void Transcriber::catchUp() {
  // Each has a copy of a stack.
  constexpr size_t mostWaiting = 10'000;
  writeWaiting(waiting_.size() > mostWaiting);
}

void Transcriber::finish() {
  writeWaiting(/*waitsForTables=*/true);
  journal_.flush();
}

void Transcriber::writeWaiting(bool waitsForTables) {
  while (!waiting_.empty() && write(waiting_.front(), waitsForTables))
    waiting_.pop_front();
  writer_.endRound();
}

bool Transcriber::write(Happening &happening, bool waitsForTables) {
  if (auto *sample = std::get_if<Sampled>(&happening))
    return write(*sample, waitsForTables);
  if (const auto *parked = std::get_if<Parked>(&happening))
    return write(*parked, waitsForTables);
  if (const auto *part = std::get_if<Journal>(&happening)) {
    journal_.add(*part);
  } else if (const auto *mapped = std::get_if<Mapped>(&happening)) {
    spaces_[mapped->origin.id.process].map(
        mapped->start, {mapped->end, mapped->offset - mapped->start, mapped->file});
    writer_.add(*mapped, files_[mapped->file].path, files_[mapped->file].buildId);
  } else if (const auto *named = std::get_if<Named>(&happening)) {
    if (named->isExec)
      spaces_.erase(named->origin.id.process);
    writer_.add(*named);
  } else if (const auto *born = std::get_if<Born>(&happening)) {
    if (born->origin.id.process != born->parent.process)
      spaces_[born->origin.id.process] = spaces_[born->parent.process];
    writer_.add(*born);
  } else if (const auto *exited = std::get_if<Exited>(&happening)) {
    if (exited->isLastThread)
      spaces_.erase(exited->origin.id.process);
    writer_.add(*exited);
  } else {
    writer_.add(std::get<Verbatim>(happening));
  }
  return true;
}

bool Transcriber::write(const Parked &parked, bool waitsForTables) {
  const auto space = spaces_.find(parked.id.process);
  if (space == spaces_.end() || parked.stack.empty()) {
    journal_.add(parked, {}, {});
    return true;
  }
  if (stacks_.read(parked, space->second, waitsForTables) == StackReader::Outcome::NotYet)
    return false;
  journal_.add(parked, stacks_.frames(), space->second);
  ++totals_.waits;
  return true;
}

void Transcriber::noteUsedFiles(const Sampled &sample, const perf::AddressSpace &space) {
  // The warmer needs no more than a glimpse.
  constexpr uint64_t samplesForGlimpse = 16;
  const bool isGlimpse = totals_.samples % samplesForGlimpse == 0 && sample.branches.empty();
  // Unwinding has noted its files already.
  if (!isGlimpse && canBeUnwound(sample))
    return;
  for (const uint64_t address : llvm::concat<const uint64_t>(sample.chain, sample.branches))
    if (const perf::AddressSpace::Mapping *mapping = space.find(address)) {
      files_.use(mapping->module);
      if (isGlimpse)
        warmer_.note(mapping->module, files_[mapping->module], address + mapping->shift,
                     address != sample.address);
    }
}

bool Transcriber::write(Sampled &sample, bool waitsForTables) {
  // A program that had one deep stack is likely to have more, within about a second.
  constexpr unsigned samplesOfUrgency = 1000;
  const auto space = spaces_.find(sample.origin.id.process);
  if (space != spaces_.end() && canBeUnwound(sample)) {
    const StackReader::Outcome outcome = stacks_.read(sample, space->second, waitsForTables);
    if (outcome == StackReader::Outcome::NotYet)
      return false;
    sample.chain.push_back(PERF_CONTEXT_USER);
    llvm::append_range(sample.chain, stacks_.frames());
    urgentSamples_ = outcome != StackReader::Outcome::WithinCopy
                         ? samplesOfUrgency
                         : std::max(urgentSamples_.load(), 1U) - 1;
    totals_.cutStacks += outcome == StackReader::Outcome::Cut;
  }
  if (space != spaces_.end())
    noteUsedFiles(sample, space->second);
  if (sample.mode == perf::Mode::Kernel && writer_.hasKernel())
    warmer_.noteKernel();
  ++totals_.samples;
  totals_.weight += sample.period;
  writer_.add(sample);
  return true;
}

} // namespace heatlens
