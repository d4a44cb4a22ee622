#include "present/waits_page.h"

#include "indexer/names/names.h"
#include "present/json.h"
#include "present/wait_words.h"

#include <llvm/Support/Base64.h>

namespace heatlens {
namespace {

using Role = Table::Cell::Role;

uint64_t perRun(uint64_t time, const WaitsAnswer &answer) {
  return time / std::max(1U, answer.index->recording().runs);
}

/// The chosen ones that lived in the chosen range, by the time that they had work.
std::vector<const ThreadLife *> threadsOf(const Waiting &waiting) {
  std::vector<const ThreadLife *> threads;
  for (const ThreadLife &thread : waiting.threads)
    if (thread.running + thread.queued + thread.waiting > 0)
      threads.push_back(&thread);
  std::ranges::stable_sort(threads, std::greater(), [](const ThreadLife *thread) {
    return thread->running + thread->waiting - thread->idle;
  });
  return threads;
}

std::string nameOf(const WaitPlace &place, const ProfileIndex &index, const std::string &folder) {
  if (place.now)
    return text("{0}:{1}{2}", shortPath(place.now->path, folder), uint32_t(place.now->current),
                place.now->isStale ? " (since edited)" : "");
  return place.function == none ? "no line" : shortName(displayName(index, place.function), 50);
}

std::vector<std::string> ticksOf(const Waiting &waiting) {
  constexpr int parts = 4;
  std::vector<std::string> ticks = {"0"};
  for (int part = 1; part <= parts; ++part)
    ticks.push_back(duration(double(waiting.length) * part / parts));
  return ticks;
}

class WaitsPage {
public:
  WaitsPage(const WaitsAnswer &answer, const std::string &folder)
      : answer_(answer), waiting_(answer.waiting()), folder_(folder) {}

  /// Returns whether there are any.
  bool addWaits(const char *heading, size_t limit, llvm::function_ref<bool(const LineWait &)> is) {
    Table table = {.isWide = true};
    size_t listed = 0;
    for (const LineWait &wait : answer_.waits) {
      if (!is(wait) || !isNotableWait(wait.time, waiting_) || listed++ >= limit)
        continue;
      const Tone tone = wait.isIdle ? Tone::Quiet : Tone::Waiting;
      table.rows.push_back({{{{timeOf(wait.time), tone}, Role::Figure},
                             {words("{0}, {1}", describe(wait), at(wait.place)), Role::Text}}});
      for (const Words &detail : detailsOf(wait))
        table.rows.push_back({{{""}, {("  " + detail).in(Tone::Quiet), Role::Text}}});
    }
    if (listed > 0)
      page.gap().heading(heading).table(std::move(table));
    return listed > 0;
  }

  void addTotals() {
    const auto total = [&](uint64_t ThreadLife::*state) { return timeOf(waiting_.sum(state)); };
    const bool isPart = waiting_.to - waiting_.from < waiting_.length;
    page.paragraph(strong(text("{0} of wall time{1}{2}", timeOf(waiting_.to - waiting_.from),
                               answer_.index->recording().runs > 1 ? " a run" : "",
                               isPart ? ", from " + duration(waiting_.from) : "")));
    page.paragraph(text("Summed over threads: {0} running, of which {1} in the kernel; {2} queued "
                        "for a core; {3} waiting, of which {4} idle.",
                        total(&ThreadLife::running), total(&ThreadLife::kernel),
                        total(&ThreadLife::queued), total(&ThreadLife::waiting),
                        total(&ThreadLife::idle)));
  }

  void addThreads(size_t limit) {
    const std::vector<const ThreadLife *> all = threadsOf(waiting_);
    std::vector<const ThreadLife *> shown = llvm::ArrayRef(all).take_front(limit);
    Table table = {{{"running"}, {"queued"}, {"waiting"}, {"idle"}, {"thread", Role::Text}}};
    const auto cell = [](uint64_t time) { return Table::Cell{time ? duration(time) : ""}; };
    for (const ThreadLife *thread : shown)
      table.rows.push_back(
          {{cell(thread->running),
            cell(thread->queued),
            cell(thread->waiting - std::min(thread->waiting, thread->idle)),
            cell(thread->idle),
            {labelOf(*thread) +
                 quiet(text("{0} {1}, {2}", thread->entry.empty() ? "" : " " + thread->name,
                            thread->id, busynessOf(*thread))),
             Role::Text}}});
    page.gap().heading("Threads").table(std::move(table));
    if (shown.size() < all.size())
      page.paragraph(quiet(text("and {0:N} with less work", all.size() - shown.size())));

    Timeline timeline = {.ticks = ticksOf(waiting_)};
    std::ranges::sort(shown);
    for (const ThreadLife *thread : shown)
      timeline.rows.push_back(
          {text("{0} {1}", labelOf(*thread), thread->id), thread->firstStep, thread->steps});
    page.gap().heading("Timeline").timeline(std::move(timeline));
  }

  void addStalls(size_t limit) {
    constexpr size_t mostShown = 5;
    if (answer_.stalls.empty())
      return;
    Table table = {{{"length"}, {"from"}, {"", Role::Text}}};
    for (const auto &stall : llvm::ArrayRef(answer_.stalls).take_front(std::min(limit, mostShown)))
      table.rows.push_back(
          {{{duration(stall.length)},
            {duration(stall.start)},
            {text("thread {0} {1}, {2}", waiting_.threads[stall.thread].id, describe(stall.kind),
                  nameOf(stall.place, *answer_.index, folder_)),
             Role::Text}}});
    page.gap().heading("Longest stalls").table(std::move(table));
  }

  Page page;

private:
  std::string timeOf(uint64_t time) const {
    return time ? duration(perRun(time, answer_)) : "none";
  }

  Words at(const WaitPlace &place) const {
    return nameOf(place, *answer_.index, folder_) + quiet(place.line ? "  " + sourceOf(place) : "");
  }

  std::vector<Words> detailsOf(const LineWait &wait) const {
    constexpr size_t mostOfEach = 2;
    constexpr double leastShare = 0.1;
    const auto shareOf = [&](uint64_t time) { return double(time) / double(wait.time); };
    std::vector<Words> details;
    for (const TimeAtPlace &caller : llvm::ArrayRef(wait.callers).take_front(mostOfEach))
      if (shareOf(caller.time) >= leastShare && !wait.isIdle)
        details.push_back(
            words("{0:F0}% called from {1}", 100 * shareOf(caller.time), at(caller.place)));
    for (const TimeAtPlace &holder : llvm::ArrayRef(wait.holders).take_front(mostOfEach))
      if (shareOf(holder.time) >= leastShare / 2 && holder.place.function != none)
        details.push_back(words("{0:F0}% {1} {2} {3}", 100 * shareOf(holder.time),
                                wait.kind == WaitKind::Join ? "that thread" : "its holder",
                                holder.isWaiting ? "waits at" : "runs", at(holder.place)));
    if (const uint64_t unknown = timeOfUnknownHolder(wait))
      details.emplace_back(text("{0:F0}% for whom is unknown", 100 * shareOf(unknown)));
    return details;
  }

  const WaitsAnswer &answer_;
  const Waiting &waiting_;
  const std::string &folder_;
};

Json placeJson(const WaitPlace &place, const ProfileIndex &index) {
  return {{"file", place.now ? Json(place.now->path) : Json()},
          {"line", place.now ? Json(place.now->current) : Json()},
          {"stale", place.now && place.now->isStale},
          {"function", place.function == none ? Json() : Json(displayName(index, place.function))}};
}

Json waitJson(const LineWait &wait, const WaitsAnswer &answer) {
  Json json = placeJson(wait.place, *answer.index);
  json.update({{"kind", nameOf(wait.kind)},
               {"time", perRun(wait.time, answer)},
               {"idle", wait.isIdle},
               {"locks", Json::array()},
               {"holders", Json::array()},
               {"callers", Json::array()}});
  for (const std::string &lock : wait.locks)
    json["locks"].push_back(displayNameOf(lock));
  for (const TimeAtPlace &holder : wait.holders)
    json["holders"]
        .emplace_back(placeJson(holder.place, *answer.index))
        .update({{"time", perRun(holder.time, answer)}, {"waiting", holder.isWaiting}});
  for (const TimeAtPlace &caller : wait.callers)
    json["callers"].emplace_back(placeJson(caller.place, *answer.index))["time"] =
        perRun(caller.time, answer);
  return json;
}

} // namespace

Page pageOf(const WaitsAnswer &answer, size_t limit, const std::string &folder) {
  WaitsPage writer(answer, folder);
  writer.addTotals();
  const auto isJoin = [](const LineWait &wait) { return wait.kind == WaitKind::Join; };
  if (!writer.addWaits("Waits", limit,
                       [&](const LineWait &wait) { return !wait.isIdle && !isJoin(wait); }))
    writer.page.paragraph("No thread was held up for long.");
  writer.addWaits("Waits for threads and processes to end", limit, isJoin);
  writer.addWaits("Idle", limit, std::mem_fn(&LineWait::isIdle));
  writer.addThreads(limit);
  writer.addStalls(limit);
  return std::move(writer.page);
}

Json jsonOf(const WaitsAnswer &answer) {
  const Waiting &waiting = answer.waiting();
  Json json = {{"wall", perRun(waiting.to - waiting.from, answer)},
               {"threads", Json::array()},
               {"waits", Json::array()},
               {"stalls", Json::array()},
               {"profile", summaryJson(*answer.index)}};
  for (const ThreadLife *thread : threadsOf(waiting))
    json["threads"].push_back(
        {{"id", thread->id},
         {"name", thread->name},
         {"entry", thread->entry.empty() ? Json() : Json(displayNameOf(thread->entry))},
         {"running", thread->running},
         {"kernel", thread->kernel},
         {"queued", thread->queued},
         {"waiting", thread->waiting},
         {"idle", thread->idle}});
  for (const LineWait &wait : answer.waits)
    json["waits"].push_back(waitJson(wait, answer));
  for (const WaitsAnswer::PlacedStall &stall : answer.stalls)
    json["stalls"]
        .emplace_back(placeJson(stall.place, *answer.index))
        .update({{"thread", waiting.threads[stall.thread].id},
                 {"kind", nameOf(stall.kind)},
                 {"start", stall.start},
                 {"time", stall.length}});
  return json;
}

Json timelineJson(const WaitsAnswer &answer, const std::string &folder) {
  const Waiting &waiting = answer.waiting();
  const auto seconds = [](uint64_t time) { return double(time) / 1e9; };
  Json json = {{"seconds", seconds(waiting.length)},
               {"from", seconds(waiting.from)},
               {"to", seconds(waiting.to)},
               {"steps", Waiting::timelineSteps},
               {"ticks", ticksOf(waiting)},
               {"threads", Json::array()},
               {"stalls", Json::array()}};
  for (const ThreadLife &thread : waiting.threads)
    json["threads"].push_back(
        {{"id", thread.id},
         {"label", printable(labelOf(thread))},
         {"details", printable(text("{0} {1}{2}", thread.name, thread.id,
                                    thread.isChosen ? ", " + busynessOf(thread) : ""))},
         {"chosen", thread.isChosen},
         {"firstStep", thread.firstStep},
         {"states", llvm::encodeBase64(thread.steps)}});
  for (const WaitsAnswer::PlacedStall &stall : answer.stalls) {
    Json &entry = json["stalls"].emplace_back(
        Json{{"thread", waiting.threads[stall.thread].id},
             {"from", seconds(stall.start)},
             {"to", seconds(stall.start + stall.length)},
             {"label", text("{0} {1}, {2}", duration(stall.length), describe(stall.kind),
                            nameOf(stall.place, *answer.index, folder))}});
    if (stall.place.line)
      entry["frame"] = {{"name", answer.index->name(stall.place.function)},
                        {"offset", stall.place.offset}};
  }
  return json;
}

} // namespace heatlens
