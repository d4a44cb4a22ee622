#pragma once

#include "cli/commands.h"
#include "cli/running.h"
#include "runner/sampling/recording_file.h"

/// The parts of `record`, which has checked the flags.
namespace heatlens {

void recordBranches(Session &session, const RecordOptions &options, RecordedRuns &runs);

/// Once the session has the timed recording. `clockRates` are from around that run.
void addCounts(Session &session, const RecordOptions &options, const RecordingFile &file,
               Input &input, const Ending &ending, std::vector<double> clockRates);

/// Keeps the text of the hot files, so that the counts can follow the edits that come next.
void keepSources(Session &session);

/// Says why a sampler other than perf_event is used.
void explainSampler(Session &session, Sampler sampler);

} // namespace heatlens
