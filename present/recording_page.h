#pragma once

#include "present/page.h"
#include "queries/record.h"

namespace heatlens {

/// `output` is the file as the user named it.
Page pageOf(const RecordAnswer &answer, const Highlights &highlights, const std::string &output,
            const std::string &folder);
Json jsonOf(const RecordAnswer &answer);

Page pageOf(const BranchesAnswer &answer, const std::string &output);
Json jsonOf(const BranchesAnswer &answer);

/// The fields `ending` and `crashed`.
Json jsonOf(const Ending &ending);

} // namespace heatlens
