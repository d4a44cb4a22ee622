#include "cli/commands.h"
#include "runner/child.h"

#include <csignal>

namespace heatlens {
namespace {

void print(const RaceRequest &request, const RaceResult &result, Terminal &out) {
  const auto &[old, now] = request.programs;
  if (result.isClear())
    out.line(text("{0} is {1} than {2}", now, speedChange(result.ratio), old),
             result.ratio < 1 ? Style::Better : Style::Error);
  else
    out.line(text("There is no clear difference between {0} and {1}", old, now), Style::Bold);
  out.line(text("{0} → {1}: {2:F3} times the time, and with 95% between {3:F3} and {4:F3}",
                duration(result.times[0] * 1e9), duration(result.times[1] * 1e9), result.ratio,
                result.low, result.high));
  out.line(text("{0} {1}{2}", plural(result.rounds, "round"),
                result.mode == RaceMode::Together ? "of both at once on one core, by CPU time"
                                                  : "in turn, by wall time",
                result.reason.empty() ? "" : ", since " + result.reason),
           Style::Dim);
  if (result.hasVaryingOutput)
    out.line(text("The outputs cannot be compared: that of {0} varies from run to run", old),
             Style::Warning);
  else if (result.hasSameOutput)
    out.line("The output is the same", Style::Good);
  else
    out.line("The output differs", Style::Error);
}

} // namespace

void showRace(Session &session, const RaceRequest &given) {
  RaceRequest request = given;
  // A build is a file here, and not a command.
  for (std::string &program : request.programs)
    if (!llvm::StringRef(program).contains('/') && llvm::sys::fs::can_execute(program))
      program.insert(0, "./");
  const RaceResult result = race(request, session.progress);
  if (const int signal = Interruptions::request(); signal != 0 && signal != SIGINT) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
  if (result.status != 0)
    session.out.note("warning", text("a program ended with status {0}, so it may not have done its "
                                     "work",
                                     result.status));
  if (!session.wantsJson)
    return print(request, result, session.out);
  session.out.json({{"ratio", result.ratio},
                    {"low", result.low},
                    {"high", result.high},
                    {"verdict", !result.isClear()  ? "no clear difference"
                                : result.ratio < 1 ? "faster"
                                                   : "slower"},
                    {"sameOutput", result.hasSameOutput},
                    {"outputVaries", result.hasVaryingOutput},
                    {"mode", result.mode == RaceMode::Together ? "together" : "turns"},
                    {"reason", result.reason},
                    {"rounds", result.rounds},
                    {"baseTime", std::llround(result.times[0] * 1e9)},
                    {"time", std::llround(result.times[1] * 1e9)}});
}

} // namespace heatlens
