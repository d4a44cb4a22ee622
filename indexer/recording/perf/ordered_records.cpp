#include "indexer/recording/perf/ordered_records.h"

#include "indexer/recording/perf/record_stream.h"

namespace heatlens::perf {
namespace {

/// Each CPU has a buffer, and perf copies them in turn, so the file is not in the order of time.
class Queue {
public:
  explicit Queue(llvm::function_ref<void(const Record &)> visit) : visit_(visit) {}

  void add(const Record &record, uint64_t time) {
    entries_.push_back({time, bytes_.size(), record.type, record.flags, record.body.size()});
    bytes_.append(record.body);
    needsOrder_ |= record.type != RecordType::Sample;
    latest_ = std::max(latest_, time);
    // Old versions of perf and its threads mark no rounds.
    if (bytes_.size() + entries_.size() * sizeof(Entry) > mostBytes) {
      sort();
      visitUpTo(entries_[entries_.size() / 2].time);
    }
  }

  /// A round copies every buffer, so nothing older than the round before it is still to come.
  void endRound() { visitUpTo(std::exchange(latestOfLastRound_, latest_)); }

  void visitUpTo(uint64_t time) {
    if (std::exchange(needsOrder_, false))
      sort();
    size_t kept = 0;
    keptBytes_.clear();
    for (Entry entry : entries_) {
      const llvm::StringRef body(bytes_.data() + entry.offset, entry.size);
      if (entry.time <= time) {
        visit_({entry.type, entry.flags, body});
        continue;
      }
      needsOrder_ |= entry.type != RecordType::Sample;
      entry.offset = keptBytes_.size();
      keptBytes_.append(body);
      entries_[kept++] = entry;
    }
    entries_.resize(kept);
    bytes_.swap(keptBytes_);
  }

private:
  static constexpr size_t mostBytes = 64 << 20;

  struct Entry {
    uint64_t time;
    size_t offset;
    RecordType type;
    uint16_t flags;
    size_t size;
  };

  void sort() {
    if (!std::ranges::is_sorted(entries_, {}, &Entry::time))
      std::ranges::stable_sort(entries_, {}, &Entry::time);
  }

  llvm::function_ref<void(const Record &)> visit_;
  std::vector<Entry> entries_;
  std::string bytes_;
  std::string keptBytes_;
  bool needsOrder_ = false;
  uint64_t latest_ = 0;
  uint64_t latestOfLastRound_ = 0;
};

struct Source {
  RecordStream stream;
  uint64_t time = 0;
};

std::vector<Source> sourcesOf(const InputFile &file, const Header &header) {
  std::vector<Source> sources;
  sources.push_back(
      {{InputFile(file.pathForWorkers(), file.name()), header.dataBegin, header.dataEnd}});
  const bool isFolder = llvm::sys::fs::is_directory(file.name());
  const llvm::StringRef folder = isFolder ? file.name() : llvm::sys::path::parent_path(file.name());
  for (unsigned part = 0; header.isFolder || isFolder; ++part) {
    const std::string path = joinPath(folder, text("data.{0}", part));
    if (!llvm::sys::fs::exists(path) && (part > 0 || !header.isFolder))
      break;
    InputFile opened(path);
    const uint64_t size = opened.size();
    sources.push_back({{std::move(opened), 0, size}});
  }
  return sources;
}

} // namespace

bool forEachRecord(const InputFile &file, Header &header, const Progress &progress,
                   llvm::function_ref<void(const Record &)> visit) {
  constexpr unsigned recordsPerTurn = 1024;
  constexpr uint64_t ended = UINT64_MAX;
  std::vector<Source> sources = sourcesOf(file, header);
  Queue queue(visit);
  for (;;) {
    auto &[stream, time] = *std::ranges::min_element(sources, {}, &Source::time);
    if (time == ended)
      break;
    progress.report("Reading samples", stream.position(), stream.file().size());
    try {
      for (unsigned turn = 0; turn < recordsPerTurn && time != ended; ++turn) {
        const std::optional<Record> record = stream.next();
        if (!record) {
          time = ended;
        } else if (record->type < RecordType::Attribute) {
          // One without a time stays behind the record before it.
          if (const uint64_t own = header.timeOf(*record); own != 0 && own != ended)
            time = own;
          queue.add(*record, time);
        } else if (record->type == RecordType::OwnJournal) {
          visit(*record);
        } else if (record->type != RecordType::FinishedRound) {
          header.add(*record);
        } else if (sources.size() == 1) {
          queue.endRound();
        }
      }
    } catch (const Error &error) {
      fail("before offset {0}{1}, {2}", stream.position(),
           stream.file().name() == file.name() ? "" : " of " + stream.file().name(), error.what());
    }
  }
  queue.visitUpTo(ended);
  return llvm::none_of(sources, [](const Source &source) { return source.stream.isCut(); });
}

} // namespace heatlens::perf
