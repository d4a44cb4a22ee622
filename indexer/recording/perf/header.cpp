#include "indexer/recording/perf/header.h"

#include "indexer/profile/limits.h"
#include "indexer/support/tagged.h"

namespace heatlens::perf {
namespace {

using enum Feature;

constexpr size_t pipeHeaderBytes = 16;
constexpr size_t fileHeaderBytes = 104;
constexpr size_t sectionBytes = 16;

/// For a file that does not name its events. A hybrid CPU has its unit in the upper half.
std::string nameOf(uint32_t type, uint64_t config) {
  constexpr std::array hardware = {"cycles",       "instructions", "cache-references",
                                   "cache-misses", "branches",     "branch-misses"};
  constexpr std::array software = {"cpu-clock", "task-clock", "page-faults", "context-switches"};
  if (const uint32_t kind = config; type == 0 && kind < hardware.size())
    return config >> 32 ? text("cpu_{0}/{1}/", config >> 32, hardware[kind]) : hardware[kind];
  return type == 1 && config < software.size() ? software[config]
                                               : text("event-{0}-{1:x}", type, config);
}

/// Takes an offset and a size from `table`. Nothing if the file ends too early.
std::optional<std::string> readSection(const InputFile &file, Fields &table) {
  const uint64_t offset = table.word();
  const uint64_t size = table.word();
  if (offset > file.size() || size > file.size() - offset)
    return std::nullopt;
  if (size > limits::perfHeaderBytes)
    fail("a part of its header is larger than the limit of {0:N} bytes", limits::perfHeaderBytes);
  return file.readUpTo(offset, size);
}

} // namespace

std::string buildIdIn(llvm::StringRef bytes, std::optional<uint8_t> length) {
  bytes = bytes.take_front(std::min<size_t>(20, length.value_or(20)));
  return bytes.rtrim('\0').empty() ? "" : llvm::toHex(bytes, /*LowerCase=*/true);
}

Header::Header(const InputFile &file) : dataBegin(pipeHeaderBytes), dataEnd(file.size()) {
  std::string start = file.readUpTo(0, fileHeaderBytes);
  if (start.size() >= pipeHeaderBytes && Fields(start).words(2)[1] == pipeHeaderBytes)
    return;
  if (start.size() < fileHeaderBytes)
    throw Error("it ends inside its header");
  Fields fields(llvm::StringRef(start).drop_front(pipeHeaderBytes));
  const uint64_t entryBytes = fields.word();
  const std::optional<std::string> attributes = readSection(file, fields);
  if (!attributes || entryBytes <= sectionBytes)
    throw Error("its list of events is missing");
  for (Fields entries(*attributes); !entries.rest().empty();) {
    const llvm::StringRef attribute = entries.bytes(entryBytes - sectionBytes);
    addEvent(attribute, readSection(file, entries).value_or(""));
  }
  dataBegin = std::min(fields.word(), file.size());
  const uint64_t dataSize = fields.word();
  // perf writes the size last.
  isUnfinished = dataSize == 0 || dataSize > file.size() - dataBegin;
  if (isUnfinished)
    return;
  dataEnd = dataBegin + dataSize;
  fields.bytes(sectionBytes);
  readFeatures(file, fields.words(4));
}

void Header::readFeatures(const InputFile &file, llvm::ArrayRef<Word> present) {
  const std::string sections = file.readUpTo(dataEnd, 256 * sectionBytes);
  Fields table(sections);
  for (uint64_t bit = 0; bit <= uint64_t(OwnNotes); ++bit) {
    if (!(present[bit / 64] >> bit % 64 & 1))
      continue;
    const auto feature = Feature(bit);
    if (table.rest().size() < sectionBytes) {
      isUnfinished = true;
      return;
    }
    if (!llvm::is_contained(
            {BuildIds, KernelRelease, MachineName, CommandLine, EventNames, FolderLayout, OwnNotes},
            feature)) {
      table.bytes(sectionBytes);
    } else if (const std::optional<std::string> content = readSection(file, table)) {
      addFeature(feature, Fields(*content));
    } else {
      isUnfinished = true;
    }
  }
}

void Header::addEvent(llvm::StringRef attribute, llvm::StringRef ids) {
  if (events.size() == limits::perfEvents)
    fail("it has more than the limit of {0:N} events", limits::perfEvents);
  // An older attribute is shorter, and its missing fields count as 0.
  std::string padded = attribute.str();
  padded.resize(11 * sizeof(Word));
  const llvm::ArrayRef<Word> words = Fields(padded).words(11);
  const bool hasFrequency = words[5] >> 10 & 1;
  events.push_back({.name = nameOf(uint32_t(words[0]), words[1]),
                    .fixedPeriod = hasFrequency ? 0 : uint64_t(words[2]),
                    .sampleFields = words[3],
                    .counterFormat = words[4],
                    .branchKinds = words[9],
                    .userRegisters = words[10],
                    .stampsAllRecords = bool(words[5] >> 18 & 1),
                    .listsSwitches = bool(words[5] >> 26 & 1),
                    .attribute = attribute.str()});
  for (const uint64_t id : Fields(ids).words(ids.size() / sizeof(Word)))
    eventsById_[id] = events.size() - 1;
}

void Header::addBuildId(const Record &record) {
  Fields fields(record.body);
  fields.half();
  const llvm::StringRef id = fields.bytes(24);
  if (record.mode() != Mode::GuestKernel && record.mode() != Mode::GuestUser)
    buildIds[fields.string().str()] =
        buildIdIn(id, record.hasFlag(15) ? std::optional<uint8_t>(id[20]) : std::nullopt);
}

void Header::addFeature(Feature feature, Fields fields) {
  if (feature == BuildIds) {
    while (!fields.rest().empty()) {
      const uint64_t head = fields.word();
      addBuildId({RecordType::BuildId, uint16_t(head >> 32),
                  fields.bytes((head >> 48) - Record::headerBytes)});
    }
  } else if (feature == KernelRelease) {
    kernelRelease = fields.sizedString();
  } else if (feature == MachineName) {
    architecture = fields.sizedString();
  } else if (feature == CommandLine) {
    commandLine.clear();
    for (uint32_t left = fields.half(); left > 0; --left)
      commandLine.push_back(fields.sizedString().str());
  } else if (feature == EventNames) {
    const uint32_t count = fields.half();
    const uint32_t attributeBytes = fields.half();
    for (Event &event : llvm::MutableArrayRef(events).take_front(count)) {
      fields.bytes(attributeBytes);
      const uint32_t idCount = fields.half();
      if (const llvm::StringRef name = fields.sizedString(); !name.empty())
        event.name = name;
      fields.skipWords(idCount);
    }
  } else if (feature == FolderLayout) {
    isFolder = true;
  } else if (feature == OwnNotes) {
    notes = tagged::decode<RecorderNotes>(fields.rest());
  }
}

void Header::add(const Record &record) {
  Fields fields(record.body);
  if (record.type == RecordType::Attribute) {
    const llvm::StringRef attribute = fields.bytes(Fields(record.body).word() >> 32);
    addEvent(attribute, fields.rest());
  } else if (record.type == RecordType::BuildId) {
    addBuildId(record);
  } else if (record.type == RecordType::Feature) {
    const auto feature = Feature(fields.word());
    addFeature(feature, fields);
  } else if (constexpr uint64_t newName = 2;
             record.type == RecordType::EventUpdate && fields.word() == newName) {
    if (const auto known = eventsById_.find(fields.word());
        known != eventsById_.end() && !fields.string().empty())
      events[known->second].name = fields.string();
  }
}

uint32_t Header::eventWithId(uint64_t id) const {
  const auto known = eventsById_.find(id);
  return known == eventsById_.end() ? 0 : known->second;
}

// perf makes sure that all events have their id in the same place.
uint32_t Header::eventOf(const Record &record) const {
  if (events.empty())
    throw Error("a record comes before any event is described");
  const Event &first = events.front();
  if (events.size() == 1 || !(first.has(Identifier) || first.has(Id)))
    return 0;
  const auto before = [&](uint64_t fields) {
    return first.has(Identifier) ? 0 : std::popcount(first.sampleFields & fields);
  };
  if (record.type == RecordType::Sample)
    return eventWithId(
        Fields(record.body).words(1 + before(Ip | ThreadId | Time | DataAddress)).back());
  const size_t fromEnd = sizeof(Word) * (1 + before(StreamId | Cpu));
  return first.stampsAllRecords ? eventWithId(Fields(record.body.take_back(fromEnd)).word()) : 0;
}

uint64_t Header::timeOf(const Record &record) const {
  const Event &event = events[eventOf(record)];
  const auto count = [&](uint64_t fields) { return std::popcount(event.sampleFields & fields); };
  if (!event.has(Time))
    return 0;
  if (record.type == RecordType::Sample)
    return Fields(record.body).words(count(Identifier | Ip | ThreadId | Time)).back();
  const size_t fromEnd = sizeof(Word) * count(Time | Id | StreamId | Cpu | Identifier);
  return event.stampsAllRecords ? Fields(record.body.take_back(fromEnd)).word() : 0;
}

std::pair<uint32_t, uint32_t> Header::threadOf(const Record &record) const {
  const Event &event = events[eventOf(record)];
  if (!event.stampsAllRecords || !event.has(ThreadId))
    return {};
  const uint64_t stamp = event.sampleFields & (ThreadId | Time | Id | StreamId | Cpu | Identifier);
  Fields fields(record.body.take_back(sizeof(Word) * std::popcount(stamp)));
  return {fields.half(), fields.half()};
}

} // namespace heatlens::perf
