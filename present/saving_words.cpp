#include "present/saving_words.h"

#include "indexer/names/names.h"
#include "present/json.h"
#include "present/metric_words.h"
#include "present/reaggregation_words.h"

namespace heatlens {

Receipt receiptOfIndex(const ProfileIndex &index, const std::string &output, uint64_t bytes) {
  return {text("Indexed {0} ({1}) into {2}: {3}", plural(index.info().records, "record"),
               describe(index.info()), output.empty() ? "the cache" : output, byteSize(bytes)),
          {{"output", output.empty() ? Json() : Json(output)},
           {"bytes", bytes},
           {"profile", summaryJson(index)}}};
}

Receipt receiptOf(const SavedProfile &saved, const std::string &output) {
  std::vector<std::string> losses = saved.losses;
  for (const Problem &problem : saved.problems)
    losses.push_back(explain(problem).message);
  return {"", {{"output", output}, {"losses", losses}}, losses};
}

Receipt receiptOf(const MergeAnswer &merged, size_t profiles, const std::string &output) {
  SavedProfile saved = merged.saved;
  if (!merged.mismatches.empty())
    saved.losses.push_back(text(
        "the profiles have different checksums for {0}, such as {1}, so they are of different "
        "source. Only the counts with the first checksum are kept",
        plural(merged.mismatches.size(), "function"), displayNameOf(*merged.mismatches.begin())));
  Receipt receipt = receiptOf(saved, output);
  receipt.sentence = text("Merged {0} into {1}: {2}", plural(profiles, "profile"), output,
                          plural(merged.index->info().records, "record"));
  receipt.json["profile"] = summaryJson(*merged.index);
  return receipt;
}

Receipt receiptOf(const ProfileIndex &origin, const Reaggregated &merged, const SavedProfile &saved,
                  const std::string &output) {
  const auto sizeOf = [](const ProfileIndex &profile) {
    return Json{{"contexts", profile.info().records}, {"samples", profile.info().totalSamples}};
  };
  Receipt receipt = receiptOf(saved, output);
  receipt.sentence =
      text("{0:N} → {1} in {2}: {3}", origin.info().records,
           plural(merged.index->info().records, "context"), output, describe(merged));
  receipt.json.update(
      {{"before", sizeOf(origin)},
       {"after", sizeOf(*merged.index)},
       {"threshold", merged.request.hasBudget() ? Json() : Json(merged.plan.threshold)}});
  return receipt;
}

Receipt receiptOf(const CleanAnswer &cleaned) {
  return {text("Freed {0}. The store in {1} now holds {2}.", byteSize(cleaned.freed),
               cleaned.folder, byteSize(cleaned.bytes)),
          {{"path", cleaned.folder}, {"bytes", cleaned.bytes}, {"freed", cleaned.freed}}};
}

} // namespace heatlens
