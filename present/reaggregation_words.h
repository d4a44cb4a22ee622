#pragma once

#include "present/page.h"
#include "queries/reaggregation.h"

namespace heatlens {

Page pageOf(const PreviewAnswer &preview);
Json jsonOf(const PreviewAnswer &preview);

/// For example "contexts below 200 merged to depth 2".
std::string describe(const Reaggregated &merged);

} // namespace heatlens
