#pragma once

#include "present/json.h"
#include "present/page.h"
#include "queries/trying/trial.h"

namespace heatlens {

/// The result in one sentence.
std::string summaryOf(const TryAnswer &answer);
/// The title of the action that makes its edits.
std::string offerOf(const TryAnswer &answer);

Page pageOf(const TryAnswer &answer);
Json jsonOf(const TryAnswer &answer);

} // namespace heatlens
