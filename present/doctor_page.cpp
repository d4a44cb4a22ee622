#include "present/doctor_page.h"

#include "present/json.h"
#include "present/metric_words.h"
#include "present/terminal_text.h"

namespace heatlens {
namespace {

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

void addInputs(const Diagnosis &found, const std::string &folder, Page &page) {
  const auto addRow = [&](const char *label, const std::string &path, const std::string &remark) {
    page.row(strong(padded(label, 18)) + path + quiet(text(" ({0})", remark)));
  };
  for (const auto &[label, choice] : {std::pair("Profile", found.profile),
                                      {"Binary", found.binary},
                                      {"Compile database", found.database}})
    if (choice.origin != Choice::Origin::Unasked)
      addRow(label, choice.path.empty() ? "-" : shortPath(choice.path, folder), originOf(choice));
  addRow("Store", found.storeFolder,
         byteSize(found.storeBytes) + "; 'heatlens clean' frees what is not needed");
}

void addProfile(const ProfileInfo &info, Page &page) {
  page.gap().paragraph(text("{0}; {1}", describe(info), meaningOfCounts(info.metric)));
  page.paragraph(
      text("{0} in {1}. A count is hot from {2}, and cold up to {3}.",
           plural(info.isRecording() ? info.recordedSamples : info.totalSamples, "sample"),
           plural(info.records, info.has(ProfileInfo::ContextSensitive) ? "context" : "function"),
           fullLabel(info.summary.hotThreshold(), info.metric),
           fullLabel(info.summary.coldThreshold(), info.metric)));
}

void addCounts(const Accounting &counts, const ProfileIndex &index, Page &page) {
  page.gap().row(
      strong(text("{0,15}         counts in all", fullLabel(counts.total, index.metric()))));
  for (const Bucket &bucket : buckets)
    if (const uint64_t count = counts.*bucket.count; bucket.appliesTo(index.info()))
      page.row(text("{0,15} {1,6}  {2}", fullLabel(count, index.metric()),
                    percent(double(count) / std::max<double>(1, counts.total)), bucket.label));
  if (const uint64_t time = index.recording().notSampled)
    page.row(text("{0,15}         more of CPU time is not sampled", duration(time)));
}

void addProblem(const Problem &problem, Page &page) {
  const Explanation explanation = explain(problem);
  const Tone tone = problem.severity == Problem::Severity::Error     ? Tone::Bad
                    : problem.severity == Problem::Severity::Warning ? Tone::Warning
                                                                     : Tone::Quiet;
  page.paragraph(Words(nameOf(problem.severity), tone) + ": " + explanation.message);
  page.item(Words("fix: ", Tone::Good) + explanation.fix, "  ");
}

} // namespace

Page pageOf(const Diagnosis &found, const std::string &folder) {
  Page page;
  addInputs(found, folder, page);
  if (found.snapshot.index)
    addProfile(found.snapshot.index->info(), page);
  if (found.counts)
    addCounts(*found.counts, *found.snapshot.index, page);
  page.gap();
  for (const Problem &problem : found.problems)
    addProblem(problem, page);
  if (found.problems.empty())
    page.paragraph({"No problems found.", Tone::Good});
  return page;
}

Json jsonOf(const Diagnosis &found) {
  Json json = {{"root", found.inputs ? found.inputs->root() : ""},
               {"profile", found.profile},
               {"binary", found.binary},
               {"compileCommandsDir", found.database},
               {"store", {{"path", found.storeFolder}, {"bytes", found.storeBytes}}},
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

} // namespace heatlens
