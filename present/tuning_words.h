#pragma once

#include "present/page.h"
#include "queries/tuning.h"

namespace heatlens {

/// `policyFile` is where the policy has been written.
Page pageOf(const TuningAnswer &answer, const std::string &policyFile);
/// For a policy that lies in the cache, where it may not stay.
Page draftPageOf(const TuningAnswer &answer, const std::string &policyFile);

/// The fields `functions` and `timing`.
Json jsonOf(const TuningAnswer &answer);

} // namespace heatlens
