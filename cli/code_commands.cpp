// The subcommands about machine code.
#include "cli/commands.h"

#include "cli/outputs.h"
#include "indexer/codegen/policy_file.h"
#include "present/evictions_json.h"
#include "present/evictions_page.h"
#include "present/html.h"
#include "present/measurement_pages.h"
#include "present/table_json.h"
#include "present/table_text.h"
#include "present/tuning_words.h"
#include "queries/compile.h"

namespace heatlens {
namespace {

EvictionsAnswer evictionsOf(Session &session, const std::string &file) {
  return askEvictions({.heat = session.heatOf(file)}, /*triesEdits=*/false, session.progress);
}

} // namespace

void showPorts(Session &session, const PortsOptions &options) {
  using enum TableQuestion::Compiling;
  const std::vector<TableAnswer> answers =
      askTables(session, options,
                {.otherCpu = options.compareWith,
                 .compiling = options.labelsSpills ? Always : IfQuickAndTelling});
  if (session.wantsJson)
    session.out.jsonText(flatJsonOf(answers));
  else
    for (const TableAnswer &answer : answers)
      session.out.show(pageOf(answer, {.isBrief = !options.showsAll && options.assembly.empty(),
                                       .isNarrow = !options.showsAll})
                           .page);
  if (const IndexPointer &index = answers.front().ports->code->snapshot.index)
    session.notifyOf(index->recording().counted.problems);
}

void measure(Session &session, const PortsOptions &options, const OutputOptions &output) {
  checkOutput(session, {output.path, OutputKind::Measurements, {options.fileAndLine().first}});
  const MeasureAnswer answer = askMeasurements(session, options);
  saveFile(output.path, answer.yaml);
  if (OutputFile::isStandardOutput(output.path))
    return;
  if (session.wantsJson)
    session.out.json(jsonOf(answer, output.path));
  else
    session.out.show(pageOf(answer, output.path));
}

void showAudit(Session &session, const AuditCommand &command) {
  checkOutput(session, {command.html, OutputKind::Page, {command.path}});
  const Audit audit = askAudit(command.path, command.options, session.progress);
  session.notifyOf(audit.problems);
  if (!command.html.empty())
    saveFile(command.html, htmlOf(fullPageOf(audit, command.path)));
  if (OutputFile::isStandardOutput(command.html))
    return;
  if (session.wantsJson)
    session.out.json(jsonOf(audit));
  else
    session.out.show(pageOf(audit, command.options));
}

void showEvictions(Session &session, const EvictionsOptions &options) {
  checkOutput(session, {options.object, OutputKind::Object, {options.file}});
  session.snapshotForCode();
  const EvictionsAnswer answer = evictionsOf(session, options.file);
  const FileEvictions &file = *answer.file;
  const FunctionChoice functions = functionsCalled(file, options.function);
  const std::vector<Remark> remarks = remarksOn(file, functions);
  if (!options.object.empty())
    saveFile(options.object, file.code->units.front()->compiled->object);
  std::vector<Advice> advice;
  if (options.replays && !functions.empty())
    advice = adviceOf(askReplay(file, *functions.front(), session.progress));
  if (session.wantsJson)
    session.out.jsonText(evictionsJson(file, functions, remarks, advice));
  else if (!OutputFile::isStandardOutput(options.object))
    session.out.show(
        summaryPageOf(file, functions, !options.function.empty(), remarks).append(pageOf(advice)));
  session.notifyOf(file.problems);
}

void tune(Session &session, const TuneOptions &options) {
  checkOutput(session,
              {options.output, OutputKind::Policy, {options.file, session.profile().path}});
  checkOutput(session, {options.object, OutputKind::Object, {options.file}});
  if (!options.commands.link.empty())
    options.commands.check();
  OutputFile output(options.output);
  const std::shared_ptr<const FileEvictions> file = evictionsOf(session, options.file).file;
  session.notifyOf(file->problems);
  const TuningAnswer answer = askTuning(*file,
                                        {functionsToTune(*file, options.function), options.search,
                                         options.commands, !options.object.empty()},
                                        session.notify, session.progress);
  output.append(policyFileText(answer.policies));
  output.commit();
  if (!options.object.empty())
    saveFile(options.object, answer.object);
  if (OutputFile::isStandardOutput(options.output))
    return;
  if (!session.wantsJson)
    return session.out.show(pageOf(answer, options.output));
  Json json = jsonOf(answer);
  json.update({{"output", options.output}, {"problems", file->problems}});
  session.out.json(json);
}

void compile(Session &session, const CcOptions &options) {
  compileWithPolicy(options.policy, options.command, session.progress);
}

} // namespace heatlens
