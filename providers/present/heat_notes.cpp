#include "providers/present/heat_notes.h"

#include "providers/hotness/temperature.h"
#include "providers/present/captions.h"
#include "providers/present/change_wording.h"
#include "providers/present/wording.h"

namespace heatlens {
namespace {

constexpr const char *showContexts = "heatlens.showContexts";

Command openFrame(const ProfileIndex &index, llvm::ArrayRef<Frame> frames, size_t position) {
  Json argument = {{"name", index.name(frames[position].function)}};
  if (position + 1 < frames.size())
    argument["offset"] = frames[position].callSite.offset;
  return {"heatlens.openFrame", Command::Subject::Folder, std::move(argument)};
}

void writeCost(const FileHeat &heat, const LineHeat &line, Prose &out) {
  const ProfileIndex &index = *heat.snapshot.index;
  const ProfileInfo &info = index.info();
  const uint64_t cost = line.cost.total;
  const uint64_t count = line.count.value_or(0);
  std::string temperature = temperatureOf(cost, info);
  temperature[0] = llvm::toUpper(temperature[0]);
  out.paragraph().bold(temperature);
  if (info.isRecording()) {
    const uint32_t runs = index.recording().runs;
    out.plain(" · ").bold(fullLabel(cost, info));
    out.plain(text("{0}, {1} of all", runs > 1 ? text(" in {0} runs", runs) : "",
                   percent(info.shareOf(cost))));
  } else {
    out.plain(" · count ").bold(exactCount(count));
    if (line.absorbed > 0)
      out.plain(text(", and {0} in library code", shortCount(line.absorbed)));
  }
  out.plain(line.rank ? text(" · #{0:N} of {1} in this file", line.rank,
                             plural(heat.sampledLines, "line"))
                      : " · compiled, but never sampled");
  if (!info.isRecording())
    return;
  std::vector<std::string> sentences;
  if (line.absorbed > 0)
    sentences.push_back(text("{0} of that is in library code that it calls.",
                             line.absorbed == cost ? "All" : fullLabel(line.absorbed, info)));
  const uint64_t own = cost - line.absorbed;
  const bool wasMoved = count / 2 > own || own / 2 > count;
  if (wasMoved)
    sentences.emplace_back(
        "A timer's sample lands after the instruction that took the time, and is moved back.");
  if (!info.has(ProfileInfo::Time))
    sentences.push_back(text("Its own count, as sampled, is {0}.", exactCount(count)));
  else if (wasMoved)
    sentences.push_back(text("As sampled, this line has {0}.", duration(count)));
  if (!sentences.empty())
    out.paragraph().plain(llvm::join(sentences, " "));
}

void writeChange(llvm::StringRef subject, const Change &change, const ProfileInfo &info,
                 Prose &out) {
  out.paragraph()
      .plain(subject)
      .bold(beforeAndAfter(change, info))
      .plain(" · " + verdictOf(change));
}

void writeFunction(const ProfileIndex &index, const FunctionHeat &function, Prose &out) {
  out.paragraph()
      .code(displayName(index, function.names.front()))
      .plain(": " + sharesOf(function.totals, index.info()) + doubtsOf(function));
}

void writeContexts(const ProfileIndex &index, const ContextTally &tally, Prose &out) {
  if (tally.maxDepth() < 2)
    return;
  const std::vector<Context> contexts = tally.hottest();
  out.paragraph().plain(describe(tally));
  if (tally.size() > contexts.size())
    out.button("more", {showContexts});

  for (const auto &[which, context] : llvm::enumerate(contexts)) {
    out.item().bold(percent(tally.shareOf(context)));
    for (const auto &[at, step] : llvm::enumerate(abbreviate(index, contexts, which))) {
      out.plain(at == 0 ? " " : " › ");
      if (step.position)
        out.link(step.label, openFrame(index, context.frames, *step.position));
      else
        out.plain("…");
    }
    out.plain(text(" · depth {0}", context.frames.size()))
        .button("pin", pinCommand(index, context));
  }
}

void writeCalls(const ProfileIndex &index, const LineHeat &line, Prose &out) {
  constexpr size_t mostShown = 4;
  if (line.callees.empty())
    return;
  out.paragraph().plain("Calls");
  if (line.callSamples)
    out.plain(text(", with {0} of the profile under them",
                   percent(index.info().shareOf(line.callSamples))));
  for (const Neighbour &callee : llvm::ArrayRef(line.callees).take_front(mostShown)) {
    out.item().link(shortName(displayName(index, callee.function), 60),
                    openFrame(index, Frame{callee.function}, 0));
    if (callee.samples)
      out.plain(" · " + percent(index.info().shareOf(callee.samples)));
    if (callee.calls)
      out.plain(" · " + plural(callee.calls, "call"));
    if (callee.isInlined)
      out.plain(" · inlined");
  }
  if (line.callees.size() > mostShown)
    out.item().plain(text("and {0:N} more", line.callees.size() - mostShown));
}

void writeProgram(const Comparison &comparison, const ProfileInfo &info, Prose &out) {
  if (comparison.judge.unlikeness())
    out.paragraph().plain("The program: " + describeProgram(comparison));
  else
    writeChange("The program: ", comparison.program, info, out);
}

} // namespace

Command pinCommand(const ProfileIndex &index, const Context &context) {
  return {"heatlens.pinContext",
          Command::Subject::Folder,
          {{"frames", framesJson(index, context.frames)}, {"whole", true}}};
}

HeatNotes::HeatNotes(std::shared_ptr<const FileHeat> fileHeat,
                     std::shared_ptr<const Comparison> comparison, const Progress &progress)
    : heat(std::move(fileHeat)),
      changes(comparison ? comparison->ofLines(*heat, progress) : std::map<uint32_t, Change>()),
      comparison_(std::move(comparison)), index_(*heat->snapshot.index), info_(index_.info()) {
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
    uint64_t shown = info_.isRecording() || !(line.count > 0) ? line.cost.total : *line.count;
    // Changes are for one run, and all that stands beside them must be.
    shown /= comparison_ ? std::max(1U, index_.recording().runs) : 1;
    if (shown > 0)
      mark.count = countLabel(shown, info_.has(ProfileInfo::Time));
    const uint64_t inCost = info_.isRecording() ? std::min(line.absorbed, line.callSamples) : 0;
    if (const double share = info_.shareOf(line.callSamples - inCost); share >= smallestCallShare) {
      mark.calls = percent(share) + " in calls";
      mark.level = std::max(mark.level, 1);
    }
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

void HeatNotes::explain(ProfiledLine number, llvm::StringRef, Prose &out) const {
  const LineHeat *line = lineAt(number);
  const FunctionHeat *function = functionAt(number);
  const bool startsFunction = function && ProfiledLine(function->line) == number;

  const bool hasCost = line && (line->count || line->isSampled());
  if (hasCost)
    writeCost(*heat, *line, out);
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
  if (startsFunction && (!hasCost || info_.isRecording()))
    writeContexts(index_, function->contexts, out);
  else if (hasCost || (line && info_.isRecording()))
    writeContexts(index_, line->contexts, out);
  if (line)
    writeCalls(index_, *line, out);
}

void HeatNotes::explainNewLine(ProfiledLine near, bool isStale, Prose &out) const {
  if (isStale)
    out.paragraph().bold("Stale").plain(" · this line has changed since it was profiled");
  if (const FunctionHeat *function = functionAt(near);
      function && function->state != FunctionHeat::State::Ok)
    writeFunction(index_, *function, out);
}

void HeatNotes::addFootnote(Prose &out) const {
  if (!heat->snapshot.pin.steps.empty())
    out.paragraph()
        .plain("Only under the pinned ")
        .code(pinJson(index_, heat->snapshot.pin)["label"].get<std::string>());
  for (const Problem &problem : heat->file->problems)
    if (const std::string warning = printable("⚠ " + problem.message);
        problem.severity != Problem::Severity::Info &&
        std::ranges::count(out.spans, warning, &Prose::Span::text) == 0)
      out.paragraph().plain(warning);
  out.paragraph().plain("heatlens: " + meaningOfLabels(info_));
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
