#include "indexer/profile/profile_info.h"

#include "indexer/support/error.h"

namespace heatlens {

std::string ProfileInfo::description() const {
  if (format == ProfileFormat::Folded)
    return "folded stacks";
  if (format == ProfileFormat::Callgrind)
    return "Callgrind counts of " + event;
  if (isRecording())
    return text("{0} recording of {1}", format == ProfileFormat::Pprof ? "pprof" : "perf", event);
  std::string result = format == ProfileFormat::ExtBinary   ? text("ExtBinary {0}", version)
                       : format == ProfileFormat::RawBinary ? "raw binary"
                       : format == ProfileFormat::Gcc       ? "GCC AutoFDO"
                                                            : "text";
  result += has(ContextSensitive) ? ", context-sensitive" : has(PreInlined) ? ", nested" : ", flat";
  result += has(ProbeBased) ? ", pseudo-probes" : ", line offsets";
  if (has(FlowSensitive))
    result += ", flow-sensitive";
  if (has(Md5Names))
    result += ", MD5 names";
  return result;
}

ProfileInfo ProfileInfo::read(ByteReader &bytes) {
  ProfileInfo info;
  info.format = ProfileFormat(bytes.number32("the format"));
  info.version = bytes.number32("the version");
  info.traits = bytes.number32("the traits");
  info.records = bytes.number();
  info.totalSamples = bytes.number();
  info.identity = bytes.number();
  info.summary = Summary::read(bytes);
  info.event = bytes.sizedString();
  info.recordedSamples = bytes.number();
  info.fingerprint = bytes.atEnd() ? info.identity : bytes.number();
  return info;
}

void ProfileInfo::write(ByteWriter &bytes) const {
  for (const uint64_t field :
       {uint64_t(format), uint64_t(version), uint64_t(traits), records, totalSamples, identity})
    bytes.number(field);
  summary.write(bytes);
  bytes.sizedString(event);
  bytes.number(recordedSamples);
  bytes.number(fingerprint);
}

std::string fullLabel(uint64_t count, const ProfileInfo &info) {
  return info.has(ProfileInfo::Time)    ? countLabel(count, true)
         : info.has(ProfileInfo::Bytes) ? byteSize(count)
                                        : exactCount(count);
}

std::string meaningOfCounts(const ProfileInfo &info) {
  if (!info.isRecording())
    return "counts estimate executions, not time";
  if (info.format == ProfileFormat::Folded)
    return "counts are the file's own weights, not executions";
  if (info.format == ProfileFormat::Callgrind)
    return info.event == "Ir" ? "counts are executed instructions, not time"
                              : text("counts are Valgrind's {0}, not time", printable(info.event));
  return text(info.has(ProfileInfo::Time)    ? "counts are time in nanoseconds, sampled by {0}"
              : info.has(ProfileInfo::Bytes) ? "counts are bytes of {0}"
                                             : "counts are sampled {0}, not executions",
              printable(info.event));
}

} // namespace heatlens
