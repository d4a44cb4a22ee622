#include "cli/commands.h"
#include "cli/outputs.h"
#include "providers/ports/hot_loops.h"
#include "providers/present/report_page.h"

namespace heatlens {

void report(Session &session, const ReportOptions &options) {
  checkOutput(session, {options.output, OutputKind::Page, {session.profile().path}});
  const Snapshot &snapshot = session.snapshotWithSources();
  const bool isBaseGiven = !session.inputs().settings().base.empty();
  std::unique_ptr<const Comparison> comparison;
  try {
    comparison = session.compare();
  } catch (const Error &error) {
    if (isBaseGiven)
      throw;
    session.out.note("warning", error.what());
  }
  // The last recording in a folder may well have been of something else.
  if (comparison && comparison->isOtherProgram && !isBaseGiven)
    comparison.reset();
  saveFile(options.output,
           reportPage(overviewOf(snapshot, comparison.get(), options.limit, session.progress),
                      hotLoops(snapshot, options.limit, session.progress)));
  if (session.wantsJson && !OutputFile::isStandardOutput(options.output))
    session.out.json({{"output", options.output}});
}

} // namespace heatlens
