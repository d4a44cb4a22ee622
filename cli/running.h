#pragma once

#include "cli/session.h"
#include "runner/run/subject.h"

/// What the commands that run the user's program tell the user about that.
namespace heatlens {

/// Before the first of several runs. `plan` is as "the program will run 5 times".
void announceRuns(Session &session, const std::string &plan, const Input &input);

/// The runs of `record`.
class RecordedRuns {
public:
  /// `endingFile` may be empty. Throws if that cannot be written.
  RecordedRuns(Session &session, const Subject &subject, bool countsToo, std::string endingFile);

  const Circumstances &circumstances() const { return circumstances_; }
  /// Only if the program runs more than once.
  Input &input() { return input_.value(); }

  /// Just before they start.
  void announce();
  /// Says how they ended, and keeps heatlens's report out of the program's output.
  void conclude(const Observed &observed);

private:
  Session &session_;
  const Subject subject_;
  const bool countsToo_;
  const std::string endingFile_;
  std::optional<Input> input_;
  Circumstances circumstances_;
  std::optional<UseWatch> output_;
};

/// The fields `status`, `ending` and `crashed`.
Json endingJson(const Ending &ending);

} // namespace heatlens
