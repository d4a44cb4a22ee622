#include "providers/hotness/comparison.h"

#include "indexer/profile/names.h"
#include "indexer/source/line_tracker.h"

#include <cmath>

namespace heatlens {
namespace {

/// One record of branches adds to hundreds of counts, so those are far from independent samples.
double independentSamples(const ProfileInfo &info) {
  constexpr double countsPerRecord = 256;
  return std::max(1.0, info.isRecording() ? double(info.recordedSamples)
                                          : double(info.totalSamples) / countsPerRecord);
}

/// A line, or a function that is always inlined, is only a part of a function of machine code.
enum class Extent { Whole, Part };

Change changeOf(uint64_t before, uint64_t after, Extent extent, const ProfileInfo &base,
                const ProfileInfo &current) {
  constexpr double deviations = 4;
  // Two runs also differ by caches and neighbours, however many samples they have.
  constexpr double runToRun = 0.05;
  // Which instruction an interrupt lands on depends on how busy the core is, so time moves between
  // the parts of a function from run to run.
  const double skid = extent == Extent::Part && current.isRecording() ? 1.0 / 500 : 0;
  constexpr double smallest = 0.005;
  Change change = {base.shareOf(before), current.shareOf(after)};
  const double share = (change.baseShare + change.share) / 2;
  const double spread = share * (1 - share);
  const double variance =
      spread * (1 / independentSamples(base) + 1 / independentSamples(current) + skid) +
      std::pow(runToRun * spread, 2);
  change.isSignificant =
      std::abs(change.difference()) > std::max(smallest, deviations * std::sqrt(variance));
  return change;
}

void forEachTotal(const ProfileIndex &index,
                  llvm::function_ref<void(const std::string &, uint64_t)> visit) {
  for (const auto &[name, weight] : index.recording().withInlined)
    visit(name, weight);
  for (FunctionId function = 0; function < index.functionCount() && !index.info().isRecording();
       ++function)
    if (const uint64_t total = index.totals(function).total)
      visit(index.name(function), total);
}

} // namespace

std::string Change::label() const { return signedPercent(difference()); }

void requireComparable(const ProfileIndex &base, const ProfileIndex &current) {
  if (base.info().isRecording() != current.info().isRecording())
    fail("{0}: its {1}, so it cannot be compared with {2}, whose {3}", base.file().name(),
         meaningOfCounts(base.info()), current.file().name(), meaningOfCounts(current.info()));
}

std::vector<FunctionChange> compareFunctions(const ProfileIndex &base,
                                             const ProfileIndex &current) {
  requireComparable(base, current);
  struct Totals {
    uint64_t before = 0;
    uint64_t after = 0;
    std::string name;
  };
  // Suffixes differ from build to build. A hashed name equals the hash of a plain one.
  std::map<uint64_t, Totals> byStem;
  for (const auto &[index, side] : {std::pair(&base, &Totals::before), {&current, &Totals::after}})
    forEachTotal(*index, [&](const std::string &name, uint64_t total) {
      Totals &totals = byStem[guidOf(stemOf(name))];
      if (total > totals.*side && (totals.name.empty() || !guidSpelledBy(name)))
        totals.name = name;
      addCount(totals.*side, total);
    });
  std::set<uint64_t> symbols;
  for (const ProfileIndex *index : {&base, &current})
    for (const RecordedSymbol &symbol : index->recording().symbols)
      symbols.insert(guidOf(stemOf(symbol.name)));
  std::vector<FunctionChange> changes;
  changes.reserve(byStem.size());
  for (const auto &[guid, totals] : byStem)
    changes.push_back({changeOf(totals.before, totals.after,
                                symbols.contains(guid) ? Extent::Whole : Extent::Part, base.info(),
                                current.info()),
                       totals.name, current.find(guidOf(totals.name)).value_or(none)});
  std::ranges::stable_sort(changes, std::greater(), &Change::difference);
  return changes;
}

std::map<uint32_t, Change> compareLines(const Snapshot &base, const FileHeat &heat,
                                        const Progress &progress) {
  requireComparable(*base.index, *heat.snapshot.index);
  const FileHeat old = fileHeat(base, heat.file->path, Namesakes::Search, progress);
  LineTracker edits(keysOfLines(old.file->content), keysOfLines(heat.file->content));
  std::map<uint32_t, std::pair<uint64_t, uint64_t>> counts;
  for (const auto &[number, line] : old.lines)
    if (const uint32_t now =
            edits.currentOf(number).value_or(edits.replacementOf(number).value_or(0)))
      addCount(counts[now].first, line.count.value_or(0));
  for (const auto &[number, line] : heat.lines)
    counts[number].second = line.count.value_or(0);
  // A function whose counts are on no line on one side would seem to have come or gone.
  const auto isPlaced = [](const FileHeat &side, uint32_t line) {
    const FunctionHeat *function = side.functionAt(line);
    return !function || function->state == FunctionHeat::State::Ok;
  };
  std::map<uint32_t, Change> changes;
  for (const auto &[line, pair] : counts)
    if ((pair.first || pair.second) && isPlaced(heat, line) &&
        isPlaced(old, edits.originalNear(line)))
      changes[line] = changeOf(pair.first, pair.second, Extent::Part, base.index->info(),
                               heat.snapshot.index->info());
  return changes;
}

} // namespace heatlens
