#include "present/wait_words.h"

#include "indexer/names/names.h"
#include "indexer/support/units.h"

namespace heatlens {
namespace {

using enum WaitKind;

Words linkTo(const WaitPlace &place, const ProfileIndex &index) {
  if (place.function == none)
    return "many other places";
  const std::string name = shortName(displayName(index, place.function), 60);
  if (!place.line)
    return Words::code(name);
  const Command open = {"heatlens.openFrame",
                        Command::Subject::Folder,
                        {{"name", index.name(place.function)}, {"offset", place.offset}}};
  return words("{0} in {1}: {2}", Words::link(name, open),
               llvm::sys::path::filename(place.line->file->path), Words::code(sourceOf(place)));
}

void explainHolders(const LineWait &wait, const ProfileIndex &index, Page &out) {
  constexpr size_t mostShown = 3;
  const auto shareOf = [&](uint64_t time) { return double(time) / double(wait.time); };
  for (const TimeAtPlace &holder : llvm::ArrayRef(wait.holders).take_front(mostShown))
    out.item(words("{0} {1} was {2} {3}", strong(percent(shareOf(holder.time))),
                   wait.kind == Join ? "that thread" : "its holder",
                   holder.isWaiting ? "waiting in" : "running", linkTo(holder.place, index)));
  if (const uint64_t unknown = timeOfUnknownHolder(wait))
    out.item(strong(percent(shareOf(unknown))) + " for whom is unknown");
}

} // namespace

const char *nameOf(WaitKind kind) {
  switch (kind) {
  case Lock:
    return "lock";
  case Condition:
  case Barrier:
    return "condition";
  case Join:
    return "join";
  case Sleep:
    return "sleep";
  case Io:
  case Poll:
  case Listening:
    return "io";
  default:
    return "other";
  }
}

const char *describe(WaitKind kind) {
  switch (kind) {
  case Lock:
    return "for a lock";
  case Condition:
    return "for a condition";
  case Barrier:
    return "at a barrier";
  case Join:
    return "for another to end";
  case Sleep:
    return "asleep";
  case Io:
  case Poll:
    return "for input or output";
  case Listening:
    return "for events";
  case Signal:
    return "for a signal";
  default:
    return "for something else";
  }
}

Words describe(const LineWait &wait) {
  constexpr size_t mostNamed = 3;
  std::vector<Words> names;
  for (const std::string &lock : wait.locks)
    if (names.size() < mostNamed)
      names.push_back(Words::code(displayNameOf(lock)));
  if (wait.place.function == none)
    return "where no look could see";
  return names.empty() ? describe(wait.kind) : "for the lock " + Words::join(names, " or ");
}

uint64_t timeOfUnknownHolder(const LineWait &wait) {
  constexpr uint64_t partsWorthTelling = 20;
  if (wait.isIdle || !llvm::is_contained({Lock, Join, Condition, Barrier}, wait.kind))
    return 0;
  uint64_t unknown = wait.time;
  for (const TimeAtPlace &holder : wait.holders)
    unknown -= std::min(unknown, holder.time);
  return unknown > wait.time / partsWorthTelling ? unknown : 0;
}

std::string sourceOf(const WaitPlace &place) {
  constexpr size_t longest = 80;
  if (!place.line)
    return "";
  const std::vector<llvm::StringRef> lines = splitLines(place.line->file->content);
  return place.line->line - 1 < lines.size()
             ? lines[place.line->line - 1].trim().take_front(longest).str()
             : "";
}

std::string labelOf(const ThreadLife &thread) {
  return thread.entry.empty() ? thread.name : shortName(displayNameOf(thread.entry), 40);
}

std::string busynessOf(const ThreadLife &thread) {
  const uint64_t life = thread.running + thread.queued + thread.waiting;
  return text("{0:F0}% busy", 100.0 * double(thread.running) / double(std::max<uint64_t>(1, life)));
}

std::string waitMarkOf(const LineHeat &line, const ProfileIndex &index) {
  const Waiting &waiting = index.recording().waiting;
  uint64_t blocked = 0;
  uint64_t idle = 0;
  for (const LineWait &wait : line.waits)
    (wait.isIdle ? idle : blocked) += wait.time;
  if (isNotableWait(blocked, waiting)) {
    const LineWait &longest = line.waits.front();
    const bool hasMainHolder = longest.kind == Lock && !longest.holders.empty() &&
                               longest.holders.front().place.function != none &&
                               longest.holders.front().time > blocked / 2;
    return "waits " + duration(blocked) +
           (hasMainHolder
                ? " · held by " +
                      shortName(displayName(index, longest.holders.front().place.function), 30)
                : "");
  }
  if (isNotableWait(line.waitsInCalls, waiting))
    return text("waits {0} in calls", duration(line.waitsInCalls));
  return isNotableWait(idle, waiting) ? "idle " + duration(idle) : "";
}

void explainWaits(const LineHeat &line, const ProfileIndex &index, Page &out) {
  const uint32_t runs = index.recording().runs;
  for (const LineWait &wait : line.waits) {
    out.paragraph(words("{0} · {1} {2}{3}", strong(wait.isIdle ? "Idle" : "Waits"),
                        strong(duration(wait.time)), describe(wait),
                        runs > 1 ? text(", in {0} runs", runs) : ""));
    explainHolders(wait, index, out);
  }
  if (line.waitsInCalls > 0)
    out.paragraph(words("{0} · {1} in your functions that it calls", strong("Waits"),
                        strong(duration(line.waitsInCalls))));
}

std::string describeSelection(const Settings &settings) {
  std::vector<std::string> parts;
  if (!settings.process.empty())
    parts.push_back("process " + settings.process);
  if (!settings.thread.empty())
    parts.push_back("thread " + settings.thread);
  if (!settings.from.empty() || !settings.to.empty())
    parts.push_back(text("{0} s to {1}", settings.from.empty() ? "0" : settings.from,
                         settings.to.empty() ? "the end" : settings.to + " s"));
  return printable(llvm::join(parts, ", "));
}

} // namespace heatlens
