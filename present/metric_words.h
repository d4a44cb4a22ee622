#pragma once

#include "indexer/profile/exact_counts.h"
#include "indexer/profile/profile_info.h"

/// How each metric's figures read.
namespace heatlens {

/// "11,208", or "35.0 ms".
std::string fullLabel(uint64_t count, const Metric &metric);
/// "11.2k", or "35.0 ms".
std::string shortLabel(uint64_t count, const Metric &metric);
/// What a frame or a call weighs: "11,208 samples", or "35.0 ms".
std::string amountOf(uint64_t count, const Metric &metric);
/// "1.20 s of CPU time", or "11.2k in all".
std::string totalOf(uint64_t count, const Metric &metric);
/// "CPU time", or the name of an event.
std::string nameOfQuantity(const Metric &metric);
/// Of a column: "time", "bytes" or "samples".
const char *headingOf(const Metric &metric);
/// For JSON: "ns" or "count".
const char *unitOf(const Metric &metric);
/// "counts estimate executions, not time".
std::string meaningOfCounts(const Metric &metric);
/// What the figures are, where they are shown with their units.
std::string meaningOfLabels(const Metric &metric);

/// For example "ExtBinary 103, context-sensitive, pseudo-probes".
std::string describe(const ProfileInfo &info);
const char *nameOf(Engine engine);

} // namespace heatlens
