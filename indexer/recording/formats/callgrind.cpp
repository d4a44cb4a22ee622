#include "indexer/recording/formats/callgrind.h"

#include "indexer/binary/binary_file.h"
#include "indexer/profile/record.h"
#include "indexer/recording/formats/text_lines.h"

namespace heatlens {
namespace {

/// The file has no build ids, so only their times can tell that its addresses still hold.
bool isUnchanged(const std::string &binary, const InputFile &profile) {
  const FileStamp stamp = FileStamp::of(binary);
  return binary.starts_with('/') && stamp.size > 0 &&
         stamp.modifiedNanoseconds <= profile.stamp().modifiedNanoseconds &&
         looksLikeProgram(InputFile(binary).readUpTo(0, 64));
}

SourceFrame frameOf(const CallgrindCounts &counts, const CallgrindCounts::Place &place,
                    StackSet &set) {
  const auto fileOf = [&](uint32_t name) {
    return name == 0 ? none : set.files.internFile(counts.names[name]);
  };
  const auto first = counts.firstLines.find({place.function, place.functionFile});
  return {.function = counts.names[place.function],
          .functionFile = fileOf(place.functionFile),
          .functionLine = first == counts.firstLines.end() ? 0 : first->second,
          .file = fileOf(place.file),
          .line = place.line};
}

} // namespace

void addCallgrindFile(const InputFile &file, CallgrindCounts &counts, const Progress &progress) {
  CallgrindParser parser(file.name(), counts);
  forEachLine(file, progress,
              [&](llvm::StringRef line, uint64_t number) { parser.addLine(line, number); });
  parser.finish();
}

void readCallgrind(const InputFile &file, const RecordingOptions &options, StackSet &set,
                   const Progress &progress) {
  if (!(options.process + options.thread).empty())
    fail("{0}: a file of Callgrind does not tell processes or threads apart", file.name());
  CallgrindCounts counts = {.event = options.event};
  addCallgrindFile(file, counts, progress);
  set.metric = Metric::named(counts.event == "Ir" ? Metric::Kind::Instructions
                                                  : Metric::Kind::SimulatedEvent,
                             counts.event);
  set.recording.events = counts.events;
  for (const llvm::StringRef word : llvm::split(counts.command, ' '))
    set.recording.command.push_back(word.str());

  // The debug information also knows what is inlined where.
  std::set<std::string> withAddresses;
  for (const auto &[path, object] : counts.objects) {
    const uint32_t module = set.moduleAt(path.empty() ? StackSet::unknown.str() : path);
    const CodeLayout layout = isUnchanged(path, file) && !isSystemFile(path)
                                  ? BinaryFile(path).codeLayout()
                                  : CodeLayout();
    for (const auto &[place, count] : object.costs) {
      StackAddress address = {.module = module};
      if (const auto offset = place.address ? layout.offsetOf(place.address) : std::nullopt) {
        address.value = *offset;
        withAddresses.insert(path);
      } else {
        address.frames = {frameOf(counts, place, set)};
      }
      set.stacks[{uint32_t(set.addresses.size())}] = count;
      set.addresses.push_back(std::move(address));
      addCount(set.samples, count);
    }
  }
  if (set.samples == 0)
    fail("{0}: it has no counts of {1}", file.name(), set.metric.name);

  if (set.metric.kind == Metric::Kind::Instructions && counts.hasJumps && !withAddresses.empty())
    set.recording.counted =
        counts.exact([&](const std::string &path) { return withAddresses.contains(path); });
  std::vector<Problem> &problems = set.recording.problems;
  problems.push_back(Problem::info(Problem::Code::CallgrindHasNoStacks));
  if (!counts.isWhole)
    problems.push_back(Problem::warning(Problem::Code::CallgrindCutShort));
}

} // namespace heatlens
