// The tools that run the user's program or build.
#include "mcp/abridge.h"
#include "mcp/listing.h"
#include "present/race_page.h"
#include "present/recording_page.h"
#include "present/try_page.h"
#include "queries/trying/try.h"

namespace heatlens {
namespace {

Json recordTool(ToolCall &call) {
  RecordRequest request = {.output = call.get<std::string>("output", "perf.data"),
                           .subject = {.command = call.get<std::vector<std::string>>("command"),
                                       .repeat = std::max(1U, call.get<unsigned>("repeat")),
                                       .process = call.get<pid_t>("pid"),
                                       .seconds = call.get<double>("seconds"),
                                       .load = call.get("load")},
                           .counts = call.get<bool>("counts"),
                           .countsAllocations = call.get<bool>("allocations")};
  const Subject &subject = request.subject;
  if (subject.command.empty() != subject.isAttached())
    throw Error("record needs either 'command' or 'pid'");
  if (const int ends = (subject.seconds > 0) + !subject.load.empty(); ends != subject.isAttached())
    throw Error("'pid' needs either 'seconds' or 'load', and they go only with 'pid'");
  if (subject.seconds > 0 && subject.repeat > 1)
    throw Error("with 'pid', 'repeat' needs 'load'");
  if (request.countsAllocations && (request.counts || subject.isAttached()))
    throw Error("'allocations' goes with neither 'counts' nor 'pid'");

  const RecordAnswer recorded = recordSamples(call, request);
  call.notifyOf(recorded.snapshot.sources->problems());
  constexpr size_t firstFindings = 3;
  Json answer = listingOfFindings(call, firstFindings);
  answer.update(jsonOf(recorded));
  if (answer.contains("more"))
    answer["notes"].push_back("`findings` lists more.");
  if (recorded.ending.status != 0)
    answer["next"] = "The program failed, so this may not be its usual work. Check its arguments "
                     "and `input`. What it wrote to standard error is in this server's log.";
  return answer;
}

Json raceTool(ToolCall &call) {
  if (call.arguments.contains("metric") && call.get("load").empty())
    throw Error("'metric' needs 'load'");
  const RaceAnswer result = askRace({.programs = {call.get("old"), call.get("new")},
                                     .arguments = call.get<std::vector<std::string>>("arguments"),
                                     .seconds = call.get<double>("seconds"),
                                     .load = call.get("load"),
                                     .metric = call.get("metric")},
                                    call.notify, call.progress);
  constexpr size_t mostFiles = 10;
  Json answer = abridged(jsonOf(result, call.currentFolder), mostFiles);
  answer["next"] = !answer["outputs"]["different"].empty()
                       ? "The output differs, so the two do not do the same work. Fix that first."
                   : !result.isClear() ? "Claim no gain. More `seconds` may resolve a small one."
                   : result.ratio < 1  ? "Keep the change, and call `record` for what is slow now."
                                       : "Take the change back.";
  return answer;
}

const char *stepAfter(const TryAnswer &result, bool isOwnIdea) {
  using Outcome = TrialResult::Outcome;
  if (result.hasBest())
    return "No file of the project was changed. Apply what `best` has and the project lacks: "
           "`patch` with patch -p1 in `root`, `buildLines` and `environment`. Check its "
           "`assumptions`. Then build, and call `record` for what is slow now.";
  if (!isOwnIdea || result.trials.empty())
    return "Claim no gain. Write a patch for one of the `findings`, and pass it as `patch`.";
  switch (result.trials.front().outcome) {
  case Outcome::Failed:
    return "Read the trial's `failure`, correct the change, and call `try` again.";
  case Outcome::OutputDiffers:
    return "The change alters what the program writes. Correct it, and call `try` again.";
  case Outcome::SameCode:
    return "The compiler makes the same code from the change. Try another idea.";
  case Outcome::Measured:
    break;
  }
  return "Claim no gain. If `low` is well below 1, more `seconds` or a longer input may show one. "
         "If not, "
         "try another idea.";
}

Json tryTool(ToolCall &call) {
  TryRequest request = {.command = call.get<std::vector<std::string>>("command"),
                        .build = call.get("build"),
                        .check = call.get("check"),
                        .triesUncommitted = call.get<bool>("uncommitted"),
                        .focus = call.get("at")};
  request.seconds = std::max(1.0, call.get("seconds", request.seconds));
  if (call.arguments.contains("patch"))
    request.patches = {{"your patch", call.get("patch")}};
  if (request.patches.size() + request.triesUncommitted + !request.focus.empty() > 1)
    throw Error("give only one of 'patch', 'uncommitted' and 'at'");
  const TryAnswer result = askTry(request, call.notify, call.progress);
  Json answer = abridged(jsonOf(result), SIZE_MAX);
  for (Json &trial : answer["trials"])
    if (trial["failure"].is_null())
      trial.erase("failure");
  answer["next"] = stepAfter(result, !request.patches.empty() || request.triesUncommitted);
  return answer;
}

} // namespace

std::vector<Tool> runningTools() {
  using Type = ToolField::Type;
  constexpr const char *command =
      R"(The program and its arguments, as in ["./app", "data.txt"]. No shell reads them.)";
  const ToolField input = {"input", Type::Text, "A file for the program's standard input."};
  std::vector<Tool> tools = {
      {"record",
       "Profile a program",
       "Runs the user's program under a profiler, writes perf.data, and gives the first findings. "
       "Start here. The program should be an optimised build with -g, and run for a second or "
       "more.",
       {{"command", Type::Texts, command},
        input,
        {"counts", Type::Flag, "Run it again to learn why loops are slow: up to 12 times as long."},
        {"allocations", Type::Flag, "Count what each line allocates."},
        {"repeat", Type::Count, "Run it this many times, which sharpens `diff`."},
        {"output", Type::Text, "The recording to write (perf.data)."},
        {"pid", Type::Count, "Attach to this running process, in place of `command`."},
        {"seconds", Type::Number, "With `pid`: how long to record."},
        {"load", Type::Text, "With `pid`: record while this shell command runs."}},
       {{"output", Type::Text, "The recording.", true},
        {"ending", Type::Text, "How the program ended.", true},
        {"samples", Type::Count, "With under a few hundred, shares are rough.", true},
        {"sampler", Type::Text, "What took them."},
        {"meaning", Type::Text, "What the figures measure."},
        {"findings", Type::Objects, "The costliest first.", true}},
       recordTool},
      {"try",
       "Prove a speed-up",
       "Runs the user's build and program many times, in a private copy of the project. With "
       "`patch` or `uncommitted`, it gives a statistical verdict on that change and checks that "
       "the "
       "output is the same. Without, it searches edits, compiler flags, PGO and allocators. It "
       "never changes the project's files.",
       {{"command", Type::Texts, command, true},
        input,
        {"patch", Type::Text, "Your change: the text of a unified diff, as from git diff."},
        {"uncommitted", Type::Flag, "Try the working tree against the last commit."},
        {"at", Type::Text, "Search only near this FILE:LINE."},
        {"build", Type::Text, "The shell command that builds it (that of CMake, Meson or Make)."},
        {"check", Type::Text, "A shell command that each build must pass, such as the tests."},
        {"seconds", Type::Number, "About how long it may take (300)."}},
       {{"summary", Type::Text, "The verdict.", true},
        {"best", Type::Object,
         "Null unless a gain is proven. `ratio` is the new time over the old, and `low` to `high` "
         "its 95% interval."},
        {"proof", Type::Object, "The last race, whether it won or not."},
        {"trials", Type::Objects, "Brief races, which prove nothing by themselves.", true},
        {"untried", Type::Texts, "What there was no time for."},
        {"root", Type::Text, "The folder that a patch is for."}},
       tryTool},
      {"race",
       "Compare two builds",
       "Runs two builds of the user's program many times. It says which is faster, with a 95% "
       "interval, and whether their output is the same.",
       {{"old", Type::Text, "The program before the change.", true},
        {"new", Type::Text, "The program after it.", true},
        {"arguments", Type::Texts, "Their arguments."},
        input,
        {"load", Type::Text, "Start each as a server, and time this shell command."},
        {"metric", Type::Text, "Go by the rate that this regular expression finds in its output."},
        {"seconds", Type::Number, "When to start no more rounds (30)."}},
       {{"verdict", Type::Text, "faster, slower or no clear difference.", true},
        {"ratio", Type::Number, "The new time over the old.", true},
        {"low", Type::Number, "Its 95% interval."},
        {"high", Type::Number, "The other end."},
        {"rounds", Type::Count, "How often each ran."},
        {"sameOutput", Type::Flag, "Status, output and files were compared and equal.", true},
        {"outputs", Type::Object, "What was compared."}},
       raceTool}};
  for (Tool &tool : tools)
    tool.runsCommands = true;
  return tools;
}

} // namespace heatlens
