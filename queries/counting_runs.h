#pragma once

#include "queries/record.h"
#include "runner/counting/same_work.h"

namespace heatlens {

/// The counted run of `record --counts`: it picks the engine, and says what is going on.
class CountingRuns {
public:
  /// `tracedRun` is as in WorkEvidence.
  CountingRuns(Inquiry &inquiry, const RecordRequest &request, Input &input,
               const Ending &timedEnding, double tracedRun)
      : inquiry_(inquiry), request_(request), timed_(inquiry.index()), input_(input),
        timedEnding_(timedEnding), tracedRun_(tracedRun) {}

  /// Throws if no engine can count.
  CountedRun run();

private:
  std::string obstacleTo(Engine engine) const;
  CountedRun runOnce(Engine engine, Counters counters) const;
  CountedRun runWith(Engine engine) const;
  void announce(Engine engine, const std::string &advice) const;

  Inquiry &inquiry_;
  const RecordRequest &request_;
  const ProfileIndex &timed_;
  Input &input_;
  const Ending timedEnding_;
  const double tracedRun_;
};

} // namespace heatlens
