#include "present/allocations_page.h"

#include "indexer/names/names.h"

namespace heatlens {
namespace {

using Line = AllocationsAnswer::Line;
using Origin = Allocations::Origin;

const Allocations &recordedIn(const AllocationsAnswer &answer) {
  return answer.index->recording().allocations;
}

uint64_t perRun(uint64_t amount, const AllocationsAnswer &answer) {
  return llvm::divideNearest(amount, std::max(1U, answer.index->recording().runs));
}

std::string shareOf(uint64_t part, uint64_t whole) {
  return percent(std::min(1.0, double(part) / double(std::max<uint64_t>(1, whole))));
}

std::string nameOf(const FollowedLine &place, const std::string &folder) {
  return text("{0}:{1}{2}", printable(shortPath(place.path, folder)), uint32_t(place.current),
              place.isStale ? " (since edited)" : "");
}

std::vector<std::string> marksOf(const AllocationCounts &line, const AllocationCounts &total) {
  const AllocationMarks marks = AllocationMarks::of(line, total);
  std::vector<std::string> names;
  if (marks.isTemporary)
    names.emplace_back("temporary");
  if (marks.regrows)
    names.emplace_back("regrows");
  if (marks.holdsPeak)
    names.push_back(shareOf(line.heldAtPeak, total.heldAtPeak) + " of the peak");
  return names;
}

std::string amountsOf(const AllocationCounts &counts, const AllocationsAnswer &answer) {
  const uint64_t count = perRun(counts.count, answer);
  return text("{0} allocation{1}, {2}", shortCount(count), count == 1 ? "" : "s",
              byteSize(perRun(counts.bytes, answer)));
}

const char *noteOnMethod(const Allocations &allocations) {
  if (allocations.origin == Origin::Pprof)
    return "pprof's figures are estimates from samples. They tell no temporaries and no peak.";
  if (allocations.origin == Origin::Heaptrack)
    return "heaptrack's file does not tell which containers regrow.";
  return allocations.isSampled
             ? "After the first 1.4 million, allocations were sampled: a line with 1% of them is "
               "right to about 1%. The peak is from samples too."
             : "The counts are exact. The peak is estimated from samples.";
}

Json countsJson(const AllocationCounts &counts, const AllocationsAnswer &answer) {
  const Origin origin = recordedIn(answer).origin;
  const auto known = [](bool isKnown, uint64_t value) { return isKnown ? Json(value) : Json(); };
  return {{"count", perRun(counts.count, answer)},
          {"bytes", perRun(counts.bytes, answer)},
          {"temporary", known(origin != Origin::Pprof, perRun(counts.temporary, answer))},
          {"regrown", known(origin == Origin::Recorder, perRun(counts.regrown, answer))},
          {"peak", known(origin != Origin::Pprof, counts.heldAtPeak)}};
}

} // namespace

std::string summaryOf(const AllocationCounts &line, const AllocationsAnswer &answer) {
  std::vector<std::string> parts = marksOf(line, answer.total);
  parts.insert(parts.begin(), amountsOf(line, answer));
  return llvm::join(parts, " · ");
}

std::vector<Words> detailsOf(const Line &line, const AllocationsAnswer &answer,
                             const std::string &folder) {
  const AllocationCounts &counts = line.counts;
  const AllocationMarks marks = AllocationMarks::of(counts, answer.total);
  std::vector<Words> details;
  if (marks.isTemporary)
    details.emplace_back(text("{0} are freed before the next allocation. Reuse one buffer, or "
                              "use the stack.",
                              shareOf(counts.temporary, counts.count)));
  if (marks.regrows)
    details.emplace_back(text("{0} replace a smaller block. Reserve the size first.",
                              shareOf(counts.regrown, counts.count)));
  if (marks.holdsPeak)
    details.emplace_back(text("It holds {0} of the {1} at the heap's peak.",
                              byteSize(counts.heldAtPeak), byteSize(answer.total.heldAtPeak)));
  std::vector<std::string> callers;
  for (const auto &[caller, now] : llvm::zip(line.callers, line.callersNow))
    callers.push_back(text("{0} ({1})", nameOf(now, folder), shareOf(caller.count, counts.count)));
  if (!callers.empty())
    details.emplace_back(text("Called from {0}.", llvm::join(callers, ", ")));
  return details;
}

Page pageOf(const AllocationsAnswer &answer, size_t limit, const std::string &folder) {
  const AllocationCounts &total = answer.total;
  Page page;
  page.heading(amountsOf(total, answer) +
               (total.heldAtPeak ? text("; {0} at the peak", byteSize(total.heldAtPeak)) : ""));
  if (answer.lines.empty())
    page.paragraph("No line of yours allocates.");
  for (const auto &[rank, line] : llvm::enumerate(answer.lines)) {
    // A line may hold the heap with a single allocation.
    if (rank >= limit && !AllocationMarks::of(line.counts, total).holdsPeak)
      continue;
    const std::string share = text("{0,7}  ", shareOf(line.counts.count, total.count));
    page.item(strong(nameOf(line.now, folder)) + "  " + summaryOf(line.counts, answer), share);
    page.detail(Words::code(line.source), share.size());
    for (const Words &sentence : detailsOf(line, answer, folder))
      page.detail(sentence, share.size());
  }
  return page.paragraph(quiet(noteOnMethod(recordedIn(answer)))).fitTerminal();
}

Json jsonOf(const AllocationsAnswer &answer, size_t limit) {
  Json json = countsJson(answer.total, answer);
  json.update({{"sampled", recordedIn(answer).isSampled},
               {"lines", Json::array()},
               {"profile", summaryJson(*answer.index)}});
  for (const Line &line : llvm::ArrayRef(answer.lines).take_front(limit)) {
    const AllocationMarks marks = AllocationMarks::of(line.counts, answer.total);
    Json callers = Json::array();
    for (const auto &[caller, now] : llvm::zip(line.callers, line.callersNow))
      callers.push_back(
          {{"file", now.path}, {"line", now.current}, {"count", perRun(caller.count, answer)}});
    json["lines"]
        .emplace_back(countsJson(line.counts, answer))
        .update({{"file", line.now.path},
                 {"line", line.now.current},
                 {"stale", line.now.isStale},
                 {"text", line.source},
                 {"isTemporary", marks.isTemporary},
                 {"regrows", marks.regrows},
                 {"holdsPeak", marks.holdsPeak},
                 {"callers", std::move(callers)}});
  }
  return json;
}

} // namespace heatlens
