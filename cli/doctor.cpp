#include "cli/commands.h"
#include "indexer/jobs/store.h"
#include "providers/hotness/accounting.h"
#include "providers/present/captions.h"
#include "providers/present/wording.h"

namespace heatlens {
namespace {

/// As much as could be found before an error stopped the search.
struct Diagnosis : Project::Loaded {
  std::optional<Accounting> counts;
};

Diagnosis examine(Session &session) {
  Project *project = nullptr;
  std::optional<Accounting> counts;
  std::vector<Problem> problems;
  const char *fix = "Correct the settings file.";
  try {
    project = &session.project();
    project->database(session.progress);
    if (project->profile(session.progress).path.empty()) {
      problems.push_back(session.inputs().missingProfile(session.progress));
    } else {
      fix = "Give a complete sample profile with --profile.";
      if (project->open(session.progress).index->info().totalSamples == 0)
        problems.push_back({Problem::Severity::Warning, "The profile has no samples.",
                            "Record a longer run, and give llvm-profgen the binary that ran."});
      fix = "Give the profiled binary with --binary, or a compile database with -p.";
      counts = accountForCounts(project->openWithSources(session.progress), session.progress);
      llvm::append_range(problems, counts->problems);
    }
  } catch (const DamagedCacheEntry &) {
    throw;
  } catch (const Error &error) {
    problems.push_back({Problem::Severity::Error, error.what(), fix});
  }
  if (const std::optional<Problem> failure = store::failure())
    problems.push_back(*failure);
  Diagnosis found = {project ? project->loaded() : Project::Loaded(), std::move(counts)};
  for (const Problem &problem : problems)
    if (!llvm::is_contained(found.problems, problem))
      found.problems.push_back(problem);
  return found;
}

struct Bucket {
  const char *key;
  const char *label;
  uint64_t Accounting::*count;

  bool appliesTo(const ProfileInfo &info) const {
    return info.isRecording() || (count != &Accounting::kernel && count != &Accounting::jit);
  }
};
constexpr std::array<Bucket, 7> buckets = {
    {{"placed", "placed on source lines", &Accounting::placed},
     {"lineZero", "on line 0: the compiler gave the code no line", &Accounting::lineZero},
     {"noSource", "in code with no source here", &Accounting::noSource},
     {"kernel", "in the kernel", &Accounting::kernel},
     {"jit", "in JIT code", &Accounting::jit},
     {"stale", "stale: the source has changed", &Accounting::stale},
     {"ambiguous", "ambiguous between functions of one name", &Accounting::ambiguous}}};

Json diagnosisJson(const Diagnosis &found) {
  Json json = {{"root", found.inputs ? found.inputs->root() : ""},
               {"profile", found.profile},
               {"binary", found.binary},
               {"compileCommandsDir", found.database},
               {"store", {{"path", store::directory()}, {"bytes", store::bytesUsed()}}},
               {"problems", found.problems}};
  if (found.snapshot.index)
    json["summary"] = summaryJson(*found.snapshot.index);
  if (found.counts) {
    json["counts"]["total"] = found.counts->total;
    for (const Bucket &bucket : buckets)
      if (bucket.appliesTo(found.snapshot.index->info()))
        json["counts"][bucket.key] = (*found.counts).*bucket.count;
  }
  return json;
}

void print(const Diagnosis &found, Session &session) {
  Terminal &out = session.out;
  for (const auto &[label, choice] : {std::pair("Profile", found.profile),
                                      {"Binary", found.binary},
                                      {"Compile database", found.database}})
    if (!choice.origin.empty())
      out.put(padded(label, 18), Style::Bold)
          .put(choice.path.empty() ? "-" : shortPath(choice.path, session.currentFolder()))
          .line(text(" ({0})", choice.origin), Style::Dim);
  out.put(padded("Store", 18), Style::Bold)
      .put(store::directory())
      .line(text(" ({0}; 'heatlens clean' frees what is not needed)", byteSize(store::bytesUsed())),
            Style::Dim);
  if (found.snapshot.index) {
    const ProfileInfo &info = found.snapshot.index->info();
    out.line();
    out.line(text("{0}; {1}", info.description(), meaningOfCounts(info)));
    out.line(
        text("{0} in {1}. A count is hot from {2}, and cold up to {3}.",
             plural(info.isRecording() ? info.recordedSamples : info.totalSamples, "sample"),
             plural(info.records, info.has(ProfileInfo::ContextSensitive) ? "context" : "function"),
             fullLabel(info.summary.hotThreshold(), info),
             fullLabel(info.summary.coldThreshold(), info)));
  }
  if (found.counts) {
    out.line();
    out.line(text("{0,15}         counts in all",
                  fullLabel(found.counts->total, found.snapshot.index->info())),
             Style::Bold);
    for (const Bucket &bucket : buckets) {
      const uint64_t count = (*found.counts).*bucket.count;
      if (bucket.appliesTo(found.snapshot.index->info()))
        out.line(text("{0,15} {1,6}  {2}", fullLabel(count, found.snapshot.index->info()),
                      percent(double(count) / std::max<double>(1, found.counts->total)),
                      bucket.label));
    }
    if (const uint64_t time = found.snapshot.index->recording().notSampled)
      out.line(text("{0,15}         more of CPU time is not sampled", duration(time)));
  }
  out.line();
  for (const Problem &problem : found.problems)
    out.problem(problem);
  if (found.problems.empty())
    out.line("No problems found.", Style::Good);
}

} // namespace

bool doctor(Session &session) {
  const Diagnosis found = examine(session);
  if (session.wantsJson)
    session.out.json(diagnosisJson(found));
  else
    print(found, session);
  const auto error =
      std::ranges::find(found.problems, Problem::Severity::Error, &Problem::severity);
  if (error != found.problems.end() && (session.wantsJson || !session.out.isOneScreen()))
    session.out.note("error", error->message);
  return error == found.problems.end();
}

} // namespace heatlens
