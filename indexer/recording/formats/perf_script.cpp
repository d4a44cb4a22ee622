#include "indexer/recording/formats/perf_script.h"

#include "indexer/profile/limits.h"
#include "indexer/recording/formats/perf_script_line.h"
#include "indexer/recording/formats/text_lines.h"
#include "indexer/recording/stacks/sample_choice.h"

namespace heatlens {
namespace {

using llvm::StringRef;
using perf_script::Header;

/// The kernel's limit. Such a name may hold a line break.
constexpr size_t longestThreadName = 15;

/// perf prints a frame's address right-aligned in 16 columns.
bool isPlainlyFrame(StringRef line) {
  return line.size() > 17 && line[0] == '\t' && line[17] == ' ' && llvm::isHexDigit(line[16]) &&
         llvm::all_of(line.substr(1, 16).ltrim(), llvm::isHexDigit);
}

/// Turns the frames of samples into addresses of a set.
class FrameTable {
public:
  explicit FrameTable(StackSet &set) : set_(set) {}

  void addMapping(const perf_script::Mapping &mapping, StringRef process) {
    if (mapping.path.starts_with("/") && !(mapping.start >> 63))
      mappings_[set_.moduleOfMapping(mapping.path)].push_back(
          {process.str(), mapping.start, mapping.size, mapping.offset});
  }

  /// `lines` are those of one address: what is inlined there, and then its symbol. The result is
  /// none for junk. `process` is empty for a frame of a stack.
  uint32_t intern(StringRef lines, StringRef process, bool isUnderUser) {
    key_.assign(isUnderUser ? "u" : "k");
    key_.append(process).append("\n").append(lines);
    const auto [known, isNew] = known_.try_emplace(key_, none);
    if (isNew)
      known->second = add(lines, process, isUnderUser);
    return known->second;
  }

  bool isInKernel(uint32_t id) const { return id != none && set_.addresses[id].value >> 63; }

  /// A stack has file offsets or addresses in memory, by the version of perf. The mappings tell.
  void finish() {
    const size_t mapped = llvm::count_if(
        pending_, [](const Pending &frame) { return frame.isInStack && frame.offset.has_value(); });
    const bool areInMemory =
        mapped * 10 > size_t(llvm::count_if(pending_, std::mem_fn(&Pending::isInStack))) * 9;
    for (const Pending &frame : pending_) {
      StackAddress &address = set_.addresses[frame.address];
      if (frame.isInStack && !areInMemory) {
        address.kind = StackAddress::Kind::FileOffset;
      } else if (frame.offset) {
        address.kind = StackAddress::Kind::FileOffset;
        address.value = *frame.offset;
      }
    }
  }

private:
  struct Mapping {
    std::string process;
    uint64_t start;
    uint64_t size;
    uint64_t offset;
  };
  /// An address in a file whose mappings are listed.
  struct Pending {
    uint32_t address;
    bool isInStack;
    std::optional<uint64_t> offset;
  };

  uint32_t add(StringRef lines, StringRef process, bool isUnderUser) {
    StackAddress address = {.isReturn = isUnderUser};
    perf_script::Frame frame;
    for (const StringRef line : llvm::split(lines, '\n')) {
      frame = perf_script::parseFrame(line).value_or(perf_script::Frame());
      address.inlinedHints.push_back(frame.symbol.str());
    }
    address.inlinedHints.pop_back();
    address.value = frame.address;
    address.hint = frame.symbol;
    address.hintOffset = frame.offset.value_or(StackAddress::noOffset);
    const bool isHigh = frame.address >> 63 || frame.path.starts_with("[kernel");
    const bool hasFile =
        !frame.path.empty() && !frame.isInlined() && frame.path != StackSet::unknown;
    if (frame.symbol.empty() && (isHigh ? isUnderUser : !hasFile))
      return none;
    if (isHigh) {
      address.value |= uint64_t(1) << 63;
      address.module =
          set_.moduleAt(frame.symbol.starts_with("bpf_prog_") || frame.path.starts_with("bpf_prog_")
                            ? StackSet::jit
                            : StackSet::kernel);
    } else {
      address.module = set_.moduleOfMapping(hasFile ? frame.path : "");
      address.isInAnyModule = !hasFile;
      address.kind = process.empty() && !(frame.address >> 32) ? StackAddress::Kind::Either
                                                               : StackAddress::Kind::Runtime;
      if (const auto listed = mappings_.find(address.module); listed != mappings_.end())
        pending_.push_back({uint32_t(set_.addresses.size()), process.empty(),
                            offsetIn(listed->second, address.value, process)});
    }
    set_.addresses.push_back(std::move(address));
    return set_.addresses.size() - 1;
  }

  /// A forked child has the mappings of its parent.
  static std::optional<uint64_t> offsetIn(llvm::ArrayRef<Mapping> mappings, uint64_t address,
                                          StringRef process) {
    const Mapping *found = nullptr;
    for (const Mapping &mapping : mappings)
      if (address - mapping.start < mapping.size &&
          (!found || found->process != process || mapping.process == process))
        found = &mapping;
    return found ? std::optional(address + found->offset - found->start) : std::nullopt;
  }

  StackSet &set_;
  std::map<uint32_t, std::vector<Mapping>> mappings_;
  llvm::StringMap<uint32_t> known_;
  std::vector<Pending> pending_;
  std::string key_;
};

class ScriptReader {
public:
  ScriptReader(const InputFile &file, const RecordingOptions &options, StackSet &set)
      : file_(file), set_(set), choice_(options, set), frames_(set) {}

  void readLine(StringRef line, uint64_t number) {
    if (isPlainlyFrame(line) && nameStart_.empty())
      return addFrame(line);
    // Without times, most samples have the header of the one before.
    if (line != headerLine_)
      header_ = perf_script::parseHeader(headerLine_ = line);
    if (header_) {
      if (!nameStart_.empty() && nameStart_.size() + header_->name.size() > longestThreadName)
        reject();
      finishSample();
      header_->rest.starts_with("PERF_RECORD_") ? addRecord(*header_) : startSample(*header_);
      nameStart_.clear();
    } else if (line.trim().empty() || line.starts_with("#") || line.starts_with("PERF_RECORD_")) {
      return;
    } else if (llvm::isSpace(line.front()) && samples_ > 0) {
      // An editor may have turned the tab into spaces. Source lines, from -F +srcline, are skipped.
      if ((line.starts_with("\t") || line.rtrim().ends_with(")")) && perf_script::parseFrame(line))
        addFrame(line);
    } else {
      nameLine_ = nameStart_.empty() ? number : nameLine_;
      nameStart_ += line.ltrim().str() + "\n";
      if (nameStart_.size() > longestThreadName)
        reject();
    }
  }

  void finish() {
    if (!nameStart_.empty())
      reject();
    finishSample();
    frames_.finish();
    choice_.finish(file_.name());
    if (lost_ > 0)
      set_.recording.problems.push_back(lostSamplesProblem(lost_, samples_));
  }

private:
  void addRecord(const Header &header) {
    if (const auto mapping = perf_script::parseMapping(header.rest))
      frames_.addMapping(*mapping, header.process);
    else if (uint64_t lost = 0;
             !header.rest.split("PERF_RECORD_LOST lost ").second.getAsInteger(10, lost))
      addCount(lost_, lost);
  }

  void startSample(const Header &header) {
    const StringRef name = header.event.empty() ? "samples" : header.event;
    const auto [event, isNew] = events_.try_emplace(name, events_.size());
    if (isNew)
      choice_.addEvent(name, header.period.has_value());
    std::string &processName = processNames_[header.process];
    if (header.process == header.thread || processName.empty())
      processName = nameStart_ + header.name.str();
    ++samples_;
    isWanted_ = choice_.takes(event->second, [&] {
      return SampleChoice::Thread{header.process.str(), header.thread.str(), processName,
                                  nameStart_ + header.name.str()};
    });
    weight_ = header.period.value_or(1);
    if (isWanted_)
      set_.addToThread(header.thread, nameStart_ + header.name.str(), weight_);
    isUnderUser_ = false;
    // Tracepoints print their fields here, and have their address in the stack.
    if (isWanted_ && (header.rest.ends_with(")") || !header.rest.contains('=')) &&
        perf_script::parseFrame(header.rest))
      push(frames_.intern(header.rest, header.process, false));
  }

  /// What is inlined at an address comes on lines of its own before it. perf may call them all
  /// inlined, and then only the next address shows where they end.
  void addFrame(StringRef line) {
    if (!isWanted_)
      return;
    line = line.trim();
    if (!inlined_.empty() && llvm::getToken(inlined_).first != llvm::getToken(line).first)
      finishAddress();
    inlined_.append(inlined_.empty() ? "" : "\n").append(line);
    if (!line.ends_with("(inlined)"))
      finishAddress();
  }

  void finishAddress() {
    if (!inlined_.empty())
      push(frames_.intern(inlined_, "", isUnderUser_));
    inlined_.clear();
  }

  void push(uint32_t id) {
    // Under the kernel is the instruction that was interrupted.
    isUnderUser_ |= !frames_.isInKernel(id);
    if (stack_.size() < limits::contextDepth &&
        (id != none || stack_.empty() || stack_.back() != none))
      stack_.push_back(id);
  }

  void finishSample() {
    finishAddress();
    if (std::exchange(isWanted_, false)) {
      set_.closeGaps(stack_);
      addCount(set_.stacks[stack_], weight_);
    }
    stack_.clear();
  }

  [[noreturn]] void reject() const {
    fail("{0}:{1}: expected a sample as 'perf script' prints it", file_.name(), nameLine_);
  }

  const InputFile &file_;
  StackSet &set_;
  SampleChoice choice_;
  FrameTable frames_;
  llvm::StringMap<uint32_t> events_;
  llvm::StringMap<std::string> processNames_;
  uint64_t samples_ = 0;
  uint64_t lost_ = 0;

  std::string headerLine_;
  std::optional<Header> header_;
  /// Lines that can only be the start of a thread's name.
  std::string nameStart_;
  uint64_t nameLine_ = 0;

  std::vector<uint32_t> stack_;
  std::string inlined_;
  uint64_t weight_ = 0;
  bool isWanted_ = false;
  bool isUnderUser_ = false;
};

} // namespace

bool looksLikePerfScript(StringRef start) {
  size_t nameBytes = 0;
  for (const StringRef line : splitLines(start)) {
    if (perf_script::parseHeader(line))
      return !line.contains('\0');
    if (!line.trim().empty() && !line.starts_with("#") &&
        (nameBytes += line.ltrim().size() + 1) > longestThreadName)
      break;
  }
  return false;
}

void readPerfScript(const InputFile &file, const RecordingOptions &options, StackSet &set,
                    const Progress &progress) {
  ScriptReader reader(file, options, set);
  forEachLine(file, progress,
              [&](StringRef line, uint64_t number) { reader.readLine(line, number); });
  reader.finish();
}

} // namespace heatlens
