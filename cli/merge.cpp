#include "cli/commands.h"
#include "cli/outputs.h"
#include "indexer/open/merge_profiles.h"
#include "indexer/profile/names.h"

namespace heatlens {

void merge(Session &session, const MergeOptions &options, const OutputOptions &output) {
  checkOutput(session, {output.path, OutputKind::Profile, options.profiles, output.overwrite});
  std::vector<WeightedProfile> profiles;
  for (const auto &[position, path] : llvm::enumerate(options.profiles))
    profiles.push_back({path, options.weights.empty() ? 1 : options.weights[position]});
  const MergedProfile merged = mergeProfiles(profiles, session.progress);
  const ProfileInfo &info = merged.index->info();
  std::vector<std::string> losses =
      saveProfile(*merged.index, output.format.value_or(usualFormat(info, output.path)),
                  output.path, session.progress);
  if (!merged.mismatches.empty())
    losses.push_back(text(
        "the profiles have different checksums for {0}, such as {1}, so they are of "
        "different source. Only the counts with the first checksum are kept",
        plural(merged.mismatches.size(), "function"), displayNameOf(*merged.mismatches.begin())));
  for (const std::string &loss : losses)
    session.out.note("warning", text("{0}: {1}", output.path, loss));
  if (OutputFile::isStandardOutput(output.path))
    return;
  if (session.wantsJson)
    session.out.json(
        {{"output", output.path}, {"losses", losses}, {"profile", summaryJson(*merged.index)}});
  else
    session.out.line(text("Merged {0} into {1}: {2}", plural(profiles.size(), "profile"),
                          output.path, plural(info.records, "record")));
}

} // namespace heatlens
