#include "indexer/recording/stacks/sample_choice.h"
#include "indexer/support/units.h"

namespace heatlens {

using llvm::StringRef;

SampleChoice::Event SampleChoice::parse(StringRef name) {
  Event event = {.name = name.str(), .base = name.str()};
  const auto [unit, rest] = name.split('/');
  const auto [terms, afterTerms] = rest.split('/');
  const StringRef firstTerm = terms.split(',').first;
  if (name.count('/') >= 2) {
    // Terms may also follow an event's own name: "cycles/period=1000/".
    const bool isUnit = unit == "cpu" || unit.contains('_') || !firstTerm.contains('=');
    event.unit = isUnit ? unit : "";
    event.base = !isUnit ? unit : firstTerm.contains('=') ? terms : firstTerm;
    event.modifiers = afterTerms.ltrim(':');
  } else if (const auto [base, modifiers] = name.rsplit(':');
             modifiers.find_first_not_of("ukhIGHpPSDWebRX") == StringRef::npos) {
    event.base = base;
    event.modifiers = modifiers;
  }
  return event;
}

bool SampleChoice::isWanted(const Event &event) const {
  const Event wanted = parse(options_.event);
  const auto plain = [](StringRef base) { return base == "cpu-cycles" ? "cycles" : base; };
  return options_.event.empty() || event.name == options_.event ||
         StringRef(event.name).split(':').first == options_.event ||
         (plain(event.base) == plain(wanted.base) &&
          (wanted.unit.empty() || wanted.unit == event.unit) &&
          llvm::all_of(wanted.modifiers,
                       [&](char letter) { return StringRef(event.modifiers).contains(letter); }));
}

bool SampleChoice::isWanted(const Thread &thread) const {
  return (options_.process.empty() || options_.process == thread.process ||
          options_.process == thread.processName) &&
         (options_.thread.empty() || options_.thread == thread.id ||
          options_.thread == thread.name);
}

void SampleChoice::addEvent(StringRef name, bool hasPeriods) {
  Event event = parse(name);
  event.hasPeriods = hasPeriods;
  event.isWanted = isWanted(event);
  event.family = events_.size();
  constexpr size_t mostCompared = 256;
  for (const Event &other : llvm::ArrayRef(events_).take_front(mostCompared))
    if (other.base == event.base && !other.unit.empty() && !event.unit.empty() &&
        llvm::none_of(llvm::ArrayRef(events_).take_front(mostCompared), [&](const Event &member) {
          return member.family == other.family && member.unit == event.unit;
        }))
      event.family = std::min(event.family, other.family);
  events_.push_back(std::move(event));
  // A full name is not also taken as the short form of a longer one.
  if (name == options_.event)
    for (Event &other : events_)
      other.isWanted = other.name == name;
  else if (llvm::is_contained(llvm::map_range(llvm::ArrayRef(events_).take_front(mostCompared),
                                              std::mem_fn(&Event::name)),
                              options_.event))
    events_.back().isWanted = false;
}

bool SampleChoice::takes(uint32_t id, llvm::function_ref<Thread()> describe) {
  Event &event = events_[id];
  ++event.samples;
  const bool isCandidate =
      event.isWanted && (event.family <= family_ || event.name == options_.event);
  if (!isCandidate || !options_.process.empty() || !options_.thread.empty()) {
    if (!isCandidate && set_.samples > 0)
      return false;
    if (const Thread thread = describe(); !isCandidate || !isWanted(thread)) {
      if (someThreads_.size() < 8)
        someThreads_.insert(text("{0} {1}/{2}", thread.name, thread.process, thread.id));
      return false;
    }
  }
  if (std::exchange(family_, event.family) != event.family) {
    set_.samples = 0;
    set_.stacks.clear();
    set_.stacksByRun.clear();
    set_.threads.clear();
    set_.branchStacks.clear();
  }
  ++set_.samples;
  return true;
}

void SampleChoice::finish(const std::string &recording, bool mayBeEmpty) {
  const auto wanted = llvm::find_if(events_, std::mem_fn(&Event::isWanted));
  if (mayBeEmpty && family_ == none && wanted != events_.end())
    family_ = wanted->family;
  std::vector<const Event *> shown;
  std::vector<const Event *> others;
  for (const Event &event : events_) {
    if (event.samples == 0 && (set_.samples > 0 || event.family != family_))
      continue;
    set_.recording.events.push_back(event.name);
    if (event.isWanted && event.family == family_)
      shown.push_back(&event);
    else
      others.push_back(&event);
  }
  if (set_.recording.events.empty())
    fail("{0}: the recording has no samples; let the program run for longer", recording);
  if (shown.empty())
    fail("{0}: no sample has the chosen event, process and thread. The events are: {1}. Some "
         "threads are: {2}",
         recording, llvm::join(set_.recording.events, ", "), llvm::join(someThreads_, ", "));
  const Event &first = *shown.front();
  const std::string name = shown.size() == 1         ? first.name
                           : first.modifiers.empty() ? first.base
                                                     : first.base + ":" + first.modifiers;
  set_.metric = Metric::ofPerfEvent(
      name, first.hasPeriods && (first.base == "cpu-clock" || first.base == "task-clock"));
  if (others.empty() || !options_.event.empty())
    return;
  constexpr size_t mostNamed = 8;
  Problem hidden = Problem::warning(Problem::Code::OtherEventsHidden, name);
  for (const Event *other : llvm::ArrayRef(others).take_front(mostNamed)) {
    hidden.names.push_back(other->name);
    hidden.figures.push_back(double(other->samples));
  }
  set_.recording.problems.push_back(std::move(hidden));
}

Problem::Severity severityOfLoss(double share) {
  return share >= 0.001 ? Problem::Severity::Warning : Problem::Severity::Info;
}

Problem lostSamplesProblem(uint64_t lost, uint64_t kept) {
  const double share = double(lost) / (double(lost) + double(kept));
  return Problem::of(severityOfLoss(share), Problem::Code::LostSamples, lost, share);
}

} // namespace heatlens
