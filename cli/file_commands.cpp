// The subcommands that write profiles, or delete what is stored.
#include "cli/commands.h"

#include "cli/outputs.h"
#include "present/reaggregation_words.h"
#include "present/saving_words.h"

namespace heatlens {
namespace {

void checkProfileOutput(Session &session, const OutputOptions &output) {
  checkOutput(session,
              {output.path, OutputKind::Profile, {session.profile().path}, output.overwrite});
}

void show(Session &session, const Receipt &receipt, const std::string &output) {
  for (const std::string &loss : receipt.losses)
    session.out.note("warning", text("{0}: {1}", output, loss));
  if (OutputFile::isStandardOutput(output))
    return;
  if (session.wantsJson)
    session.out.json(receipt.json);
  else if (!receipt.sentence.empty())
    session.out.show(Page().paragraph(receipt.sentence));
}

} // namespace

void buildIndex(Session &session, const OutputOptions &output) {
  checkProfileOutput(session, output);
  const uint64_t bytes = saveIndex(session, output.path);
  show(session, receiptOfIndex(session.index(), output.path, bytes), output.path);
}

void convert(Session &session, const OutputOptions &output) {
  checkProfileOutput(session, output);
  const ProfileIndex &index = session.index();
  const SavedProfile saved =
      saveDerived(index, index, output.path,
                  output.isForGcc ? chooseGccFormat(session) : output.format, session.progress);
  show(session, receiptOf(saved, output.path), output.path);
}

void merge(Session &session, const MergeOptions &options, const OutputOptions &output) {
  checkOutput(session, {output.path, OutputKind::Profile, options.profiles, output.overwrite});
  std::vector<WeightedProfile> profiles;
  for (const auto &[position, path] : llvm::enumerate(options.profiles))
    profiles.push_back({path, options.weights.empty() ? 1 : options.weights[position]});
  const MergeAnswer merged = saveMerged(profiles, output.path, output.format, session.progress);
  show(session, receiptOf(merged, profiles.size(), output.path), output.path);
}

void reaggregateProfile(Session &session, const ReaggregateOptions &options,
                        const OutputOptions &output) {
  if (!options.dryRun)
    checkProfileOutput(session, output);
  const ProfileIndex &index = session.index();
  ReaggregationRequest request = options.request;
  request.format = output.format.value_or(usualFormat(index.info(), output.path));
  if (options.dryRun) {
    const PreviewAnswer preview = askPreview(index, request, /*withAsked=*/true, session.progress);
    return session.wantsJson ? session.out.json(jsonOf(preview))
                             : session.out.show(pageOf(preview));
  }
  const Reaggregated merged = askReaggregated(index, request, session.progress);
  const SavedProfile saved =
      saveDerived(index, *merged.index, output.path, output.format, session.progress);
  Receipt receipt = receiptOf(index, merged, saved, output.path);
  receipt.json["after"]["bytes"] = FileStamp::of(output.path).size;
  show(session, receipt, output.path);
}

void clean(Session &session, const CleanOptions &options) {
  show(session, receiptOf(cleanStore(options.all)), "");
}

} // namespace heatlens
