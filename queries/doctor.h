#pragma once

#include "providers/hotness/accounting.h"
#include "queries/inquiry.h"

/// What was found, and where did all the counts go?
namespace heatlens {

/// As much as could be found before an error stopped the search.
struct Diagnosis : Project::Loaded {
  std::optional<Accounting> counts;
  std::string storeFolder;
  uint64_t storeBytes = 0;
};
Diagnosis askDoctor(Inquiry &inquiry);

} // namespace heatlens
