#include "cli/commands.h"
#include "cli/running.h"
#include "runner/run/interruptions.h"

namespace heatlens {
namespace {

using Verdict = OutputComparison::Verdict;

std::vector<std::string> namesOf(const RaceResult &result, Verdict verdict,
                                 const Session &session) {
  std::vector<std::string> names;
  for (const OutputPart &part : result.outputs.partsThat(verdict))
    names.push_back(part.kind == OutputPart::Kind::File
                        ? shortPath(part.path, session.currentFolder())
                    : part.kind == OutputPart::Kind::Status ? "exit status"
                                                            : "standard output");
  return names;
}

void printOutputs(const RaceResult &result, Session &session) {
  constexpr size_t mostNames = 6;
  const auto list = [&](Verdict verdict, const char *heading, Style style) {
    const std::vector<std::string> names = namesOf(result, verdict, session);
    if (!names.empty())
      session.out.line(
          text("{0}: {1}{2}", heading,
               llvm::join(llvm::ArrayRef(names).take_front(mostNames), ", "),
               names.size() > mostNames ? text(" and {0} more", names.size() - mostNames) : ""),
          style);
    return !names.empty();
  };
  const bool differs = list(Verdict::Differs, "The output differs", Style::Error);
  list(Verdict::Same, "The same from both", differs ? Style::Plain : Style::Good);
  list(Verdict::Varies, "Not compared, as it varies from run to run", Style::Warning);
  if (!result.knowsAllFiles)
    session.out.line("Other files that the programs may write were not compared", Style::Warning);
}

void print(const RaceRequest &request, const RaceResult &result, Session &session) {
  Terminal &out = session.out;
  const auto &[old, now] = request.programs;
  if (result.isClear())
    out.line(text("{0} is {1} than {2}", now, speedChange(result.ratio), old),
             result.ratio < 1 ? Style::Better : Style::Error);
  else
    out.line(text("There is no clear difference between {0} and {1}", old, now), Style::Bold);
  out.line(text("{0} → {1}: {2:F3} times the time, {3}", duration(result.times[0] * 1e9),
                duration(result.times[1] * 1e9), result.ratio,
                result.hasInterval()
                    ? text("and with 95% between {0:F3} and {1:F3}", result.low, result.high)
                    : "from too few or too uneven rounds for an interval"));
  out.line(text("{0} {1}{2}", plural(result.rounds, "round"),
                result.mode == RaceMode::Together ? "of both at once on one core, by CPU time"
                                                  : "in turn, by wall time",
                result.reason.empty() ? "" : ", since " + result.reason),
           Style::Dim);
  printOutputs(result, session);
}

} // namespace

void showRace(Session &session, const RaceRequest &given) {
  RaceRequest request = given;
  // A build is a file here, and not a command.
  for (std::string &program : request.programs)
    if (!llvm::StringRef(program).contains('/') && llvm::sys::fs::can_execute(program))
      program.insert(0, "./");
  llvm::for_each(request.programs, findProgram);
  Input input;
  announceRuns(session, "each program will run many times", input);
  RaceResult result;
  try {
    result = race(request, input, session.progress);
  } catch (const Error &) {
    Interruptions::endIfAsked();
    throw;
  }
  Interruptions::endIfAsked();
  if (result.status != 0)
    session.out.note("warning", text("a program ended with status {0}, so it may not have done its "
                                     "work",
                                     result.status));
  if (!session.wantsJson)
    return print(request, result, session);
  const std::vector<std::string> different = namesOf(result, Verdict::Differs, session);
  const std::vector<std::string> varying = namesOf(result, Verdict::Varies, session);
  session.out.json({{"ratio", result.ratio},
                    {"low", result.hasInterval() ? Json(result.low) : Json()},
                    {"high", result.hasInterval() ? Json(result.high) : Json()},
                    {"verdict", !result.isClear()  ? "no clear difference"
                                : result.ratio < 1 ? "faster"
                                                   : "slower"},
                    {"sameOutput", different.empty() && varying.empty()},
                    {"outputVaries", !varying.empty()},
                    {"outputs",
                     {{"same", namesOf(result, Verdict::Same, session)},
                      {"different", different},
                      {"varying", varying},
                      {"allFiles", result.knowsAllFiles}}},
                    {"mode", result.mode == RaceMode::Together ? "together" : "turns"},
                    {"reason", result.reason},
                    {"rounds", result.rounds},
                    {"baseTime", std::llround(result.times[0] * 1e9)},
                    {"time", std::llround(result.times[1] * 1e9)}});
}

} // namespace heatlens
