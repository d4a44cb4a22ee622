#pragma once

#include "cli/console.h"
#include "indexer/support/log.h"
#include "queries/inquiry.h"

namespace heatlens {

/// The flags that all subcommands share.
struct CommonOptions {
  Settings settings;
  bool json = false;
  std::string colour = "auto";
  LogLevel logLevel = LogLevel::Off;
};

/// One run of a subcommand.
class Session : public Inquiry {
public:
  /// `file` is the source file that the command is about, or empty.
  Session(const CommonOptions &options, Console &console, const std::string &file)
      : Inquiry(options.settings, file, std::bind_front(&Console::showProgress, &console),
                std::bind_front(&Console::tell, &console)),
        out(console), wantsJson(options.json) {}

  Console &out;
  const bool wantsJson;
  /// For a command that passes on that of the user's program.
  int exitStatus = 0;
};

} // namespace heatlens
