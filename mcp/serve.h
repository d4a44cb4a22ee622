#pragma once

#include <string>
#include <vector>

namespace heatlens {

/// Serves the Model Context Protocol on standard input and output, until the input ends.
/// `callCommand` is the command line of a process that runs answerToolCall().
void serveModelContext(std::vector<std::string> callCommand);

} // namespace heatlens
