#include "present/heat_notes.h"

#include "present/captions.h"
#include "present/change_wording.h"
#include "present/wait_words.h"
#include "present/wording.h"
#include "providers/hotness/temperature.h"

namespace heatlens {
namespace {

constexpr const char *showContexts = "heatlens.showContexts";

Command openFrame(const ProfileIndex &index, llvm::ArrayRef<Frame> frames, size_t position) {
  Json argument = {{"name", index.name(frames[position].function)}};
  if (position + 1 < frames.size())
    argument["offset"] = frames[position].callSite.offset;
  return {"heatlens.openFrame", Command::Subject::Folder, std::move(argument)};
}

void writeCost(const FileHeat &heat, const LineHeat &line, Page &out) {
  const ProfileIndex &index = *heat.snapshot.index;
  const ProfileInfo &info = index.info();
  const uint64_t cost = line.cost.total;
  const uint64_t count = line.count.value_or(0);
  out.paragraph(strong(nameOf(temperatureOf(cost, info))).capitalized());
  if (info.metric.isAdditive()) {
    const uint32_t runs = index.recording().runs;
    out += words(" · {0}{1}, {2} of all", strong(fullLabel(cost, info.metric)),
                 runs > 1 ? text(" in {0} runs", runs) : "", percent(info.shareOf(cost)));
  } else {
    out += " · count " + strong(exactCount(count));
    if (line.absorbed > 0)
      out += text(", and {0} in library code", shortCount(line.absorbed));
  }
  out += line.rank
             ? text(" · #{0:N} of {1} in this file", line.rank, plural(heat.sampledLines, "line"))
             : " · compiled, but never sampled";
  if (!info.metric.isAdditive())
    return;
  std::vector<std::string> sentences;
  if (line.absorbed > 0)
    sentences.push_back(
        text("{0} of that is in library code that it calls.",
             line.absorbed == cost ? "All" : fullLabel(line.absorbed, info.metric)));
  const uint64_t own = cost - line.absorbed;
  const bool wasMoved = count / 2 > own || own / 2 > count;
  if (wasMoved)
    sentences.emplace_back(
        "A timer's sample lands after the instruction that took the time, and is moved back.");
  if (!info.metric.isTime())
    sentences.push_back(text("Its own count, as sampled, is {0}.", exactCount(count)));
  else if (wasMoved)
    sentences.push_back(text("As sampled, this line has {0}.", duration(count)));
  if (!sentences.empty())
    out.paragraph(llvm::join(sentences, " "));
}

void writeChange(llvm::StringRef subject, const Change &change, const ProfileInfo &info,
                 Page &out) {
  out.paragraph(
      words("{0}{1} · {2}", subject, strong(beforeAndAfter(change, info)), verdictOf(change)));
  if (!change.replacedText.empty())
    out += " · " + replacementOf(change);
}

void writeFunction(const ProfileIndex &index, const FunctionHeat &function, Page &out) {
  out.paragraph(words("{0}: {1}{2}", Words::code(displayName(index, function.names.front())),
                      sharesOf(function.totals, index.info()), doubtsOf(function)));
}

void writeContexts(const ProfileIndex &index, const ContextTally &tally, Page &out) {
  if (tally.maxDepth() < 2)
    return;
  const std::vector<Context> contexts = tally.hottest();
  out.paragraph(describe(tally));
  if (tally.size() > contexts.size())
    out += Words::button("more", {showContexts});

  for (const auto &[which, context] : llvm::enumerate(contexts)) {
    out.item(strong(percent(tally.shareOf(context))));
    for (const auto &[at, step] : llvm::enumerate(abbreviate(index, contexts, which))) {
      out += at == 0 ? " " : " › ";
      out += step.position
                 ? Words::link(step.label, openFrame(index, context.frames, *step.position))
                 : "…";
    }
    out += text(" · depth {0}", context.frames.size());
    out += Words::button("pin", pinCommand(index, context));
  }
}

void writeCalls(const ProfileIndex &index, const LineHeat &line, Page &out) {
  constexpr size_t mostShown = 4;
  if (line.callees.empty())
    return;
  out.paragraph("Calls");
  if (line.callSamples)
    out += text(", with {0} of the profile under them",
                percent(index.info().shareOf(line.callSamples)));
  for (const Neighbour &callee : llvm::ArrayRef(line.callees).take_front(mostShown)) {
    out.item(Words::link(shortName(displayName(index, callee.function), 60),
                         openFrame(index, Frame{callee.function}, 0)));
    if (callee.samples)
      out += " · " + percent(index.info().shareOf(callee.samples));
    if (callee.calls)
      out += " · " + plural(callee.calls, "call");
    if (callee.isInlined)
      out += " · inlined";
  }
  if (line.callees.size() > mostShown)
    out.item(text("and {0:N} more", line.callees.size() - mostShown));
}

void writeProgram(const Comparison &comparison, const ProfileInfo &info, Page &out) {
  if (comparison.judge.unlikeness())
    out.paragraph("The program: " + describeProgram(comparison));
  else
    writeChange("The program: ", comparison.program, info, out);
}

} // namespace

Command pinCommand(const ProfileIndex &index, const Context &context) {
  return {"heatlens.pinContext",
          Command::Subject::Folder,
          {{"frames", framesJson(index, context.frames)}, {"whole", true}}};
}

HeatNotes::HeatNotes(HeatAnswer answer)
    : heat(std::move(answer.heat)), changes(std::move(answer.changes)),
      comparison_(std::move(answer.comparison)), index_(*heat->snapshot.index),
      info_(index_.info()) {
  problems = heat->problems;
  addMarks();
  for (const FunctionHeat &function : heat->functions)
    if (function.totals.inclusive > 0)
      addLens(function);
}

// A function that is too cold for a lens still offers its contexts as an action.
void HeatNotes::addLens(const FunctionHeat &function) {
  const std::optional<Change> change = changeOf(function);
  const bool hasChanged = change && change->trend != Trend::Steady;
  const std::string lens =
      lensOf(function, heat->snapshot, hasChanged ? beforeAndAfter(*change, info_) : "");
  annotations.push_back({hasChanged || deservesLens(function, heat->snapshot)
                             ? AnnotationKind::Lens
                             : AnnotationKind::Action,
                         ProfiledLine(function.line),
                         lens,
                         "Calling contexts: " + lens,
                         {showContexts},
                         ProfiledLine(function.endLine)});
}

void HeatNotes::addMarks() {
  constexpr double smallestCallShare = 0.005;
  for (const auto &[number, line] : heat->lines) {
    Mark mark = {std::max<int>(line.isSampled(), levelOf(line.cost.total, info_))};
    // A sample profile's count is how often the line ran, which its cost would blur.
    uint64_t shown = info_.metric.isAdditive() || !(line.count > 0) ? line.cost.total : *line.count;
    // Changes are for one run, and all that stands beside them must be.
    shown /= comparison_ ? std::max(1U, index_.recording().runs) : 1;
    if (shown > 0)
      mark.count = shortLabel(shown, info_.metric);
    const uint64_t inCost =
        info_.metric.isAdditive() ? std::min(line.absorbed, line.callSamples) : 0;
    if (const double share = info_.shareOf(line.callSamples - inCost); share >= smallestCallShare) {
      mark.calls = percent(share) + " in calls";
      mark.level = std::max(mark.level, 1);
    }
    mark.waits = waitMarkOf(line, *heat->snapshot.sources->index());
    if (!mark.waits.empty())
      mark.level = std::max(mark.level, 1);
    if (mark.level > 0)
      marks.emplace(ProfiledLine(number), std::move(mark));
  }
  for (const auto &[number, change] : changes)
    if (change.trend != Trend::Steady) {
      Mark &mark = marks[ProfiledLine(number)];
      mark.trend = change.trend;
      mark.change = beforeAndAfter(change, info_);
    }
}

std::optional<Change> HeatNotes::changeOf(const FunctionHeat &function) const {
  return comparison_ ? comparison_->ofFunctions(function.names) : std::nullopt;
}

const LineHeat *HeatNotes::lineAt(ProfiledLine line) const {
  const auto found = heat->lines.find(uint32_t(line));
  return found == heat->lines.end() ? nullptr : &found->second;
}

void HeatNotes::explain(ProfiledLine number, llvm::StringRef, Page &out) const {
  const LineHeat *line = lineAt(number);
  const FunctionHeat *function = functionAt(number);
  const bool startsFunction = function && ProfiledLine(function->line) == number;

  const bool hasCost = line && (line->count || line->isSampled());
  if (hasCost)
    writeCost(*heat, *line, out);
  if (line)
    explainWaits(*line, *heat->snapshot.sources->index(), out);
  const auto change = changes.find(uint32_t(number));
  if (change != changes.end())
    writeChange("This line: ", change->second, info_, out);
  if (const auto whole = function ? changeOf(*function) : std::nullopt;
      whole && (startsFunction || change != changes.end())) {
    writeChange("Its function: ", *whole, info_, out);
    if (whole->hasTimes)
      writeProgram(*comparison_, info_, out);
  }
  if (function && (startsFunction || function->state != FunctionHeat::State::Ok))
    writeFunction(index_, *function, out);

  // The few samples of a function's entry say nothing of who spends time in it.
  if (startsFunction && (!hasCost || info_.metric.isAdditive()))
    writeContexts(index_, function->contexts, out);
  else if (hasCost || (line && info_.metric.isAdditive()))
    writeContexts(index_, line->contexts, out);
  if (line)
    writeCalls(index_, *line, out);
}

void HeatNotes::explainNewLine(ProfiledLine near, bool isStale, Page &out) const {
  if (isStale)
    out.paragraph(strong("Stale") + " · this line has changed since it was profiled");
  if (const FunctionHeat *function = functionAt(near);
      function && function->state != FunctionHeat::State::Ok)
    writeFunction(index_, *function, out);
}

void HeatNotes::addFootnote(Page &out) const {
  if (!heat->snapshot.pin.steps.empty())
    out.paragraph("Only under the pinned " + Words::code(labelOf(heat->snapshot.pin, index_)));
  for (const Problem &problem : heat->file->problems)
    if (problem.severity != Problem::Severity::Info)
      out.paragraph("⚠ " + heatlens::explain(problem).message);
  out.paragraph("heatlens: " + meaningOfLabels(info_.metric));
}

std::vector<std::pair<std::string, Command>> HeatNotes::pinActionsAt(ProfiledLine number) const {
  std::vector<std::pair<std::string, Command>> actions;
  if (const LineHeat *line = lineAt(number); line && line->contexts.size() > 1) {
    const std::vector<Context> contexts = line->contexts.hottest();
    for (const auto &[which, context] : llvm::enumerate(contexts))
      actions.emplace_back("Pin " + summarize(index_, line->contexts, contexts, which),
                           pinCommand(index_, context));
  }
  if (!heat->snapshot.pin.steps.empty())
    actions.emplace_back("Unpin the context",
                         Command{"heatlens.unpinContext", Command::Subject::Folder});
  return actions;
}

} // namespace heatlens
