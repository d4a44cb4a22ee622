#include "present/findings_page.h"

#include "indexer/names/names.h"
#include "present/allocations_page.h"
#include "present/cause_words.h"
#include "present/fields_page.h"
#include "present/json.h"
#include "present/loop_verdicts.h"
#include "present/metric_words.h"
#include "present/wait_words.h"

namespace heatlens {
namespace {

using Kind = Finding::Kind;

const char *nameOf(Kind kind) {
  return std::array{"loop",   "function",  "line",          "call",
                    "wait",   "allocator", "page-faults",   "system-calls",
                    "kernel", "spills",    "false-sharing", "true-sharing"}[size_t(kind)];
}

std::string nameOf(const FollowedLine &place, const std::string &folder) {
  return text("{0}:{1}{2}", printable(shortPath(place.path, folder)), uint32_t(place.current),
              place.isStale ? " (since edited)" : "");
}

std::string functionOf(const PlacedLoop &loop) {
  return shortName(printable(displayNameOf(loop.table->name)), 40);
}

llvm::SmallVector<llvm::StringRef> wordsOf(llvm::StringRef source) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(source, words);
  return words;
}

bool isStale(const Finding &finding) {
  return finding.loop ? finding.loop->isStale : finding.place && finding.place->isStale;
}

struct Wording {
  Words summary;
  std::vector<Words> evidence;
  Words next;
};

class FindingWriter {
public:
  FindingWriter(const FindingsAnswer &answer, const std::string &folder)
      : index_(*answer.index), allocations_(answer.allocations), folder_(folder) {}

  Wording of(const Finding &finding) const {
    Wording wording = current(finding);
    if (isStale(finding))
      return {"Stale: " + wording.summary, {}, "It has been edited since. Build and record again."};
    return wording;
  }

  std::string placeOf(const Finding &finding) const {
    return finding.place  ? nameOf(*finding.place, folder_)
           : finding.loop ? functionOf(*finding.loop)
                          : "no line";
  }

private:
  Wording current(const Finding &finding) const {
    const std::string amount = shortLabel(finding.time, index_.metric());
    switch (finding.kind) {
    case Kind::Loop:
    case Kind::Function:
      return ofCode(*finding.loop);
    case Kind::Wait:
      return ofWait(finding, amount);
    case Kind::Line:
      return {words("{0} in {1}", amount,
                    Words::code(shortName(llvm::join(wordsOf(finding.source), " "), 50))),
              {},
              nextForLine()};
    case Kind::Call:
      return {words("{0} in calls of {1}{2}", amount, calleeOf(finding),
                    finding.breakdown ? ": " + partsOf(*finding.breakdown, 0) : ""),
              {Words::code(finding.source)},
              "Call it less often or on less data, or use something cheaper."};
    case Kind::Allocator:
      return ofAllocator(finding, amount);
    case Kind::PageFaults:
      return {text("{0} in the kernel, which supplies new pages", amount), linesOf(finding),
              "Reuse memory, use less of it, or use huge pages."};
    case Kind::SystemCalls:
      return {words("{0} in the kernel, under {1}", amount, calleeOf(finding)),
              {Words::code(finding.source)},
              "Make fewer and larger system calls, as with a buffer."};
    case Kind::Spills:
      return {text("{0} in spills and reloads, for lack of registers", amount), linesOf(finding),
              "Keep fewer values alive there: split the loop, or move its rare calls out of it."};
    case Kind::FalseSharing:
    case Kind::TrueSharing:
      return ofSharing(finding, amount);
    case Kind::Kernel:
      return {text("{0} in the kernel, which this user may not sample", amount),
              {},
              words("To see its lines, record as root or after {0}.",
                    Words::code("sudo sysctl kernel.perf_event_paranoid=1"))};
    }
    return {};
  }

  Words calleeOf(const Finding &finding) const {
    return Words::code(finding.callee == none ? "?"
                                              : shortName(displayName(index_, finding.callee), 50));
  }

  Words nextForLine() const {
    if (index_.metric().isOfHeap() && allocations_)
      return words("{0} says more about them.", Words::code("heatlens allocations"));
    if (index_.recording().counted.measuresCycles())
      return words("{0} shows its instructions.", Words::code("heatlens ports"));
    return words("{0} tells why it is slow.", Words::code("heatlens record --counts"));
  }

  std::vector<Words> linesOf(const Finding &finding) const {
    constexpr size_t mostShown = 3;
    std::vector<Words> parts;
    for (const Finding::Line &line : llvm::ArrayRef(finding.lines).take_front(mostShown))
      parts.emplace_back(text("{0} from {1}{2}", percent(line.share), nameOf(line.place, folder_),
                              line.name.empty() ? "" : " for " + printable(line.name)));
    if (finding.lines.size() > mostShown)
      parts.emplace_back("and " + plural(finding.lines.size() - mostShown, "more line"));
    return {Words::join(parts, ", ") + "."};
  }

  Wording ofAllocator(const Finding &finding, const std::string &amount) const {
    constexpr size_t mostShown = 2;
    Wording wording = {text("{0} in the allocator", amount), linesOf(finding),
                       "Reserve or reuse memory there, avoid copies, or try another allocator."};
    if (!allocations_) {
      wording.next += words(" {0} counts them.", Words::code("heatlens record --allocations"));
      return wording;
    }
    for (const auto &line : llvm::ArrayRef(allocations_->lines).take_front(mostShown))
      wording.evidence.emplace_back(
          text("{0} has {1}.", nameOf(line.now, folder_), summaryOf(line.counts, *allocations_)));
    return wording;
  }

  static Wording ofCode(const PlacedLoop &loop) {
    const LoopModel &model = loop.model();
    const Causes &causes = *model.measured->selfCauses;
    Wording wording = {text("{0}{1}: {2}", model.isOutsideLoops ? "" : "a loop in ",
                            functionOf(loop), partsOf(causes.breakdown, 0))};
    std::vector<Cause> notable = notableCauses(causes.breakdown);
    for (const Cause cause : notable)
      wording.evidence.push_back(evidenceOf(cause, causes, model, *loop.table));
    std::erase(notable, Cause::Unknown);
    wording.next = notable.empty()
                       ? words("{0} shows its instructions.", Words::code("heatlens ports"))
                       : text("Try to {0}.", adviceFor(notable.front(), causes, model));
    return wording;
  }

  Wording ofSharing(const Finding &finding, const std::string &amount) const {
    constexpr size_t mostShown = 4;
    const bool isFalse = finding.kind == Kind::FalseSharing;
    Wording wording = {
        text("{0} in {1}", amount, summaryOfSharing(isFalse)), {}, adviceOnSharing(isFalse)};
    for (const Finding::Line &line : llvm::ArrayRef(finding.lines).take_front(mostShown))
      wording.evidence.push_back(
          describeUse(line.name, line.stores, line.threads, nameOf(line.place, folder_)));
    return wording;
  }

  Wording ofWait(const Finding &finding, const std::string &amount) const {
    const LineWait &wait = *finding.wait;
    Wording wording = {words("waits {0} {1}", amount, describe(wait))};
    wording.evidence = {finding.place
                            ? Words::code(finding.source)
                            : words("To see its line, build with {0}.", Words::code("-g"))};
    for (const TimeAtPlace &holder : llvm::ArrayRef(wait.holders).take_front(1))
      if (holder.place.now)
        wording.evidence.emplace_back(text("For {0} of that, its holder was {1} at {2}.",
                                           percent(double(holder.time) / double(wait.time)),
                                           holder.isWaiting ? "waiting" : "running",
                                           nameOf(*holder.place.now, folder_)));
    // A worker's connection to its broker looks like any client's.
    if (wait.kind == WaitKind::Poll || wait.kind == WaitKind::Listening)
      wording.evidence.emplace_back("It is unknown whether it waits for an answer, or for its next "
                                    "job. Only an answer holds the program up.");
    wording.next = wait.kind == WaitKind::Lock    ? "Hold the lock for less time, or split it."
                   : wait.kind == WaitKind::Sleep ? "Wait for the event itself, or sleep less."
                   : wait.kind == WaitKind::Io
                       ? "Batch the input or output, or overlap it with other work."
                       : words("Speed up what it waits for; {0} shows the threads.",
                               Words::code("heatlens waits"));
    return wording;
  }

  const ProfileIndex &index_;
  const std::optional<AllocationsAnswer> &allocations_;
  const std::string &folder_;
};

} // namespace

Page pageOf(const FindingsAnswer &answer, const std::string &folder, bool isBrief) {
  const FindingWriter writer(answer, folder);
  Page page;
  page.heading(isBrief ? "What to do first; 'heatlens findings' has more" : "What to do first");
  if (answer.findings.empty())
    page.paragraph(
        words("No line of yours has samples. {0} says why.", Words::code("heatlens doctor")));
  for (const Finding &finding : answer.findings) {
    const Wording wording = writer.of(finding);
    const std::string share = text("{0,7}  ", percent(finding.share));
    page.item(strong(writer.placeOf(finding)) + "  " + wording.summary, share);
    if (isBrief && &finding != &answer.findings.front())
      continue;
    for (const Words &sentence : wording.evidence)
      page.detail(sentence, share.size());
    page.item(wording.next, std::string(share.size(), ' '));
  }
  return page.fitTerminal();
}

Table tableOf(const FindingsAnswer &answer, const std::string &folder) {
  using Role = Table::Cell::Role;
  const FindingWriter writer(answer, folder);
  Table table = {.isWide = true};
  for (const Finding &finding : answer.findings) {
    const Wording wording = writer.of(finding);
    Words content = strong(writer.placeOf(finding)) + " " + wording.summary;
    for (const Words &sentence : wording.evidence)
      content += Words::lineBreak() + sentence.in(Tone::Quiet);
    table.rows.push_back({{{percent(finding.share), Role::Figure},
                           {content + Words::lineBreak() + wording.next, Role::Text}}});
  }
  return table;
}

Json jsonOf(const FindingsAnswer &answer, const std::string &folder) {
  const FindingWriter writer(answer, folder);
  Json list = Json::array();
  for (const Finding &finding : answer.findings) {
    const Wording wording = writer.of(finding);
    Json evidence = Json::array();
    for (const Words &sentence : wording.evidence)
      evidence.push_back(sentence.str());
    const bool hasCause = finding.breakdown && !isStale(finding);
    list.push_back({{"kind", nameOf(finding.kind)},
                    {"file", finding.place ? Json(finding.place->path) : Json()},
                    {"line", finding.place ? Json(finding.place->current) : Json()},
                    {"share", finding.share},
                    {"shareLabel", percent(finding.share)},
                    {"cost", finding.time},
                    {"cause", hasCause ? Json(nameOf(finding.breakdown->largest())) : Json()},
                    {"stale", isStale(finding)},
                    {"text", finding.source},
                    {"summary", wording.summary.str()},
                    {"evidence", std::move(evidence)},
                    {"next", wording.next.str()}});
  }
  return {{"findings", std::move(list)}, {"profile", summaryJson(*answer.index)}};
}

Page pageOf(const LoopsAnswer &answer, size_t limit, const std::string &folder) {
  const ProfileInfo &info = answer.index->info();
  constexpr const char *shares = "{0,7} {1,7}  ";
  Page page;
  if (answer.loops.empty())
    return page.paragraph("No loop of yours has samples.");
  page.row(strong(text(shares, "self", "total") + "loop"));
  for (const PlacedLoop &loop : llvm::ArrayRef(answer.loops).take_front(limit)) {
    const LoopModel &model = loop.model();
    const std::string label =
        text(shares, percent(info.shareOf(model.selfCount)), percent(info.shareOf(model.count)));
    page.item(
        strong(loop.place ? nameOf(*loop.place, folder) + " " : "") +
            text("in {0}{1}", functionOf(loop), model.isOutsideLoops ? ", outside loops" : ""),
        label);
    page.item(loop.isStale ? staleVerdict : verdictOf(model, *loop.table),
              std::string(label.size(), ' '));
  }
  page.gap().paragraph(quiet("Self is without inner loops and calls. "));
  page += answer.index->recording().counted.measuresCycles()
              ? words("{0} gives the evidence.", Words::code("heatlens ports FILE:LINE"))
              : words("{0} tells why they are slow.", Words::code("heatlens record --counts"));
  return page.fitTerminal();
}

} // namespace heatlens
