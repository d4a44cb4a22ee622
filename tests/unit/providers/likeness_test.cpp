#include "providers/comparing/likeness.h"

#include <catch2/catch.hpp>

using namespace heatlens;
using enum Unlikeness::Reason;

namespace {

Conditions secondOfUserTime() {
  return {.metric = Metric::ofPerfEvent("cpu-clock:u", true),
          .arguments = {{"input"}},
          .status = 0,
          .sampled = 1e9,
          .notSampled = 1e8};
}

std::optional<Unlikeness::Reason> reasonAfter(llvm::function_ref<void(Conditions &)> change) {
  Conditions changed = secondOfUserTime();
  change(changed);
  const std::optional<Unlikeness> found = unlikenessOf(secondOfUserTime(), changed);
  const std::optional<Unlikeness> reverse = unlikenessOf(changed, secondOfUserTime());
  REQUIRE(found.has_value() == reverse.has_value());
  return found ? std::optional(found->reason) : std::nullopt;
}

} // namespace

TEST_CASE("each way of being unlike has its reason") {
  CHECK(reasonAfter([](auto &m) { m.metric.kind = Metric::Kind::Bytes; }) == OtherUnit);
  CHECK(reasonAfter([](auto &m) { m.metric = Metric::ofPerfEvent("page-faults", false); }) ==
        OtherEvent);
  CHECK(reasonAfter([](auto &m) { m.isWindow = true; }) == Window);
  CHECK(reasonAfter([](auto &m) { m.wasCutShort = true; }) == CutShort);
  CHECK(reasonAfter([](auto &m) { m.status = 1; }) == OtherStatus);
  CHECK(reasonAfter([](auto &m) { m.arguments->clear(); }) == OtherArguments);
  CHECK(reasonAfter([](auto &m) { m.metric.leavesOutKernel = false; }) == KernelInOne);
  CHECK(reasonAfter([](auto &m) { m.notSampled = 5e8; }) == KernelMoved);
}

TEST_CASE("what is unknown, or only noise, stands in the way of no verdict") {
  CHECK(!reasonAfter([](auto &m) { m.sampled *= 3; }));
  CHECK(!reasonAfter([](auto &m) { m.metric.event = "task-clock"; }));
  CHECK(!reasonAfter([](auto &m) { m.notSampled = 1.3e8; }));
  CHECK(!reasonAfter([](auto &m) { m = {.metric = m.metric, .sampled = 1e9}; }));
}

TEST_CASE("an event's modifiers say whether the kernel is left out") {
  const auto metricOf = [](const char *event) {
    const Metric metric = Metric::ofPerfEvent(event, false);
    return std::pair(metric.event, metric.leavesOutKernel);
  };
  using Pair = std::pair<std::string, bool>;
  CHECK(metricOf("cycles:uP") == Pair("cycles", true));
  CHECK(metricOf("cycles:uk") == Pair("cycles", false));
  CHECK(metricOf("cpu_core/cycles/u") == Pair("cpu_core/cycles", true));
  CHECK(metricOf("sched:sched_switch") == Pair("sched:sched_switch", false));
}
