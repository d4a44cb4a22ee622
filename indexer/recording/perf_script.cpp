#include "indexer/recording/perf_script.h"

#include "indexer/profile/limits.h"

namespace heatlens {
namespace {

using llvm::StringRef;

bool isNumber(StringRef word, StringRef extra = "") {
  return !word.empty() &&
         llvm::all_of(word, [&](char next) { return llvm::isDigit(next) || extra.contains(next); });
}

/// "comm pid/tid [cpu] time: period event:", and then an address or a record.
struct Header {
  StringRef name;
  StringRef process;
  StringRef thread;
  std::optional<uint64_t> period;
  StringRef event;
  StringRef rest;
};

std::optional<Header> parseHeader(StringRef line) {
  line = line.trim();
  // A name may hold spaces and digits, so each later word is tried as the id.
  for (StringRef next = llvm::getToken(line).second; !next.empty();) {
    Header header = {line.drop_back(next.size())};
    StringRef word;
    std::tie(word, next) = llvm::getToken(next);
    if (!isNumber(word, "/-"))
      continue;
    std::tie(header.process, header.thread) =
        word.contains('/') ? word.split('/') : std::pair(word, word);
    header.rest = next;
    const auto take = [&](const auto &fits) {
      const auto [candidate, after] = llvm::getToken(header.rest);
      return fits(candidate) ? (header.rest = after, candidate) : StringRef();
    };
    take([](StringRef cpu) { return cpu.starts_with("[") && isNumber(cpu, "[]-"); });
    const StringRef time =
        take([](StringRef seconds) { return seconds.ends_with(":") && isNumber(seconds, ".:"); });
    if (uint64_t period = 0;
        !take([](StringRef count) { return isNumber(count); }).getAsInteger(10, period))
      header.period = period;
    header.event = take([](StringRef event) {
                     return event.ends_with(":") && !isNumber(event, ".:") &&
                            !event.starts_with("PERF_RECORD_");
                   }).rtrim(':');
    header.rest = header.rest.ltrim();
    if (!header.event.empty() || header.rest.starts_with("PERF_RECORD_") ||
        (!time.empty() && header.period))
      return header;
  }
  return std::nullopt;
}

class ScriptReader {
public:
  ScriptReader(const InputFile &file, const RecordingOptions &options, StackSet &set)
      : file_(file), options_(options), set_(set) {}

  void readLine(StringRef line) {
    ++lineNumber_;
    if (line.starts_with("\t") && (line.ends_with(")") || !line.trim().empty()))
      return addFrame(line.ends_with(")") ? line : line.rtrim(), true);
    if (line.empty() || line.starts_with("#"))
      return;
    // Without times, most samples have the header of the one before.
    if (line != headerLine_)
      header_ = parseHeader(headerLine_ = line);
    const std::optional<Header> &header = header_;
    if (!header && line.trim().empty())
      return;
    // An editor may have turned the tab into spaces. Source lines, from -F +srcline, are skipped.
    if (!header && line.starts_with(" ") && set_.samples + skipped_ > 0)
      return line.rtrim().ends_with(")") ? addFrame(line.trim(), true) : void();
    if (!header)
      reject("expected a sample as 'perf script' prints it");
    finishSample();
    header->rest.starts_with("PERF_RECORD_") ? addMapping(*header) : startSample(*header);
  }

  void finishSample() {
    if (std::exchange(isWanted_, false)) {
      if (stack_.empty())
        addFrame("0 ([unknown])", true, true);
      addCount(set_.stacks[stack_], weight_);
    }
    stack_.clear();
  }

  void finish() {
    finishSample();
    if (set_.samples > 0)
      return;
    if (skipped_ == 0)
      fail("{0}: the recording has no samples; let the program run for longer", file_.name());
    fail("{0}: no sample has the chosen event, process and thread. The events are: {1}. Some "
         "threads are: {2}",
         file_.name(), llvm::join(set_.recording.events, ", "), llvm::join(someThreads_, ", "));
  }

private:
  struct Mapping {
    std::string process;
    uint64_t start;
    uint64_t size;
    uint64_t offset;
  };

  /// "PERF_RECORD_MMAP2 7/7: [0x5600(0xf7000) @ 0x9000 fe:00 1 2]: r-xp /bin/app"
  void addMapping(const Header &header) {
    const auto [range, rest] = header.rest.split(": [").second.split("]: ");
    Mapping mapping = {header.process.str()};
    if (header.rest.starts_with("PERF_RECORD_MMAP") &&
        !range.split('(').first.getAsInteger(0, mapping.start) &&
        !range.split('(').second.split(')').first.getAsInteger(0, mapping.size) &&
        !range.split("@ ").second.split(' ').first.getAsInteger(0, mapping.offset))
      mappings_[rest.split(' ').second].push_back(mapping);
  }

  void startSample(const Header &header) {
    const StringRef event = header.event.empty() ? "samples" : header.event;
    std::vector<std::string> &events = set_.recording.events;
    if (!llvm::is_contained(events, event))
      events.push_back(event.str());
    if (set_.event.empty() && (options_.event.empty() || event == options_.event ||
                               event.split(':').first == options_.event)) {
      set_.event = event;
      set_.isTime =
          header.period && (event.starts_with("cpu-clock") || event.starts_with("task-clock"));
    }
    process_ = header.process;
    std::string &processName = processNames_[process_];
    if (header.process == header.thread || processName.empty())
      processName = header.name;
    isWanted_ = event == set_.event &&
                (options_.process.empty() || options_.process == process_ ||
                 options_.process == processName) &&
                (options_.thread.empty() || options_.thread == header.thread ||
                 options_.thread == header.name);
    ++(isWanted_ ? set_.samples : skipped_);
    if (!isWanted_ && someThreads_.size() < 8)
      someThreads_.insert(text("{0} {1}/{2}", header.name, header.process, header.thread));
    weight_ = header.period.value_or(1);
    wasInKernel_ = false;
    // Tracepoints print their fields here, and have their address in the stack.
    if (header.rest.ends_with(")") &&
        llvm::all_of(llvm::getToken(header.rest).first, llvm::isHexDigit))
      addFrame(header.rest, false);
  }

  /// perf gives the addresses of a call stack as file offsets, and a lone one as it was in memory.
  void addFrame(StringRef line, bool isInStack, bool isForced = false) {
    if ((!isWanted_ && !isForced) || line.ends_with("(inlined)") ||
        stack_.size() >= limits::contextDepth)
      return;
    // Under the kernel is the instruction that was interrupted.
    const bool isReturn = !stack_.empty() && !wasInKernel_;
    const auto [known, isNew] = (isInStack ? known_[isReturn] : knownByProcess_[process_])
                                    .try_emplace(line, set_.addresses.size());
    if (isNew)
      set_.addresses.push_back(parseFrame(line, isInStack, isReturn));
    const bool isKernel = set_.addresses[known->second].module == kernel_;
    if (!(std::exchange(wasInKernel_, isKernel) && isKernel))
      stack_.push_back(known->second);
  }

  /// "50c33 symbol+0x103 (/bin/app)", where the symbol may be missing.
  StackAddress parseFrame(StringRef line, bool isInStack, bool isReturn) {
    auto [digits, rest] = llvm::getToken(line);
    StackAddress address = {.isReturn = isReturn};
    const size_t open = std::min(rest.rfind(" (/"), rest.rfind(" (["));
    if (digits.getAsInteger(16, address.value) || open == StringRef::npos)
      reject("expected an address and its file; save the output of 'perf script "
             "--show-mmap-events' with the default fields");
    const StringRef path = rest.drop_front(open + 2).drop_back();
    const auto [symbol, offset] = rest.take_front(open).trim().rsplit("+0x");
    if (!offset.getAsInteger(16, address.hintOffset))
      address.hint = symbol;
    if (address.value >> 63 || path.starts_with("[kernel") ||
        (path.contains(".ko") && path.contains("/modules/")))
      return {kernel_ = set_.moduleAt(StackSet::kernel)};
    if (path.starts_with("//anon") || path.starts_with("/memfd:") ||
        (path.contains("/perf-") && path.ends_with(".map")))
      return {set_.moduleAt(StackSet::jit)};
    address.module = set_.moduleAt(path);
    if (!isInStack)
      findFileOffset(address, path);
    return address;
  }

  /// A forked child has the mappings of its parent.
  void findFileOffset(StackAddress &address, StringRef path) {
    const Mapping *found = nullptr;
    for (const Mapping &mapping : mappings_[path])
      if (address.value - mapping.start < mapping.size &&
          (!found || found->process != process_ || mapping.process == process_))
        found = &mapping;
    if (found)
      address.value += found->offset - found->start;
    else
      address.kind = StackAddress::Kind::Runtime;
  }

  [[noreturn]] void reject(const char *cause) const {
    fail("{0}:{1}: {2}", file_.name(), lineNumber_, cause);
  }

  const InputFile &file_;
  const RecordingOptions &options_;
  StackSet &set_;
  uint64_t lineNumber_ = 0;
  std::string headerLine_;
  std::optional<Header> header_;
  uint64_t skipped_ = 0;
  std::set<std::string> someThreads_;
  llvm::StringMap<std::string> processNames_;
  llvm::StringMap<std::vector<Mapping>> mappings_;
  /// Addresses by their text, for sampled addresses and for return addresses.
  std::array<llvm::StringMap<uint32_t>, 2> known_;
  llvm::StringMap<llvm::StringMap<uint32_t>> knownByProcess_;
  uint32_t kernel_ = none;

  std::string process_;
  std::vector<uint32_t> stack_;
  uint64_t weight_ = 0;
  bool isWanted_ = false;
  bool wasInKernel_ = false;
};

} // namespace

bool looksLikePerfScript(StringRef start) {
  for (const StringRef line : splitLines(start))
    if (!line.trim().empty() && !line.starts_with("#"))
      return !line.contains('\0') && parseHeader(line);
  return false;
}

void readPerfScript(const InputFile &growing, const RecordingOptions &options, StackSet &set,
                    const Progress &progress, llvm::function_ref<bool()> waitForMore) {
  constexpr size_t chunkBytes = 1 << 20;
  ScriptReader reader(growing, options, set);
  bool isComplete = !waitForMore;
  for (uint64_t done = 0;;) {
    const InputFile file(growing.pathForWorkers(), growing.name());
    if (!isComplete && file.size() - done <= chunkBytes) {
      isComplete = !waitForMore();
      continue;
    }
    if (done >= file.size())
      break;
    progress.report("Reading samples", done, file.size());
    const std::string chunk = file.readUpTo(done, chunkBytes);
    const StringRef whole = done + chunk.size() == file.size()
                                ? StringRef(chunk)
                                : StringRef(chunk).take_front(chunk.rfind('\n') + 1);
    if (whole.empty())
      fail("{0}: a line is longer than the limit of {1:N} bytes", file.name(), chunkBytes);
    const std::vector<StringRef> lines = splitLines(whole);
    for (const StringRef line : llvm::drop_end(lines, lines.back().empty()))
      reader.readLine(line);
    done += whole.size();
  }
  reader.finish();
}

} // namespace heatlens
