// Each call of a tool is answered by a process of its own. So a call may change its folder and take
// signals as a subcommand does, a crash costs one answer, and no program that it runs can read or
// write the protocol's stream.
//
// That process reads {name, arguments} from its standard input. It writes lines of JSON: any number
// of {activity}, and then {result} or {error}.
#pragma once

#include "queries/inquiry.h"

namespace heatlens {

/// The whole work of such a process. Returns its exit status.
int answerToolCall(const Settings &flags);

} // namespace heatlens
