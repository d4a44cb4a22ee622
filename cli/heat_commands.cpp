// The subcommands that say where the time goes.
#include "cli/commands.h"

#include "cli/outputs.h"
#include "present/allocations_page.h"
#include "present/analysis.h"
#include "present/diff_page.h"
#include "present/doctor_page.h"
#include "present/fields_page.h"
#include "present/findings_page.h"
#include "present/function_page.h"
#include "present/hottest_lists.h"
#include "present/html.h"
#include "present/report_page.h"
#include "present/table_json.h"
#include "present/waits_page.h"

namespace heatlens {
namespace {

/// The hints and lenses of the analyses that were asked for, on the lines of `current`.
std::vector<PlacedAnnotation> analyze(Session &session, const std::shared_ptr<const FileHeat> &heat,
                                      llvm::StringRef current, llvm::ArrayRef<std::string> names) {
  std::vector<PlacedAnnotation> placed;
  for (const Analysis &analysis : llvm::reverse(analyses())) {
    if (!llvm::is_contained(names, analysis.name) || !analysis.appliesTo(heat->file->path))
      continue;
    const auto notes =
        analysis.run({heat->file->path, session.project().inputs(), heat}, session.progress);
    placeAnnotations(
        *notes, LineMap<CompiledLine>(notes->source(), current),
        [](AnnotationKind kind, CurrentLine) {
          return kind == AnnotationKind::Hint || kind == AnnotationKind::Lens;
        },
        placed);
    session.notifyOf(notes->problems);
  }
  return placed;
}

size_t limitOf(size_t given) { return given ? given : SIZE_MAX; }

void listLines(Session &session, const TopOptions &options) {
  const std::vector<FollowedHotLine> lines =
      askHottestLines({session.snapshotWithSources(), limitOf(options.limit),
                       options.hasLibraryLines ? Scope::WithLibraries : Scope::Project},
                      session.progress);
  if (session.wantsJson)
    session.out.json(jsonOf(session.index(), lines));
  else
    session.out.show(pageOf(session.index(), lines, session.currentFolder));
  if (lines.empty())
    session.notify(Problem::note(Problem::Code::NoLineHere));
}

void listGroups(Session &session, const TopOptions &options) {
  const Grouping grouping = options.grouping == "thread" ? Grouping::Thread : Grouping::Library;
  const std::vector<Group> groups =
      askHottestGroups(session.index(), grouping, limitOf(options.limit));
  if (session.wantsJson)
    session.out.json(jsonOf(session.index(), groups, grouping));
  else
    session.out.show(pageOf(session.index(), groups, grouping));
}

void listFunctions(Session &session, const TopOptions &options) {
  using enum HottestQuestion::Ranking;
  const ProfileIndex &index = session.index();
  const std::vector<HotFunction> functions =
      askHottestFunctions({.snapshot = session.snapshot(),
                           .limit = limitOf(options.limit),
                           .ranking = options.sort == "self"        ? Self
                                      : options.sort == "inclusive" ? Inclusive
                                                                    : Total,
                           .goesBySymbols = !options.splitsInlined},
                          session.progress);
  // Hashed names are learnt from where the functions are defined.
  if (llvm::any_of(functions,
                   [&](const HotFunction &hot) { return index.storedName(hot.function).empty(); }))
    session.snapshotWithSources();
  if (session.wantsJson)
    session.out.json(jsonOf(index, functions));
  else
    session.out.show(pageOf(index, functions));
}

} // namespace

void annotate(Session &session, const AnnotateOptions &options) {
  const std::shared_ptr<const FileHeat> profiled = session.heatOf(options.file);
  const HeatNotes notes(heatOnDisk(*profiled));
  const std::vector<PlacedAnnotation> annotations =
      analyze(session, profiled, notes.source(), options.analyses);
  if (session.wantsJson)
    session.out.json(jsonOf(*notes.heat, annotations));
  else
    session.out.show(pageOf(notes, annotations, options, session.currentFolder));
  session.notifyOf(profiled->snapshot.sources->problems());
  session.notifyOf(notes.problems);
}

void top(Session &session, const TopOptions &options) {
  if (options.listsLines)
    listLines(session, options);
  else if (!options.grouping.empty())
    listGroups(session, options);
  else
    listFunctions(session, options);
  session.notifyOf(doubtsAboutLists(session.index()));
}

void showFunction(Session &session, const FunctionOptions &options) {
  const size_t limit = limitOf(options.limit.value_or(session.wantsJson ? 0 : 10));
  const FunctionAnswer answer =
      askFunction(session.snapshot(), options.name, limit, session.progress);
  if (session.wantsJson)
    session.out.json(jsonOf(session.index(), answer));
  else
    session.out.show(pageOf(session.index(), answer));
}

void showWaits(Session &session, const ListOptions &options) {
  CurrentLines edits;
  const WaitsAnswer answer = askWaits(session.snapshotWithSources(), edits, session.progress);
  if (session.wantsJson)
    session.out.json(jsonOf(answer));
  else
    session.out.show(pageOf(answer, limitOf(options.limit), session.currentFolder));
  session.notifyOf(doubtsAboutWaits(*answer.index));
}

void showFindings(Session &session, const ListOptions &options) {
  CurrentLines edits;
  const FindingsAnswer answer =
      askFindings(session.snapshotWithSources(), edits, limitOf(options.limit), session.progress);
  if (session.wantsJson)
    session.out.json(jsonOf(answer, session.currentFolder));
  else
    session.out.show(pageOf(answer, session.currentFolder));
  session.notifyOf(doubtsAboutWaits(*answer.index));
}

void showLoops(Session &session, const std::optional<size_t> &limit) {
  CurrentLines edits;
  const LoopsAnswer answer = askLoops(session.snapshotWithSources(), edits, session.progress);
  if (session.wantsJson)
    session.out.jsonText(jsonTextOf(answer, limitOf(limit.value_or(0))));
  else
    session.out.show(pageOf(answer, limitOf(limit.value_or(20)), session.currentFolder));
  session.notifyOf(doubtsAboutWaits(*answer.index));
}

void showAllocations(Session &session, const std::optional<size_t> &limit) {
  CurrentLines edits;
  const AllocationsAnswer answer =
      askAllocations(session.snapshotWithSources(), edits, session.progress);
  if (session.wantsJson)
    session.out.json(jsonOf(answer, limitOf(limit.value_or(0))));
  else
    session.out.show(pageOf(answer, limitOf(limit.value_or(10)), session.currentFolder));
  session.notifyOf(doubtsAboutWaits(*answer.index));
}

void showFields(Session &session, const FieldsOptions &options) {
  CurrentLines edits;
  const FieldsAnswer answer =
      askFields(session.snapshotWithSources(), options.type, edits, session.progress);
  if (session.wantsJson)
    session.out.json(jsonOf(answer));
  else
    session.out.show(pageOf(answer, limitOf(options.limit), session.currentFolder));
  session.notifyOf(doubtsAboutWaits(*answer.index));
}

bool doctor(Session &session) {
  const Diagnosis found = askDoctor(session);
  if (session.wantsJson)
    session.out.json(jsonOf(found));
  else
    session.out.show(pageOf(found, session.currentFolder));
  const auto error =
      std::ranges::find(found.problems, Problem::Severity::Error, &Problem::severity);
  if (error != found.problems.end() && (session.wantsJson || !session.out.isOneScreen()))
    session.out.note("error", explain(*error).message);
  return error == found.problems.end();
}

bool diff(Session &session, const Gate &gate) {
  const std::shared_ptr<const Comparison> comparison = session.compare();
  if (!comparison)
    throw Error("there is nothing to compare with; give --base");
  const DiffAnswer answer = askDiff(comparison, session.progress);
  if (session.wantsJson)
    session.out.json(jsonOf(answer));
  else
    session.out.show(pageOf(answer, session.currentFolder));
  session.notifyOf(answer.problems);

  const GateVerdict verdict = judge(answer, gate);
  for (const std::string &complaint : complaintsOf(verdict, answer, gate))
    session.out.note("error", complaint);
  if (gate.share && comparison->judge.hasTimes() && verdict.obstacle == GateVerdict::Obstacle::None)
    session.out.note("", "--fail-above goes by shares, which also grow when other code gets "
                         "faster; --fail-slower goes by time");
  return verdict.passes();
}

void report(Session &session, const ReportOptions &options) {
  checkOutput(session, {options.output, OutputKind::Page, {session.profile().path}});
  saveFile(options.output, htmlOf(pageOf(askReport(session, options.limit))));
  if (session.wantsJson && !OutputFile::isStandardOutput(options.output))
    session.out.json({{"output", options.output}});
}

} // namespace heatlens
