#include "present/metric_words.h"

namespace heatlens {

using Unit = Metric::Unit;

std::string fullLabel(uint64_t count, const Metric &metric) {
  return metric.isTime() || metric.unit() == Unit::Bytes ? shortLabel(count, metric)
                                                         : exactCount(count);
}

std::string shortLabel(uint64_t count, const Metric &metric) {
  if (metric.unit() == Unit::Bytes)
    return byteSize(count);
  return metric.isTime() && count ? duration(count) : shortCount(count);
}

std::string amountOf(uint64_t count, const Metric &metric) {
  return metric.isTime() || metric.unit() == Unit::Bytes
             ? shortLabel(count, metric)
             : plural(count, metric.kind == Metric::Kind::Allocations ? "allocation" : "sample");
}

std::string totalOf(uint64_t count, const Metric &metric) {
  return shortLabel(count, metric) +
         (metric.isTime() ? " of " + nameOfQuantity(metric) : " in all");
}

std::string nameOfQuantity(const Metric &metric) {
  return metric.kind == Metric::Kind::CpuTime    ? "CPU time"
         : metric.kind == Metric::Kind::WallTime ? "wall time over all threads"
                                                 : printable(metric.name);
}

const char *headingOf(const Metric &metric) {
  if (metric.kind == Metric::Kind::Allocations)
    return "allocations";
  return metric.isTime() ? "time" : metric.unit() == Unit::Bytes ? "bytes" : "samples";
}

const char *unitOf(const Metric &metric) { return metric.isTime() ? "ns" : "count"; }

std::string meaningOfCounts(const Metric &metric) {
  const std::string name = printable(metric.name);
  switch (metric.kind) {
    using enum Metric::Kind;
  case Executions:
    return "counts estimate executions, not time";
  case CpuTime:
    return "counts are time in nanoseconds, sampled by " + name;
  case WallTime:
    return "counts are wall time: running, queued and waiting, over all threads";
  case Bytes:
    return "counts are bytes of " + name;
  case Allocations:
    return "counts are allocations, not time";
  case SampledEvent:
  case Tally:
    return text("counts are sampled {0}, not executions", name);
  case Instructions:
    return "counts are executed instructions, not time";
  case SimulatedEvent:
    return text("counts are Valgrind's {0}, not time", name);
  case Weight:
    return "counts are the file's own weights, not executions";
  }
  return text("counts are of {0}, which only a newer heatlens knows", name);
}

std::string meaningOfLabels(const Metric &metric) {
  return metric.kind == Metric::Kind::CpuTime ? "time, sampled by " + printable(metric.name)
                                              : meaningOfCounts(metric);
}

std::string describe(const ProfileInfo &info) {
  using enum ProfileFormat;
  if (info.format == Folded)
    return "folded stacks";
  if (info.format == Callgrind)
    return "Callgrind counts of " + info.metric.name;
  if (info.isRecording())
    return text("{0} recording of {1}",
                info.format == Pprof       ? "pprof"
                : info.format == Heaptrack ? "heaptrack"
                                           : "perf",
                info.metric.name);
  std::string result = info.format == ExtBinary   ? text("ExtBinary {0}", info.version)
                       : info.format == RawBinary ? "raw binary"
                       : info.format == Gcc       ? "GCC AutoFDO"
                                                  : "text";
  result += info.has(ProfileInfo::ContextSensitive) ? ", context-sensitive"
            : info.has(ProfileInfo::PreInlined)     ? ", nested"
                                                    : ", flat";
  result += info.has(ProfileInfo::ProbeBased) ? ", pseudo-probes" : ", line offsets";
  if (info.has(ProfileInfo::FlowSensitive))
    result += ", flow-sensitive";
  if (info.has(ProfileInfo::Md5Names))
    result += ", MD5 names";
  return result;
}

const char *nameOf(Engine engine) {
  return engine == Engine::Builtin ? "heatlens" : engine == Engine::Bolt ? "BOLT" : "Callgrind";
}

} // namespace heatlens
