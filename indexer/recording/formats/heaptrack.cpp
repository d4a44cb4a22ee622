// heaptrack writes a line for each string, address, frame, kind of allocation, allocation and
// release. A line's first letter says which, and its numbers are hexadecimal. Kinds of allocation
// are numbered from 0, and the rest from 1.
#include "indexer/recording/formats/heaptrack.h"

#include "indexer/profile/limits.h"
#include "indexer/recording/formats/unpacker.h"

namespace heatlens {
namespace {

using llvm::StringRef;

constexpr uint64_t supportedVersion = 3;

uint64_t takeNumber(StringRef &rest) {
  uint64_t value = 0;
  rest = rest.ltrim(' ');
  if (rest.consumeInteger(16, value))
    throw Error("a number is missing");
  return value;
}

template <typename Entry> Entry &entryOf(std::vector<Entry> &table, uint64_t index) {
  if (index >= table.size())
    fail("it refers to entry {0}, which it does not have", index);
  return table[index];
}

class HeaptrackReader {
public:
  explicit HeaptrackReader(StackSet &set) : set_(set) {}

  void add(StringRef line) {
    StringRef rest = line.substr(2);
    switch (line.empty() ? '#' : line.front()) {
    case '+':
      return allocate(takeNumber(rest));
    case '-':
      return release(takeNumber(rest));
    case 'a':
      kinds_.push_back({.size = takeNumber(rest), .trace = takeNumber(rest)});
      entryOf(traces_, kinds_.back().trace);
      return;
    case 't':
      return addTrace(rest);
    case 'i':
      return addAddress(rest);
    case 's':
      takeNumber(rest);
      strings_.push_back(rest.substr(1).str());
      return;
    case 'v':
      takeNumber(rest);
      if (const uint64_t version = takeNumber(rest); version != supportedVersion)
        fail("its format is {0}, and only format {1} is read", version, supportedVersion);
      return;
    case 'x':
      throw Error("it is a raw recording; give it to heaptrack_interpret first");
    default:
      return;
    }
  }

  void finish() {
    for (const Kind &kind : kinds_) {
      std::vector<uint32_t> stack;
      for (uint64_t at = kind.trace; at != 0 && stack.size() < limits::contextDepth;
           at = traces_[at].parent)
        stack.push_back(traces_[at].address);
      set_.closeGaps(stack);
      const uint64_t held = kind.peakNumber == peakNumber_ ? kind.liveAtPeak : kind.live;
      set_.allocations[stack] +=
          {kind.count, kind.count * kind.size, kind.temporary, 0, held * kind.size};
    }
  }

private:
  struct Trace {
    uint32_t address = none;
    uint64_t parent = 0;
  };
  /// A size with a stack.
  struct Kind {
    uint64_t size = 0;
    uint64_t trace = 0;
    uint64_t count = 0;
    uint64_t temporary = 0;
    uint64_t live = 0;
    /// What `live` was at the peak with this number. It is noted when `live` next changes.
    uint64_t liveAtPeak = 0;
    uint64_t peakNumber = 0;
  };

  Kind &toChange(uint64_t index) {
    Kind &kind = entryOf(kinds_, index);
    if (std::exchange(kind.peakNumber, peakNumber_) != peakNumber_)
      kind.liveAtPeak = kind.live;
    return kind;
  }

  void allocate(uint64_t index) {
    Kind &kind = toChange(index);
    ++kind.count;
    ++kind.live;
    latest_ = index;
    liveBytes_ += kind.size;
    peakNumber_ += liveBytes_ > peakBytes_;
    peakBytes_ = std::max(peakBytes_, liveBytes_);
  }

  void release(uint64_t index) {
    Kind &kind = toChange(index);
    kind.temporary += std::exchange(latest_, UINT64_MAX) == index;
    if (kind.live == 0)
      return;
    --kind.live;
    liveBytes_ -= kind.size;
  }

  void addTrace(StringRef rest) {
    const Trace trace = {entryOf(addresses_, takeNumber(rest)), takeNumber(rest)};
    entryOf(traces_, trace.parent);
    traces_.push_back(trace);
  }

  /// Its functions come with the innermost first, and the last may lack its file and line.
  void addAddress(StringRef rest) {
    StackAddress address = {.value = takeNumber(rest), .isReturn = true};
    address.module = set_.moduleOfMapping(entryOf(strings_, takeNumber(rest)));
    while (!rest.empty()) {
      SourceFrame &frame = address.frames.emplace_back(entryOf(strings_, takeNumber(rest)));
      if (rest.empty())
        break;
      const std::string &path = entryOf(strings_, takeNumber(rest));
      frame.file = path.empty() ? none : set_.files.internFile(path);
      frame.functionFile = frame.file;
      frame.line = takeNumber(rest);
    }
    if (address.frames.empty())
      address.frames.push_back({"(unknown)"});
    addresses_.push_back(set_.addresses.size());
    set_.addresses.push_back(std::move(address));
  }

  StackSet &set_;
  std::vector<std::string> strings_ = {""};
  std::vector<uint32_t> addresses_ = {none};
  std::vector<Trace> traces_ = {Trace()};
  std::vector<Kind> kinds_;
  uint64_t latest_ = UINT64_MAX;
  uint64_t liveBytes_ = 0;
  uint64_t peakBytes_ = 0;
  uint64_t peakNumber_ = 1;
};

} // namespace

bool looksLikeHeaptrack(StringRef start) try {
  Unpacker unpacker(start);
  StringRef line = unpacker.next(start).split('\n').first.rtrim('\r');
  if (!line.consume_front("v "))
    return false;
  takeNumber(line);
  takeNumber(line);
  return line.empty();
} catch (const Error &) {
  return false;
}

void readHeaptrack(const InputFile &file, StackSet &set, const Progress &progress) {
  constexpr size_t chunkBytes = 1 << 20;
  HeaptrackReader reader(set);
  Unpacker unpacker(file.readUpTo(0, chunkBytes));
  std::string pending;
  uint64_t lines = 0;
  uint64_t unpacked = 0;
  try {
    for (uint64_t done = 0; done < file.size(); done += chunkBytes) {
      const std::string chunk = file.readUpTo(done, chunkBytes);
      StringRef packed = chunk;
      for (StringRef more; more = unpacker.next(packed), !more.empty() || !packed.empty();) {
        progress.report("Reading allocations", done + chunk.size() - packed.size(), file.size());
        pending += more;
        unpacked += more.size();
        StringRef rest = pending;
        for (size_t end = 0; (end = rest.find('\n')) != StringRef::npos; ++lines) {
          reader.add(rest.take_front(end).rtrim('\r'));
          rest = rest.drop_front(end + 1);
        }
        pending = rest.str();
        if (pending.size() > limits::nameBytes)
          fail("a line is longer than the limit of {0:N} bytes", limits::nameBytes);
        if (unpacked / limits::heaptrackCompressionRatio > file.size())
          fail("it unpacks to more than the limit of {0:N} times its size",
               limits::heaptrackCompressionRatio);
      }
    }
  } catch (const Error &error) {
    fail("{0}: cannot use this file of heaptrack: line {1}: {2}", file.name(), lines + 1,
         error.what());
  }
  reader.finish();
  set.recording.allocations.origin = Allocations::Origin::Heaptrack;
  if (!pending.empty() || !unpacker.isAtEnd())
    set.recording.problems.push_back(Problem::warning(Problem::Code::HeaptrackCutShort));
}

} // namespace heatlens
