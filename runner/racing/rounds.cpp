#include "runner/racing/rounds.h"

namespace heatlens {

double Rounds::elapsed() const {
  return std::chrono::duration<double>(Run::Clock::now() - start_).count();
}

double Rounds::limit() const {
  constexpr double usualSeconds = 30;
  return request_.seconds > 0 ? request_.seconds : usualSeconds;
}

bool Rounds::isOver() const {
  if (Interruptions::haveCome())
    return true;
  if (request_.rounds > 0)
    return ratios_.size() == request_.rounds;
  if (elapsed() > limit() && (request_.seconds > 0 || ratios_.size() >= firstLook))
    return true;
  return RaceVerdict::isLookedAtAfter(ratios_.size()) && RaceVerdict::of(ratios_).isSettled();
}

Ending Rounds::finish(Run &run) const {
  while (!run.endsWithin(std::chrono::milliseconds(50)))
    progress_.tell(elapsed() > limit() ? "Letting the last round end" : "Racing",
                   std::min(1.0, elapsed() / limit()));
  return run.wait();
}

void Rounds::add(const std::array<double, 2> &times, double ratio) {
  ratios_.push_back(std::log(ratio));
  for (const size_t side : {0, 1})
    sums_[side] += times[side];
}

void Rounds::conclude(RaceResult &result) const {
  if (ratios_.size() < 2)
    fail("{0}: the race {1} after {2:F1} s, before each program had run three times{3}",
         request_.programs[0], Interruptions::haveCome() ? "was interrupted" : "ended", elapsed(),
         Interruptions::haveCome() ? "" : "; allow more with --seconds");
  static_cast<RaceVerdict &>(result) = RaceVerdict::of(ratios_);
  result.rounds = ratios_.size();
  for (const size_t side : {0, 1})
    result.times[side] = sums_[side] / double(ratios_.size());
}

} // namespace heatlens
