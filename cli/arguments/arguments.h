#pragma once

#include "cli/commands.h"

#include <variant>

namespace heatlens {

struct ServerOptions {
  std::string pipe;
  uint16_t port = 0;
  int clientProcess = 0;
  /// It speaks the Model Context Protocol, and not the language server's.
  bool isForAgents = false;
  /// With `toolCallFlag`, which that server passes to its own processes.
  bool answersOneCall = false;
  static constexpr const char *toolCallFlag = "--answer-tool-call";
};

struct Arguments {
  CommonOptions common;
  /// The subcommand, which returns false if it reported bad input itself. Empty for the server.
  std::function<bool(Session &)> command;
  /// The source file that it is about, if any.
  std::string file;
  ServerOptions server;
};

/// Gives the exit status instead if it printed help or a usage error.
std::variant<Arguments, int> parseArguments(int count, char **words);

} // namespace heatlens
