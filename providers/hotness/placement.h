#pragma once

#include "providers/contexts/instances.h"

#include <llvm/ADT/DenseSet.h>

/// From the numbers in an instance to source lines. docs/numbers.md has the rules.
namespace heatlens {

struct OffsetCount {
  uint32_t offset = 0;
  uint64_t count = 0;
};

/// One count for each line offset or probe of an instance, with the discriminators combined.
llvm::SmallVector<OffsetCount, 32> countsByOffset(const Instance &instance,
                                                  const ProfileInfo &info);

struct Placement {
  enum class Kind {
    OnLines,
    NoLine,    ///< Line 0, or a probe whose block has no line.
    Outside,   ///< The function has no such line any more.
    Stray,     ///< Far from the function: the compiler left it a line of other code.
    Ambiguous, ///< Several functions of this name have such a line.
  };
  Kind kind = Kind::NoLine;
  /// Null if ambiguous.
  const Site *site = nullptr;
  /// One line, or all lines of a probe's block.
  llvm::SmallVector<Spot, 2> spots;
};

/// Places counts, and learns from how they fit which functions are stale.
class Placer {
public:
  using Sites = llvm::SmallVector<const Site *, 2>;

  Placer(const ProfileInfo &info, const SourceMap &map, SiteTable sites)
      : probes_(info.has(ProfileInfo::ProbeBased)), map_(map), sites_(std::move(sites)) {}

  const SiteTable &sites() const { return sites_; }
  /// The sites that an instance may belong to: one, unless functions share its name.
  Sites sitesFor(const InstanceInContext &found);
  /// `sites` is not empty.
  Placement place(const Sites &sites, uint32_t offset, uint64_t count = 0);
  /// The same, without learning from it.
  Placement locate(const Sites &sites, uint32_t offset) const;

  /// Valid once all instances of the site are placed. With `isSuspect`, any misfit is enough.
  bool isStale(const Site &site, bool isSuspect) const;
  /// Whether a count is on a line that has no code.
  bool hasMisfit(const Site &site) const { return evidence_.lookup(&site).misfitCounts > 0; }

private:
  struct Evidence {
    llvm::DenseSet<uint64_t> offsets;
    uint32_t misfits = 0;
    uint32_t strays = 0;
    uint64_t counts = 0;
    uint64_t misfitCounts = 0;
    bool isOutside = false;
    bool hasOtherChecksum = false;
  };

  Placement placeIn(const Site &site, uint32_t offset) const;
  void narrowByCallers(Sites &sites, llvm::ArrayRef<Frame> callers);

  const bool probes_;
  const SourceMap &map_;
  const SiteTable sites_;
  llvm::DenseMap<const Site *, Evidence> evidence_;
  std::map<FunctionId, std::set<UnitId>> unitsOfCallers_;
};

} // namespace heatlens
