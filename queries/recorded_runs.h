#pragma once

#include "queries/record.h"

namespace heatlens {

/// The runs of a recording, and what the user is told about them.
class RecordedRuns {
public:
  RecordedRuns(const RecordRequest &request, const Notify &notify);

  const Circumstances &circumstances() const { return circumstances_; }

  /// Just before they start.
  void announce();
  /// Says how they ended.
  void conclude(const Observed &observed);

private:
  const RecordRequest &request_;
  const Notify &notify_;
  std::optional<Input> input_;
  Circumstances circumstances_;
  std::optional<UseWatch> output_;
};

} // namespace heatlens
