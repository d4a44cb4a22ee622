#pragma once

#include "queries/inquiry.h"
#include "queries/trying/trial.h"

/// Make my program faster, and prove it.
namespace heatlens {

struct TryRequest {
  struct Patch {
    std::string name;
    std::string text;
  };

  std::vector<std::string> command;
  /// Shell commands. Either may be empty.
  std::string build;
  std::string check;
  /// With any of these two, only the user's own ideas are tried.
  std::vector<Patch> patches;
  bool triesUncommitted = false;
  /// "FILE:LINE", to try only what may help there. May be empty.
  std::string focus;
  double seconds = 300;
};

/// It changes the process's current folder while it works. After Ctrl+C it has the trials so far.
TryAnswer askTry(const TryRequest &request, const Notify &notify, const Progress &progress);

} // namespace heatlens
