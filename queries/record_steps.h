#pragma once

#include "queries/record.h"
#include "runner/sampling/recording_file.h"

/// What the ways of recording have in common.
namespace heatlens {

/// Nothing may fail on a flag once the program has run.
void prepareToRecord(Inquiry &inquiry, RecordRequest &request);

/// Says why a sampler other than perf_event is used.
void explainSampler(const Inquiry &inquiry, Sampler sampler);

/// Once the inquiry has the timed recording. `clockRates` are from around that run.
void addCounts(Inquiry &inquiry, const RecordRequest &request, const RecordingFile &file,
               Input *input, const Ending &ending, std::vector<double> clockRates);

/// Keeps the text of the hot files, so that the counts can follow the edits that come next.
void keepSources(Inquiry &inquiry);

} // namespace heatlens
