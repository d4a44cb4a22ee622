#include "queries/findings.h"

#include "indexer/names/names.h"
#include "indexer/support/units.h"
#include "providers/data/data_heat.h"
#include "providers/hotness/costliest.h"
#include "providers/ports/hot_loops.h"
#include "queries/waits.h"

#include <llvm/ADT/StringSet.h>

namespace heatlens {
namespace {

using Kind = Finding::Kind;

/// Nobody would start with a smaller one.
constexpr double leastShare = 0.01;

std::optional<SourceLine> lineOf(const InstructionTable::Source &source, const Snapshot &snapshot,
                                 const Progress &progress) {
  if (source.path.empty() || !llvm::sys::fs::exists(source.path))
    return std::nullopt;
  return SourceLine{snapshot.sources->open(source.path, progress), source.line};
}

std::string textOf(const SourceLine &line) {
  const std::vector<llvm::StringRef> lines = splitLines(line.file->content);
  return line.line - 1 < lines.size() ? printable(lines[line.line - 1].trim().take_front(200)) : "";
}

class Finder {
public:
  Finder(const Snapshot &snapshot, CurrentLines &edits, const Progress &progress)
      : snapshot_(snapshot), index_(*snapshot.sources->index()), edits_(edits),
        progress_(progress) {}

  std::vector<Finding> find(size_t limit) {
    if (!index_.info().isRecording() || index_.metric().isOfHeap()) {
      for (const HotLine &line : costliestLines(snapshot_, Scope::Project, limit, progress_))
        add(Kind::Line, line.place, line.cost);
    } else {
      addLoops();
      addSpending();
      addData();
      if (index_.metric().kind == Metric::Kind::CpuTime)
        addWaitsAndHiddenTime();
    }
    for (Finding &finding : findings_) {
      finding.share = double(finding.time) / whole_;
      finding.time /= std::max(1U, index_.recording().runs);
      for (Finding::Line &line : finding.lines)
        line.share /= whole_;
    }
    std::ranges::stable_sort(findings_, std::greater(), &Finding::share);
    const size_t notable =
        llvm::count_if(findings_, [](const Finding &each) { return each.share >= leastShare; });
    // A flat profile still has a place to start.
    findings_.resize(std::min({limit, findings_.size(), std::max<size_t>(notable, 1)}));
    return std::move(findings_);
  }

private:
  Finding &add(Kind kind, const SourceLine &line, uint64_t time) {
    findings_.push_back({kind, edits_.follow(line), 0, time, textOf(line)});
    return findings_.back();
  }

  void addLoops() {
    if (!index_.recording().counted.measuresCycles() || !snapshot_.pin.steps.empty())
      return;
    for (const PlacedLoop &loop : askLoops(snapshot_, edits_, progress_).loops) {
      const LoopModel &model = loop.model();
      for (const auto &[row, breakdown] : loop.table->libraryCalls)
        if (const uint32_t source = loop.table->rows[row].source; source != none)
          libraryCalls_[{loop.table->sources[source].path, loop.table->sources[source].line}] =
              breakdown;
      if (!model.measured || !model.measured->selfCauses)
        continue;
      // Its page faults are in a finding of their own.
      const double inKernel = model.measured->selfCauses->breakdown[Cause::Kernel];
      findings_.push_back(
          {.kind = model.isOutsideLoops ? Kind::Function : Kind::Loop,
           .place = loop.place,
           .time = uint64_t(double(model.selfCount) * (1 - inKernel)),
           .source = model.source == none ? "" : loop.table->sources[model.source].text,
           .loop = loop,
           .breakdown = model.measured->selfCauses->breakdown});
      hasLoops_ = true;
      if (placeAtUsersLine(findings_.back())) {
        withFindings_.insert(stemOf(loop.table->name));
      } else {
        // Its time is in the finding of the line that calls it.
        libraryFunctions_.try_emplace(stemOf(loop.table->name), *findings_.back().breakdown);
        findings_.pop_back();
      }
    }
  }

  /// A loop of a library's header is the user's only where it was inlined. Returns whether it is.
  bool placeAtUsersLine(Finding &finding) {
    const auto isUsers = [&](const std::string &path) {
      return !path.empty() && snapshot_.sources->inputs().isProjectFile(path);
    };
    if (finding.place && isUsers(finding.place->path))
      return true;
    const InstructionTable &table = *finding.loop->table;
    std::map<uint32_t, uint64_t> times;
    for (const InstructionTable::Row &row : table.rows)
      if (std::ranges::binary_search(finding.loop->model().sources, row.source) &&
          isUsers(table.sources[row.source].path))
        times[row.source] += row.weight;
    if (times.empty())
      return false;
    const InstructionTable::Source &source =
        table.sources[std::ranges::max_element(times, {}, [](const auto &entry) {
                        return entry.second;
                      })->first];
    if (const std::optional<SourceLine> line = lineOf(source, snapshot_, progress_)) {
      finding.place = edits_.follow(*line);
      finding.source = source.text;
    }
    return true;
  }

  void addSpending() {
    using Spent = LineSpending::Kind;
    // The allocator's time is often spread thinly.
    constexpr double leastShareOfLine = 0.0005;
    std::map<Spent, size_t> gathered;
    for (const LineSpending &spent : spendingByLine(snapshot_, leastShareOfLine, progress_)) {
      if (spent.kind == Spent::Allocator || spent.kind == Spent::PageFaults) {
        const auto [position, isNew] = gathered.try_emplace(spent.kind, findings_.size());
        if (isNew)
          add(spent.kind == Spent::Allocator ? Kind::Allocator : Kind::PageFaults, spent.line, 0);
        Finding &finding = findings_[position->second];
        finding.time += spent.time;
        finding.lines.push_back({edits_.follow(spent.line), double(spent.time)});
      } else if (spent.kind == Spent::Kernel) {
        add(Kind::SystemCalls, spent.line, spent.time).callee = spent.callee;
      } else if (spent.kind == Spent::Library && !withFindings_.contains(symbolOf(spent))) {
        addCall(spent);
      } else if (spent.kind == Spent::OwnCode && !hasLoops_) {
        add(Kind::Line, spent.line, spent.time);
      }
    }
  }

  void addCall(const LineSpending &spent) {
    Finding &finding = add(Kind::Call, spent.line, spent.time);
    finding.callee = spent.callee;
    if (const auto found = libraryCalls_.find({spent.line.file->path, spent.line.line});
        found != libraryCalls_.end())
      finding.breakdown = found->second;
    if (const auto found = libraryFunctions_.find(symbolOf(spent));
        found != libraryFunctions_.end())
      finding.breakdown = found->second;
  }

  void addData() {
    if (!snapshot_.pin.steps.empty())
      return;
    // Reading all variables takes a while, and a plain recording is to answer at once.
    const bool isThorough = index_.recording().counted.measuresCycles();
    const DataHeat heat =
        dataHeatOf(snapshot_, isThorough ? DataScope::All : DataScope::Sharing, progress_);
    for (const SharingHeat &sharing : heat.sharing)
      addSharing(sharing);
    if (isThorough)
      addSpills(heat);
  }

  void addSharing(const SharingHeat &sharing) {
    std::optional<size_t> position;
    for (const SharingHeat::Party &party : sharing.parties) {
      if (party.line.path.empty())
        continue;
      const SourceLine line = {snapshot_.sources->open(party.line.path, progress_),
                               party.line.line};
      if (!position) {
        position = findings_.size();
        add(sharing.isFalse ? Kind::FalseSharing : Kind::TrueSharing, line, sharing.cost);
      }
      findings_[*position].lines.push_back(
          {edits_.follow(line), 0, party.name, party.stores, party.threads});
    }
  }

  void addSpills(const DataHeat &heat) {
    std::optional<size_t> position;
    for (const SpillHeat &spill : heat.spills) {
      if (!snapshot_.sources->inputs().isProjectFile(spill.line.path))
        continue;
      const SourceLine line = {snapshot_.sources->open(spill.line.path, progress_),
                               spill.line.line};
      if (!position) {
        position = findings_.size();
        add(Kind::Spills, line, 0);
      }
      findings_[*position].time += spill.cost;
      findings_[*position].lines.push_back({edits_.follow(line), double(spill.cost), spill.name});
    }
  }

  llvm::StringRef symbolOf(const LineSpending &spent) const {
    return spent.symbol == none ? "" : stemOf(index_.storedName(spent.symbol));
  }

  void addWaitsAndHiddenTime() {
    const Recording &recording = index_.recording();
    if (index_.metric().leavesOutKernel && snapshot_.pin.steps.empty()) {
      findings_.push_back({.kind = Kind::Kernel, .time = recording.notSampled});
      whole_ += double(recording.notSampled);
    }
    if (!recording.waiting.isKnown())
      return;
    const std::vector<LineWait> waits = askWaits(snapshot_, edits_, progress_).waits;
    const auto isPlaced = [](const Finding &finding) { return finding.place.has_value(); };
    const auto hasLine = [](const LineWait &wait) { return wait.place.line.has_value(); };
    // Beside the user's code, a wait without a line is a library's or another program's, such as
    // that of `cat` at a full pipe.
    const bool hasUsersCode = llvm::any_of(findings_, isPlaced) || llvm::any_of(waits, hasLine);
    for (const LineWait &wait : waits) {
      const bool isOfProgram = hasUsersCode ? hasLine(wait) : wait.place.function != none;
      if (isOfProgram && !wait.isIdle && wait.kind != WaitKind::Join &&
          isNotableWait(wait.time, recording.waiting))
        addWait(wait);
    }
  }

  void addWait(const LineWait &wait) {
    if (wait.place.line)
      add(Kind::Wait, *wait.place.line, wait.time).wait = wait;
    else
      findings_.push_back({.kind = Kind::Wait, .time = wait.time, .wait = wait});
    whole_ += double(wait.time);
  }

  const Snapshot &snapshot_;
  const ProfileIndex &index_;
  CurrentLines &edits_;
  const Progress &progress_;
  std::vector<Finding> findings_;
  bool hasLoops_ = false;
  std::map<LocalLine, Breakdown> libraryCalls_;
  /// By symbol. A library's template is compiled into the user's binary, and measured there.
  llvm::StringMap<Breakdown> libraryFunctions_;
  llvm::StringSet<> withFindings_;
  double whole_ = double(std::max<uint64_t>(1, index_.info().totalSamples));
};

} // namespace

LoopsAnswer askLoops(const Snapshot &snapshot, CurrentLines &edits, const Progress &progress) {
  LoopsAnswer answer = {snapshot.sources->index()};
  if (!answer.index->info().isRecording())
    fail("{0}: loops are listed for a recording, and this is a sample profile. Use 'heatlens "
         "ports', or make a recording with 'heatlens record --counts'",
         answer.index->file().name());
  for (const FilePorts::Loop &loop : hotLoops({answer.index, snapshot.sources}, progress)) {
    PlacedLoop &placed = answer.loops.emplace_back(PlacedLoop{loop});
    const auto follow = [&](uint32_t source) -> std::optional<FollowedLine> {
      const std::optional<SourceLine> line =
          lineOf(loop.table->sources[source], snapshot, progress);
      return line ? std::optional(edits.follow(*line)) : std::nullopt;
    };
    if (loop.model().source != none)
      placed.place = follow(loop.model().source);
    placed.isStale = llvm::any_of(loop.model().sources, [&](uint32_t source) {
      return snapshot.sources->inputs().isProjectFile(loop.table->sources[source].path) &&
             follow(source).value_or(FollowedLine()).isStale;
    });
  }
  return answer;
}

FindingsAnswer askFindings(const Snapshot &snapshot, CurrentLines &edits, size_t limit,
                           const Progress &progress) {
  FindingsAnswer answer = {snapshot.sources->index(),
                           Finder(snapshot, edits, progress).find(limit)};
  if (answer.index->recording().allocations.isKnown())
    answer.allocations = askAllocations(snapshot, edits, progress);
  return answer;
}

} // namespace heatlens
