#include "present/problems.h"

#include "present/problem_data.h"

namespace heatlens {
namespace {

std::atomic<bool> namesSettings = false;

} // namespace

void nameInputsAsSettings() { namesSettings = true; }

std::string wayToGive(llvm::StringRef flag, llvm::StringRef setting) {
  return namesSettings ? text("the setting '{0}'", setting) : flag.str();
}

Explanation explain(const Problem &problem) {
  const ProblemData data(problem);
  for (const auto explainGroup : {explainRecording, explainInputs, explainSource, explainRun})
    if (const std::optional<Explanation> explanation = explainGroup(data))
      return *explanation;
  return {text("The profile notes a problem that only a newer heatlens knows, number {0}.",
               uint32_t(problem.code)),
          "Upgrade heatlens."};
}

std::string messageOf(const std::exception &error) {
  return explain(Problem::behind(error)).whole();
}

const char *nameOf(Problem::Severity severity) {
  using enum Problem::Severity;
  return severity == Error  ? "error"
         : severity == Info ? "info"
         : severity == Note ? ""
                            : "warning";
}

std::string originOf(const Choice &choice) {
  const auto found = [&](const char *rule) {
    return choice.candidates > 1
               ? text("{0} of {1} found in the workspace", rule, choice.candidates)
               : "found in the workspace";
  };
  switch (choice.origin) {
    using enum Choice::Origin;
  case Unasked:
    return "";
  case CommandLine:
    return "the command line";
  case EditorSettings:
    return "the settings";
  case Base:
    return "the base";
  case SettingsFile:
    return settingsFileName.str();
  case CompileCommands:
    return "named in the compile commands";
  case Recording:
    return "named in the recording";
  case NoneFound:
    return "none found";
  case Newest:
    return found("the newest");
  case NewestOriginal:
    return "the newest that heatlens did not make from another";
  case Shown:
    return "shown since before a newer one came";
  case NewestReadable:
    return "the newest that can be read";
  case BestFit:
    return found("the best fit");
  case First:
    return found("the first");
  case NotSought:
    return "not looked for, since a compile database was given";
  }
  return "";
}

} // namespace heatlens
