#pragma once

#include "present/page.h"
#include "queries/report.h"

namespace heatlens {

Page pageOf(const ReportAnswer &report);

} // namespace heatlens
