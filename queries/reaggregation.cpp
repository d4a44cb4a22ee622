#include "queries/reaggregation.h"

namespace heatlens {

PreviewAnswer askPreview(const ProfileIndex &index, const ReaggregationRequest &request,
                         bool withAsked, const Progress &progress) {
  const MergePlan plan = planReaggregation(index, request, progress);
  // A plan for a budget has a depth for each function, and no threshold.
  PreviewAnswer answer = {plan.depths.empty() ? plan.threshold
                                              : index.info().summary.coldThreshold()};
  std::vector<MergePlan> plans = plansToCompare({.threshold = answer.threshold, .trim = plan.trim});
  if (withAsked)
    plans.push_back(plan);
  answer.outcomes = preview(index, plans, request.format, progress);
  if (withAsked) {
    answer.asked = answer.outcomes.back();
    answer.outcomes.pop_back();
  }
  return answer;
}

Reaggregated askReaggregated(const ProfileIndex &index, const ReaggregationRequest &request,
                             const Progress &progress) {
  const MergePlan plan = planReaggregation(index, request, progress);
  return {request, plan, reaggregate(index, plan, progress)};
}

} // namespace heatlens
