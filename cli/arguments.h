#pragma once

#include "cli/commands.h"
#include "lsp/serve.h"

#include <variant>

namespace heatlens {

struct Arguments {
  CommonOptions common;
  /// The subcommand, which returns false if it reported bad input itself. Empty for the server.
  std::function<bool(Session &)> command;
  /// The source file that it is about, if any.
  std::string file;
  Endpoint endpoint;
};

/// Gives the exit status instead if it printed help or a usage error.
std::variant<Arguments, int> parseArguments(int count, char **words);

} // namespace heatlens
