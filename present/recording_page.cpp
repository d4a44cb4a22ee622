#include "present/recording_page.h"

#include "indexer/support/shell.h"
#include "present/allocations_page.h"
#include "present/findings_page.h"
#include "present/hottest_lists.h"
#include "present/json.h"
#include "present/metric_words.h"

namespace heatlens {
namespace {

/// Empty for a compiler that cannot read the profile.
std::string flagsToBuildWith(const BranchesAnswer &answer) {
  const ProfileInfo &info = answer.traced.index->info();
  const std::string profile = forShell(answer.path);
  if (answer.traced.compiler == TracedProfile::Compiler::Rust)
    return "-Zprofile-sample-use=" + profile;
  if (answer.traced.compiler == TracedProfile::Compiler::Other)
    return answer.traced.gccVersion ? "-g -fauto-profile=" + profile : "";
  return text("-g {0}{1} -fprofile-sample-use={2}",
              info.has(ProfileInfo::ProbeBased) ? "-fpseudo-probe-for-profiling"
                                                : "-fdebug-info-for-profiling",
              info.has(ProfileInfo::UniqueSuffixes) ? " -funique-internal-linkage-names" : "",
              profile);
}

Json withEnding(Json json, const Ending &ending) {
  json.update(jsonOf(ending));
  json["status"] = ending.signal ? -2 : ending.status;
  return json;
}

} // namespace

Page pageOf(const RecordAnswer &answer, const Highlights &highlights, const std::string &output,
            const std::string &folder) {
  const ProfileIndex &index = *answer.snapshot.index;
  const ProfileInfo &info = index.info();
  Page page;
  page.heading(text("Recorded {0} ({1}) in {2}", plural(info.recordedSamples, "sample"),
                    shortLabel(info.totalSamples, info.metric), output));
  if (!highlights.functions.empty())
    page.append(pageOf(index, highlights.functions));
  if (highlights.lines)
    page.gap().append(pageOf(index, *highlights.lines, folder));
  if (highlights.findings && !highlights.findings->findings.empty())
    page.gap().append(pageOf(*highlights.findings, folder, /*isBrief=*/true));
  constexpr size_t mostAllocatingLines = 3;
  if (highlights.findings && highlights.findings->allocations)
    page.gap().append(pageOf(*highlights.findings->allocations, mostAllocatingLines, folder));
  if (!answer.previous.empty())
    page.paragraph(text("To see what changed: heatlens diff --profile {0}", forShell(output)));
  return page;
}

Json jsonOf(const RecordAnswer &answer) {
  const ProfileIndex &index = *answer.snapshot.index;
  return withEnding({{"output", answer.path},
                     {"previous", answer.previous.empty() ? Json() : Json(answer.previous)},
                     {"samples", index.info().recordedSamples},
                     {"sampler", samplerJson(index.recording().sampler)},
                     {"profile", summaryJson(index)},
                     {"problems", answer.snapshot.sources->problems()}},
                    answer.ending);
}

Page pageOf(const BranchesAnswer &answer, const std::string &output) {
  const std::string flags = flagsToBuildWith(answer);
  Page page;
  page.heading(text("Recorded {0} of branches in {1}, {2}: {3}", plural(answer.samples, "sample"),
                    output, answer.isFromHardware ? "from the hardware" : "traced in software",
                    plural(answer.traced.index->info().records, "context")));
  return page.paragraph(
      flags.empty()
          ? "heatlens can show it. To optimise with it, build with Clang, or GCC 12 or later."
          : "Build again with your usual flags and: " + flags);
}

Json jsonOf(const BranchesAnswer &answer) {
  return withEnding({{"output", answer.path},
                     {"samples", answer.samples},
                     {"seconds", answer.seconds},
                     {"method", answer.isFromHardware ? "hardware" : "software"},
                     {"sampler", samplerJson(answer.sampler)},
                     {"binaries", answer.traced.binaries},
                     {"flags", flagsToBuildWith(answer)},
                     {"profile", summaryJson(*answer.traced.index)},
                     {"problems", answer.traced.problems}},
                    answer.ending);
}

Json jsonOf(const Ending &ending) {
  return {{"ending", "the program " + ending.description()}, {"crashed", ending.isCrash()}};
}

} // namespace heatlens
