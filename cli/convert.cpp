#include "cli/commands.h"
#include "cli/outputs.h"
#include "indexer/open/compiler_profile.h"
#include "providers/present/wording.h"
#include "providers/project/derived.h"

namespace heatlens {

void buildIndex(Session &session, const OutputOptions &output) {
  checkOutput(session,
              {output.path, OutputKind::Profile, {session.profile().path}, output.overwrite});
  const ProfileIndex &index = session.index();
  if (output.path.empty())
    index.checkAllPages();
  else
    exportIndex(index, output.path, session.progress);
  noteDerived(index, index, output.path);
  if (OutputFile::isStandardOutput(output.path))
    return;
  if (session.wantsJson)
    session.out.json({{"output", output.path.empty() ? Json() : Json(output.path)},
                      {"bytes", index.file().size()},
                      {"profile", summaryJson(index)}});
  else
    session.out.line(text("Indexed {0} ({1}) into {2}: {3}", plural(index.info().records, "record"),
                          index.info().description(),
                          output.path.empty() ? "the cache" : output.path,
                          byteSize(index.file().size())));
}

void convert(Session &session, const OutputOptions &output) {
  checkOutput(session,
              {output.path, OutputKind::Profile, {session.profile().path}, output.overwrite});
  const std::vector<std::string> losses = save(session, session.index(), output);
  if (session.wantsJson && !OutputFile::isStandardOutput(output.path))
    session.out.json({{"output", output.path}, {"losses", losses}});
}

std::vector<std::string> save(Session &session, const ProfileIndex &index,
                              const OutputOptions &output) {
  std::vector<std::string> losses =
      saveForCompiler(index, output.format.value_or(usualFormat(index.info(), output.path)),
                      output.path, session.progress);
  noteDerived(session.index(), index, output.path);
  for (const std::string &loss : losses)
    session.out.note("warning", text("{0}: {1}", output.path, loss));
  return losses;
}

} // namespace heatlens
