#include "queries/saving.h"

#include "indexer/jobs/process.h"
#include "indexer/jobs/store.h"
#include "indexer/open/compiler_profile.h"
#include "indexer/open/traced_profile.h"
#include "providers/project/derived.h"

namespace heatlens {
namespace {

/// The one that is shown comes first.
std::vector<IndexPointer> metricsOf(Inquiry &inquiry) {
  std::vector<IndexPointer> metrics = {inquiry.snapshot().index};
  const ProfileIndex &shown = *metrics.front();
  RecordingOptions options = inquiry.inputs().recordingOptions();
  if (!options.event.empty())
    return metrics;
  for (const std::string &event : shown.recording().events) {
    if (event == shown.metric().name)
      continue;
    options.event = event;
    try {
      metrics.push_back(openProfile(inquiry.profile().path, inquiry.progress, options));
    } catch (const Error &error) {
      Problem leftOut = Problem::behind(error);
      leftOut.severity = Problem::Severity::Warning;
      inquiry.notify(leftOut);
    }
  }
  return metrics;
}

} // namespace

SavedProfile saveDerived(const ProfileIndex &origin, const ProfileIndex &written,
                         const std::string &path, std::optional<OutputFormat> format,
                         const Progress &progress) {
  SavedProfile saved;
  saved.losses = saveForCompiler(written, format.value_or(usualFormat(written.info(), path)), path,
                                 saved.problems, progress);
  noteDerived(origin, written, path);
  return saved;
}

OutputFormat chooseGccFormat(Inquiry &inquiry) {
  std::vector<std::string> programs = {inquiry.inputs().settings().binary};
  for (const RecordedModule &module : inquiry.index().recording().modules)
    if (module.hasLines && !isSystemFile(module.path))
      programs.push_back(module.path);
  for (const std::string &program : programs)
    if (const unsigned version =
            llvm::sys::fs::is_regular_file(program) ? gccVersionOf(program) : 0)
      return formatForGcc(version);
  try {
    return formatForGcc(std::stoi(runProgram({"gcc", "-dumpversion"}, inquiry.progress)));
  } catch (const Error &) {
    throw Error("each GCC has its own format, and none was found; name its program with --binary");
  }
}

uint64_t saveIndex(Inquiry &inquiry, const std::string &path) {
  const ProfileIndex &index = inquiry.index();
  if (path.empty())
    index.checkAllPages();
  else
    exportIndexes(metricsOf(inquiry), path, inquiry.progress);
  noteDerived(index, index, path);
  return path.empty() ? index.file().size() : FileStamp::of(path).size;
}

MergeAnswer saveMerged(llvm::ArrayRef<WeightedProfile> profiles, const std::string &path,
                       std::optional<OutputFormat> format, const Progress &progress) {
  MergeAnswer answer = {mergeProfiles(profiles, progress)};
  const ProfileIndex &index = *answer.index;
  answer.saved.losses =
      saveProfile(index, format.value_or(usualFormat(index.info(), path)), path, progress);
  return answer;
}

CleanAnswer cleanStore(bool all) {
  const uint64_t before = store::bytesUsed();
  std::error_code error;
  if (all)
    std::filesystem::remove_all(store::directory(), error);
  else
    store::dropUnneeded(store::Dropping::AtOnce);
  if (error)
    fail("{0}: cannot empty the store: {1}", store::directory(), error.message());
  const uint64_t after = std::min(before, store::bytesUsed());
  return {store::directory(), before - after, after};
}

} // namespace heatlens
