#pragma once

#include "present/page.h"
#include "providers/hotness/file_heat.h"

/// How waits and threads read, the same in the terminal and in editors.
namespace heatlens {

/// For JSON, which knows fewer kinds.
const char *nameOf(WaitKind kind);
/// "for a lock", "asleep".
const char *describe(WaitKind kind);
/// "for the lock `table`".
Words describe(const LineWait &wait);
/// The part of a wait whose holder is not known. 0 for a kind that has no holder.
uint64_t timeOfUnknownHolder(const LineWait &wait);
/// The line's text, trimmed and cut short.
std::string sourceOf(const WaitPlace &place);

/// Its entry function, or else its name.
std::string labelOf(const ThreadLife &thread);
/// "62% busy".
std::string busynessOf(const ThreadLife &thread);

/// What stands after a line: "waits 1.2 s · held by compact". Empty if it has no notable wait.
std::string waitMarkOf(const LineHeat &line, const ProfileIndex &index);
/// For a hover.
void explainWaits(const LineHeat &line, const ProfileIndex &index, Page &out);

/// "thread 812, from 1.5 s". Empty if the settings choose all of a recording.
std::string describeSelection(const Settings &settings);

} // namespace heatlens
