#include "providers/hotness/placement.h"

namespace heatlens {
namespace {

/// The low bits of a flow-sensitive discriminator. The others tell copies of the same code apart.
constexpr uint32_t baseDiscriminatorMask = 0xff;

/// `samples` are those of one line, ordered by discriminator.
uint64_t countOfLine(llvm::ArrayRef<Sample> samples, const ProfileInfo &info) {
  const uint32_t largest = samples.back().location.discriminator;
  // Text does not say which kind it has. A line with very many blocks, such as a macro's, reaches
  // the higher bits with plain discriminators too.
  const bool hasCopies =
      largest > baseDiscriminatorMask &&
      (info.has(ProfileInfo::FlowSensitive) || largest >= 4096 || samples.size() <= 32);
  if (!hasCopies)
    return std::ranges::max(samples, {}, &Sample::count).count;
  std::array<uint64_t, baseDiscriminatorMask + 1> bases{};
  for (const Sample &sample : samples)
    addCount(bases[sample.location.discriminator & baseDiscriminatorMask], sample.count);
  return std::ranges::max(bases);
}

llvm::ArrayRef<Spot> spotsAt(const Site &site, uint32_t offset) {
  const auto found = std::ranges::equal_range(site.spots, offset, {}, &Spot::offset);
  return {std::to_address(found.begin()), found.size()};
}

/// Keeps all if none passes.
template <typename Test> void narrow(Placer::Sites &sites, const Test &passes) {
  if (llvm::any_of(sites, passes))
    llvm::erase_if(sites, std::not_fn(passes));
}

} // namespace

llvm::SmallVector<OffsetCount, 32> countsByOffset(const Instance &instance,
                                                  const ProfileInfo &info) {
  llvm::SmallVector<OffsetCount, 32> counts;
  for (llvm::ArrayRef<Sample> rest = instance.samples; !rest.empty();) {
    const uint32_t offset = rest.front().location.offset;
    const auto line =
        rest.take_while([&](const Sample &sample) { return sample.location.offset == offset; });
    counts.push_back({offset, countOfLine(line, info)});
    rest = rest.drop_front(line.size());
  }
  return counts;
}

Placer::Sites Placer::sitesFor(const InstanceInContext &found) {
  const Instance &instance = found.instance();
  Sites sites;
  if (const auto known = sites_.find(instance.function); known != sites_.end())
    llvm::append_range(sites, llvm::make_pointer_range(known->second));
  const auto checksumFits = [&](const Site *site) {
    return !instance.checksum || !site->checksum || site->checksum == instance.checksum;
  };
  if (sites.size() > 1) {
    narrow(sites, checksumFits);
    // Merged contexts lose their callers too, so a lone frame proves nothing in such a profile.
    const ProfileInfo &info = found.index.info();
    if (found.frames.size() == 1 && !info.has(ProfileInfo::ContextSensitive) &&
        !info.has(ProfileInfo::PreInlined))
      narrow(sites, [](const Site *site) { return !site->isOnlyInlined; });
    narrowByCallers(sites, found.frames.drop_back());
  }
  for (const Site *site : sites)
    if (!checksumFits(site))
      evidence_[site].hasOtherChecksum = true;
  return sites;
}

// A static function is called from its own unit.
void Placer::narrowByCallers(Sites &sites, llvm::ArrayRef<Frame> callers) {
  for (; sites.size() > 1 && !callers.empty(); callers = callers.drop_back()) {
    const auto [units, isNew] = unitsOfCallers_.try_emplace(callers.back().function);
    if (isNew)
      units->second = map_.unitsOf(callers.back().function);
    const auto sharesUnit = [&](const Site *site) {
      return llvm::any_of(site->units, [&](UnitId unit) { return units->second.contains(unit); });
    };
    if (llvm::none_of(sites, sharesUnit))
      return;
    narrow(sites, sharesUnit);
  }
}

Placement Placer::locate(const Sites &sites, uint32_t offset) const {
  if (sites.size() == 1)
    return placeIn(*sites.front(), offset);
  Sites having = sites;
  narrow(having, [&](const Site *site) { return !spotsAt(*site, offset).empty(); });
  if (having.size() == 1)
    return placeIn(*having.front(), offset);
  for (const Site *site : having)
    if (!probes_ && offset == lineOffset(0, site->line))
      return {Placement::Kind::NoLine, site};
  return {Placement::Kind::Ambiguous};
}

Placement Placer::place(const Sites &sites, uint32_t offset, uint64_t count) {
  Placement placement = locate(sites, offset);
  if (sites.size() > 1 || placement.kind == Placement::Kind::NoLine)
    return placement;
  const Site &site = *sites.front();
  Evidence &evidence = evidence_[&site];
  const bool isNew = evidence.offsets.insert(offset).second;
  const bool isOutside = placement.kind == Placement::Kind::Outside;
  addCount(evidence.counts, count);
  if (placement.kind == Placement::Kind::Stray) {
    evidence.strays += isNew;
  } else if (isOutside || (!site.spots.empty() && spotsAt(site, offset).empty())) {
    evidence.isOutside |= isOutside;
    evidence.misfits += isNew;
    addCount(evidence.misfitCounts, count);
  }
  return placement;
}

Placement Placer::placeIn(const Site &site, uint32_t offset) const {
  using enum Placement::Kind;
  // Some writers keep all 32 bits of a negative offset.
  offset = probes_ ? offset : offset & 0xffff;
  const llvm::ArrayRef<Spot> spots = spotsAt(site, offset);
  if (probes_)
    return {spots.empty() ? NoLine : OnLines, &site, llvm::SmallVector<Spot, 2>(spots)};
  const Spot natural = {offset, site.file, site.line + offset};
  if (!spots.empty())
    return {OnLines, &site, {llvm::is_contained(spots, natural) ? natural : spots.front()}};
  if (offset == lineOffset(0, site.line))
    return {NoLine, &site};
  if (natural.line <= site.endLine)
    return {OnLines, &site, {natural}};
  constexpr uint32_t farLines = 100;
  return {natural.line > site.endLine + farLines ? Stray : Outside, &site};
}

// Another compiler puts code on a few other lines, such as closing braces. An edit moves many
// counts onto lines without code.
bool Placer::isStale(const Site &site, bool isSuspect) const {
  const auto known = evidence_.find(&site);
  if (known == evidence_.end())
    return false;
  const Evidence &evidence = known->second;
  if (evidence.hasOtherChecksum || (isSuspect && evidence.misfits > 0))
    return true;
  if (evidence.strays > 3 && evidence.strays * 2 > evidence.offsets.size())
    return true;
  return evidence.misfits * 10 > evidence.offsets.size() &&
         evidence.misfitCounts > evidence.counts / 50 &&
         (evidence.misfits > 1 || evidence.isOutside);
}

} // namespace heatlens
