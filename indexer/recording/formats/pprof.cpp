#include "indexer/recording/formats/pprof.h"

#include "indexer/profile/limits.h"

#include <protozero/pbf_reader.hpp>
#include <zlib.h>

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Regex.h>

namespace heatlens {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;

/// Stops at `limit` bytes, or where the data is damaged.
std::string gunzip(llvm::StringRef bytes, size_t limit) {
  if (!bytes.starts_with("\x1f\x8b"))
    return bytes.str();
  z_stream stream = {.next_in = const_cast<Bytef *>(bytes.bytes_begin()),
                     .avail_in = uInt(bytes.size())};
  std::string result;
  // gzip ends in the size. Pages that a false one reserves are never touched.
  if (bytes.size() > 4)
    result.reserve(std::min<size_t>(limit, llvm::support::endian::read32le(bytes.end() - 4)));
  std::array<char, 1 << 14> window{};
  for (int status = inflateInit2(&stream, 16 + MAX_WBITS);
       status == Z_OK && result.size() < limit;) {
    stream.next_out = reinterpret_cast<Bytef *>(window.data());
    stream.avail_out = window.size();
    status = inflate(&stream, Z_NO_FLUSH);
    result.append(window.data(), window.size() - stream.avail_out);
  }
  const bool isWhole = stream.avail_in == 0 && bytes.size() > 4 &&
                       llvm::support::endian::read32le(bytes.end() - 4) == result.size();
  inflateEnd(&stream);
  if (!isWhole && limit >= limits::pprofBytes && result.size() < limit)
    throw Error("its gzip data is cut short or damaged");
  return result;
}

/// A message, by field number. It is read anew for each question, and so takes no memory. All of
/// pprof's scalars are varints.
struct Message {
  explicit Message(protozero::data_view bytes) : bytes(bytes) {}

  uint64_t number(uint32_t tag) const {
    pbf_reader reader(bytes);
    return reader.next(tag, pbf_wire_type::varint) ? reader.get_uint64() : 0;
  }

  /// Packed or not.
  std::vector<uint64_t> numbers(uint32_t tag) const {
    std::vector<uint64_t> values;
    for (pbf_reader reader(bytes); reader.next(tag);)
      if (reader.wire_type() == pbf_wire_type::varint)
        values.push_back(reader.get_uint64());
      else if (reader.wire_type() == pbf_wire_type::length_delimited)
        for (const uint64_t value : reader.get_packed_uint64())
          values.push_back(value);
      else
        reader.skip();
    return values;
  }

  void forEachPart(uint32_t tag, llvm::function_ref<void(const Message &)> visit) const {
    for (pbf_reader reader(bytes); reader.next(tag, pbf_wire_type::length_delimited);)
      visit(Message(reader.get_view()));
  }

  protozero::data_view bytes;
};

// The field numbers of profile.proto.
enum ProfileField {
  SampleTypes = 1,
  Samples,
  Mappings,
  Locations,
  Functions,
  Strings,
  DropFrames,
  KeepFrames,
  DefaultSampleType = 14
};
enum MappingField { MemoryStart = 2, FileOffset = 4, FileName, BuildId };
enum LocationField { MappingId = 2, Address, Lines };
enum FunctionField { Name = 2, SystemName, SourceFileName, StartLine };
constexpr uint32_t idField = 1;

/// These give 0 for a unit of another kind.
uint64_t nanosecondsIn(llvm::StringRef unit) {
  constexpr uint64_t second = 1'000'000'000;
  return llvm::StringSwitch<uint64_t>(unit.size() > 2 ? unit.rtrim('s') : unit)
      .CasesLower({"nanosecond", "ns"}, 1)
      .CasesLower({"microsecond", "us"}, 1000)
      .CasesLower({"millisecond", "ms"}, 1'000'000)
      .CasesLower({"second", "sec", "s"}, second)
      .CasesLower({"minute", "min"}, 60 * second)
      .CasesLower({"hour", "hr"}, 3600 * second)
      .Default(0);
}

uint64_t bytesIn(llvm::StringRef unit) {
  return llvm::StringSwitch<uint64_t>(unit.rtrim('s'))
      .CasesLower({"byte", "b"}, 1)
      .CasesLower({"kilobyte", "kbyte", "kb"}, 1 << 10)
      .CasesLower({"megabyte", "mbyte", "mb"}, 1 << 20)
      .CasesLower({"gigabyte", "gbyte", "gb"}, 1 << 30)
      .Default(0);
}

class PprofReader {
public:
  PprofReader(llvm::StringRef bytes, StackSet &set)
      : profile_({bytes.data(), bytes.size()}), set_(set) {
    profile_.forEachPart(Strings,
                         [&](const Message &part) { strings_.push_back(part.bytes.to_string()); });
    profile_.forEachPart(
        Mappings, [&](const Message &part) { mappings_.emplace(part.number(idField), part); });
    profile_.forEachPart(
        Functions, [&](const Message &part) { functions_.emplace(part.number(idField), part); });
    dropped_ = patternAt(DropFrames);
    kept_ = patternAt(KeepFrames);
    profile_.forEachPart(Locations, [&](const Message &part) { addLocation(part); });
  }

  void readSamples(const std::string &wanted) {
    std::vector<std::string> &events = set_.recording.events;
    std::vector<std::string> units;
    profile_.forEachPart(SampleTypes, [&](const Message &type) {
      events.push_back(stringAt(type.number(1)));
      units.push_back(stringAt(type.number(2)));
    });
    const size_t objectsColumn = llvm::find(events, "alloc_objects") - events.begin();
    const size_t spaceColumn = llvm::find(events, "alloc_space") - events.begin();
    const bool isOfHeap = std::max(objectsColumn, spaceColumn) < events.size();
    if (isOfHeap)
      set_.recording.allocations = {Allocations::Origin::Pprof, /*isSampled=*/true};
    const std::string &preferred = stringAt(profile_.number(DefaultSampleType));
    const std::string event = !wanted.empty()      ? wanted
                              : !preferred.empty() ? preferred
                              : events.empty()     ? ""
                                                   : events.back();
    const size_t column = llvm::find(events, event) - events.begin();
    if (column == events.size() || event.empty())
      fail("it has no values named '{0}', only: {1}", event, llvm::join(events, ", "));
    const size_t countColumn = llvm::find(units, "count") - units.begin();
    const uint64_t nanoseconds = nanosecondsIn(units[column]);
    const uint64_t bytes = bytesIn(units[column]);
    using enum Metric::Kind;
    set_.metric = Metric::named(nanoseconds ? CpuTime : bytes ? Bytes : Tally, event);
    uint64_t commonStep = 0;
    uint64_t total = 0;
    profile_.forEachPart(Samples, [&](const Message &sample) {
      const std::vector<uint64_t> values = sample.numbers(2);
      if (values.size() != events.size() || int64_t(values[column]) < 0)
        throw Error(
            "a sample has a negative value, or too few; a difference of profiles cannot be shown");
      std::vector<uint32_t> stack;
      for (const uint64_t location : sample.numbers(1))
        stack.push_back(entryOf(locations_, location));
      prune(stack);
      if (isOfHeap && !stack.empty())
        set_.allocations[stack] += {values[objectsColumn], values[spaceColumn]};
      if (values[column] == 0 || stack.empty())
        return;
      addCount(set_.stacks[stack], llvm::SaturatingMultiply(
                                       values[column], std::max<uint64_t>(1, nanoseconds + bytes)));
      addCount(set_.samples, countColumn < values.size() ? values[countColumn] : 0);
      addCount(total, values[column]);
      commonStep = std::gcd(commonStep, values[column]);
    });
    if (set_.stacks.empty() && set_.allocations.empty())
      throw Error("it has no samples");
    // Without counts, the values are taken to be multiples of one period.
    if (set_.samples == 0)
      set_.samples = commonStep > 1 ? total / commonStep : set_.stacks.size();
  }

private:
  template <typename Entry>
  static const Entry &entryOf(const std::map<uint64_t, Entry> &table, uint64_t id) {
    if (!table.contains(id))
      fail("it refers to the id {0}, which it does not have", id);
    return table.at(id);
  }
  const std::string &stringAt(uint64_t index) const {
    if (index >= strings_.size())
      fail("it refers to string {0}, which it does not have", index);
    return strings_[index];
  }

  std::optional<llvm::Regex> patternAt(ProfileField field) {
    std::string pattern = strings_.empty() ? "" : stringAt(profile_.number(field));
    if (pattern.empty())
      return std::nullopt;
    // Only whether it matches counts, so groups may as well capture.
    for (size_t at = 0; (at = pattern.find("(?:", at)) != std::string::npos;)
      pattern.erase(at + 1, 2);
    // Counted repeats can take very long, and POSIX lacks classes such as \w.
    llvm::Regex compiled(llvm::Regex("[{]|\\\\[[:alnum:]]").match(pattern) ||
                                 pattern.size() > limits::pprofPatternBytes
                             ? "("
                             : "^(" + pattern + ")$");
    if (compiled.isValid())
      return compiled;
    set_.recording.problems.push_back(
        Problem::warning(Problem::Code::BadFramePattern, pattern.substr(0, 200)));
    return std::nullopt;
  }

  /// The pattern is for a name without its parameters.
  bool isDropped(llvm::StringRef name) const {
    size_t open = name.find('(');
    while (name.substr(open).starts_with("(anonymous namespace)") ||
           (open != llvm::StringRef::npos && name.take_front(open).ends_with("operator")))
      open = name.find('(', open + 1);
    name = name.take_front(open);
    return dropped_ && dropped_->match(name) && !(kept_ && kept_->match(name));
  }

  /// A dropped frame goes with all that it calls, unless nothing would be left above it.
  void prune(std::vector<uint32_t> &stack) const {
    bool hasCaller = false;
    for (size_t depth = stack.size(); depth-- > 0;) {
      const auto cut = cuts_.find(stack[depth]);
      if (cut == cuts_.end()) {
        hasCaller = true;
      } else if (hasCaller || cut->second != none) {
        stack[depth] = cut->second;
        stack.erase(stack.begin(), stack.begin() + depth + (cut->second == none));
        return;
      }
    }
  }

  void addLocation(const Message &location) {
    StackAddress address = {.value = location.number(Address)};
    if (location.number(MappingId) == 0) {
      address.module = set_.moduleAt(StackSet::unknown);
    } else {
      const Message &mapping = entryOf(mappings_, location.number(MappingId));
      const llvm::StringRef path = stringAt(mapping.number(FileName));
      address.module = path.starts_with("[kernel")
                           ? set_.moduleAt(StackSet::kernel)
                           : set_.moduleOfMapping(path, stringAt(mapping.number(BuildId)));
      address.value += mapping.number(FileOffset) - mapping.number(MemoryStart);
    }
    size_t droppedFrames = 0;
    location.forEachPart(Lines, [&](const Message &line) {
      const Message &function = entryOf(functions_, line.number(1));
      const std::string &path = stringAt(function.number(SourceFileName));
      const uint32_t file = path.empty() ? none : set_.files.internFile(path);
      const std::string &name = stringAt(function.number(Name));
      const std::string &linkageName = stringAt(function.number(SystemName));
      address.frames.push_back({linkageName.empty() ? name : linkageName, file,
                                uint32_t(function.number(StartLine)), 0, file,
                                uint32_t(line.number(2))});
      if (isDropped(name.empty() ? linkageName : name))
        droppedFrames = address.frames.size();
    });
    if (droppedFrames > 0) {
      StackAddress rest = address;
      rest.frames.erase(rest.frames.begin(), rest.frames.begin() + droppedFrames);
      const bool hasRest = !rest.frames.empty();
      cuts_[set_.addresses.size() + hasRest] = hasRest ? set_.addresses.size() : none;
      if (hasRest)
        set_.addresses.push_back(std::move(rest));
    }
    locations_[location.number(idField)] = set_.addresses.size();
    set_.addresses.push_back(std::move(address));
  }

  const Message profile_;
  StackSet &set_;
  std::vector<std::string> strings_;
  std::map<uint64_t, Message> mappings_;
  std::map<uint64_t, Message> functions_;
  std::map<uint64_t, uint32_t> locations_;
  std::optional<llvm::Regex> dropped_;
  std::optional<llvm::Regex> kept_;
  /// For each address with a dropped frame, the one with the frames outside it, or none.
  std::map<uint32_t, uint32_t> cuts_;
};

} // namespace

// The format has no magic number, so the start must parse as fields of a Profile, with a message in
// it.
bool looksLikePprof(llvm::StringRef start) {
  constexpr size_t checkedBytes = 4096;
  const std::string bytes = gunzip(start, checkedBytes).substr(0, checkedBytes);
  size_t fields = 0;
  try {
    for (pbf_reader reader(bytes); fields < 8 && reader.next(); ++fields) {
      const bool isMessage = reader.tag() <= Strings || reader.tag() == 11;
      if (reader.tag() > 15 ||
          (reader.tag() != 13 && reader.wire_type() != (isMessage ? pbf_wire_type::length_delimited
                                                                  : pbf_wire_type::varint)))
        return false;
      reader.skip();
    }
  } catch (const protozero::exception &) { // NOLINT(bugprone-empty-catch): only the start is here.
  }
  return fields >= 3 && llvm::any_of(bytes, [](uint8_t byte) { return byte < '\t'; });
}

void readPprof(const InputFile &file, const RecordingOptions &options, StackSet &set) {
  try {
    if (!options.process.empty() || !options.thread.empty())
      throw Error("it does not tell processes or threads apart");
    const std::string bytes = gunzip(file.readUpTo(0, limits::pprofBytes), limits::pprofBytes);
    if (bytes.size() >= limits::pprofBytes)
      fail("it is larger than the limit of {0:N} bytes", limits::pprofBytes);
    PprofReader(bytes, set).readSamples(options.event);
  } catch (const protozero::exception &error) {
    fail("{0}: this pprof file is damaged: {1}", file.name(), error.what());
  } catch (const Error &error) {
    fail("{0}: cannot use this pprof file: {1}", file.name(), error.what());
  }
}

} // namespace heatlens
