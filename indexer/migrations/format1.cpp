// Format 1 has fields in order, with no tags. Each is read by its position in today's structs,
// which only ever grow at their ends.
#include "indexer/migrations/migrations.h"

#include "indexer/support/archive.h"

namespace heatlens::migrations {
namespace {

/// Reads the first `Count` fields of a struct that may have gained more since.
template <size_t Count, typename Struct> void readFirst(ByteReader &bytes, Struct &value) {
  boost::pfr::for_each_field(value, [&](auto &field, auto position) {
    if constexpr (decltype(position)::value < Count)
      unpack(bytes, field);
  });
}

template <typename Entry, typename Read>
void readList(ByteReader &bytes, std::vector<Entry> &list, const Read &read) {
  for (uint64_t left = bytes.number(); left > 0; --left)
    read(list.emplace_back());
}

/// A list of structs that had `Count` fields, none of them a struct.
template <size_t Count, typename Entry> void readList(ByteReader &bytes, std::vector<Entry> &list) {
  readList(bytes, list, [&](Entry &entry) { readFirst<Count>(bytes, entry); });
}

void readProblems(ByteReader &bytes, std::vector<Problem> &problems) {
  readList(bytes, problems, [&](Problem &problem) {
    const auto severity = Problem::Severity(bytes.numberUpTo(2, "a problem's severity"));
    const std::string message = bytes.sizedString();
    const std::string fix = bytes.sizedString();
    problem = Problem::of(severity, Problem::Code::Quoted, message, fix);
  });
}

void readCounts(ByteReader &bytes, ExactCounts &counts) {
  const std::string engine = bytes.sizedString();
  counts.engine = engine.empty()     ? Engine::None
                  : engine == "BOLT" ? Engine::Bolt
                                     : Engine::Callgrind;
  readList(bytes, counts.modules, [&](CountedModule &module) {
    readFirst<2>(bytes, module);
    readList(bytes, module.functions, [&](CountedFunction &function) {
      readFirst<4>(bytes, function);
      readList<3>(bytes, function.runs);
      readList<3>(bytes, function.jumps);
    });
  });
  unpack(bytes, counts.otherInstructions);
  unpack(bytes, counts.cpu);
  unpack(bytes, counts.cyclesPerNanosecond);
  unpack(bytes, counts.clockError);
  unpack(bytes, counts.isOtherWork);
  readProblems(bytes, counts.problems);
}

/// These came with 972d873. An index of ce687e4 ends before them.
void readLaterFields(ByteReader &bytes, Recording &recording) {
  const auto readEvidence = [&](SymbolEvidence &evidence) {
    readFirst<3>(bytes, evidence);
    readList<2>(bytes, evidence.under);
    // The registers of samples, which nothing reads.
    std::vector<std::pair<uint64_t, std::vector<uint64_t>>> registers;
    readList(bytes, registers, [&](auto &sample) {
      unpack(bytes, sample.first);
      unpack(bytes, sample.second);
    });
  };
  const std::function<void()> fields[] = {
      [&] { unpack(bytes, recording.found); },
      [&] { unpack(bytes, recording.missingFiles); },
      [&] { readList<4>(bytes, recording.spent); },
      [&] { unpack(bytes, recording.runs); },
      [&] { readList<3>(bytes, recording.threads); },
      [&] { unpack(bytes, recording.command); },
      [&] { unpack(bytes, recording.wallNanoseconds); },
      [&] { readCounts(bytes, recording.counted); },
      [&] { readList(bytes, recording.evidence, readEvidence); }};
  for (const auto &readField : fields)
    if (!bytes.atEnd())
      readField();
}

/// Format 1 has the event's name, and two bits among the traits.
Metric metricOf(const ProfileInfo &info, const std::string &event, bool isTime, bool isBytes) {
  using enum Metric::Kind;
  if (event.empty())
    return {};
  if (info.format == ProfileFormat::Perf)
    return Metric::ofPerfEvent(event, isTime);
  if (info.format == ProfileFormat::Callgrind)
    return Metric::named(event == "Ir" ? Instructions : SimulatedEvent, event);
  if (info.format == ProfileFormat::Folded)
    return Metric::named(Weight, event);
  return Metric::named(isTime ? CpuTime : isBytes ? Bytes : Tally, event);
}

} // namespace

ProfileInfo readInfo1(ByteReader &bytes) {
  constexpr uint32_t timeBit = 1 << 14;
  constexpr uint32_t bytesBit = 1 << 15;
  ProfileInfo info;
  readFirst<6>(bytes, info);
  info.summary = Summary::read(bytes);
  const std::string event = bytes.sizedString();
  info.metric = metricOf(info, event, info.traits & timeBit, info.traits & bytesBit);
  info.traits &= ~(timeBit | bytesBit);
  info.recordedSamples = bytes.number();
  info.fingerprint = bytes.atEnd() ? info.identity : bytes.number();
  return info;
}

Recording readRecorded1(ByteReader &bytes) {
  Recording recording;
  if (bytes.atEnd())
    return recording;
  unpack(bytes, recording.events);
  readList<4>(bytes, recording.modules);
  readList(bytes, recording.symbols, [&](RecordedSymbol &symbol) {
    readFirst<4>(bytes, symbol);
    readList<2>(bytes, symbol.instructions);
  });
  readList<2>(bytes, recording.withInlined);
  for (uint64_t *weight : {&recording.kernel, &recording.jit, &recording.noDebugInfo})
    *weight = bytes.number();
  readProblems(bytes, recording.problems);
  unpack(bytes, recording.sites);
  readLaterFields(bytes, recording);
  return recording;
}

ExactCounts readCounts1(llvm::StringRef bytes) {
  ByteReader reader(bytes);
  ExactCounts counts;
  readCounts(reader, counts);
  return counts;
}

} // namespace heatlens::migrations
