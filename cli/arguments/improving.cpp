// The subcommands that record a program and make it faster.
#include "cli/arguments/parser.h"

namespace heatlens {
namespace {

void addRecord(Parser &parser) {
  auto &options = parser.newOptions<RecordOptions>();
  CLI::App &recording = parser.add("record", "Profile a program", record, options);
  Subject &subject = options.subject;
  SamplingOptions &sampling = options.sampling;
  CLI::Option *program =
      recording.add_option("PROGRAM", subject.command, "The program and its arguments, after --");
  recording.add_option("-o,--output", options.output, "The recording (perf.data, or profile.afdo)")
      ->type_name("FILE");
  CLI::Option *attach =
      recording.add_option("--pid", subject.process, "Attach to a running process")
          ->check(CLI::PositiveNumber.description(""))
          ->type_name("PID")
          ->excludes(program);
  CLI::Option *load =
      recording.add_option("--load", subject.load, "Stay attached while this shell command runs")
          ->type_name("COMMAND")
          ->needs(attach);
  recording.add_option("--seconds", subject.seconds, "How long to stay attached (until Ctrl+C)")
      ->check(CLI::Range(0.01, 1e6).description(""))
      ->type_name("N")
      ->needs(attach)
      ->excludes(load);
  addNumber(recording, "--repeat", subject.repeat,
            "Run it N times, for a comparison with intervals", 1);
  addNumber(recording, "--frequency", sampling.frequency,
            "Samples a second (1000, or 4000 with fp or --counts)", 1);
  recording.add_option("--call-graph", sampling.callGraph, "How to unwind stacks (dwarf)")
      ->check(CLI::IsMember({"fp", "dwarf"}));
  recording.add_option("--ending-file", options.endingFile, "Write how the program ended, as JSON")
      ->type_name("FILE");
  recording.add_flag("--interrupt", sampling.mayInterrupt,
                     "Where there is no safe way to sample, risk cutting a write short");
  CLI::Option *branches = recording.add_flag("--branches", sampling.takesBranches,
                                             "Make a sample profile for the compiler");
  recording.add_option("--overhead", sampling.overhead, "Aim to slow the program by this much")
      ->check(CLI::Range(0.01, 1e4).description(""))
      ->type_name("PERCENT")
      ->needs(branches);
  CLI::Option *counts =
      recording
          .add_flag("--counts", options.counts, "Run it again to count, and say why loops are slow")
          ->excludes(branches);
  recording.add_flag("--allocations", options.countsAllocations, "Count what each line allocates")
      ->excludes(branches, counts, attach);
  const auto setEngine = [&](const std::string &name) {
    options.countsExactly = name != "none";
    options.engine = name == "heatlens" ? Engine::Builtin
                     : name == "bolt"   ? Engine::Bolt
                                        : Engine::Callgrind;
  };
  recording
      .add_option_function<std::string>("--engine", setEngine, "What counts (the fastest that can)")
      ->check(CLI::IsMember({"heatlens", "bolt", "callgrind", "none"}))
      ->needs(counts)
      ->excludes(attach);
  recording.parse_complete_callback([&] {
    if (subject.command.empty() && subject.process == 0)
      throw CLI::RequiredError("PROGRAM or --pid");
    if (subject.isAttached() && subject.repeat > 1 && subject.load.empty())
      throw CLI::ValidationError("--repeat", "with --pid it needs --load");
    if (subject.isAttached() && options.counts && subject.seconds == 0 && subject.load.empty())
      throw CLI::ValidationError("--counts", "with --pid it needs --seconds or --load");
  });
}

void addTry(Parser &parser) {
  auto &options = parser.newOptions<TryOptions>();
  CLI::App &command =
      parser.add("try", "Find a faster build or edit, and prove it", showTry, options);
  command.add_option("PROGRAM", options.command, "The program and its arguments, after --")
      ->required();
  command
      .add_option("--build", options.build,
                  "The shell command that builds it (that of CMake, Meson or Make)")
      ->type_name("COMMAND");
  command.add_option("--check", options.check, "A shell command that each build must pass")
      ->type_name("COMMAND");
  CLI::Option *patch =
      command.add_option("--patch", options.patchFiles, "Try only this patch of yours")
          ->allow_extra_args(false)
          ->type_name("FILE");
  CLI::Option *uncommitted = command
                                 .add_flag("--uncommitted", options.triesUncommitted,
                                           "Try only your changes since the last commit")
                                 ->excludes(patch);
  command.add_option("--at", options.focus, "Try only what may help near this line")
      ->type_name("FILE:LINE")
      ->excludes(patch, uncommitted);
  command.add_option("--seconds", options.seconds, "About how long it may take (300)")
      ->check(CLI::Range(1.0, 1e6).description(""))
      ->type_name("N");
}

void addRace(Parser &parser) {
  auto &options = parser.newOptions<RaceRequest>();
  CLI::App &command =
      parser.add("race", "Say whether a build is faster than another", showRace, options);
  command.add_option("OLD", options.programs[0], "The program before the change")->required();
  command.add_option("NEW", options.programs[1], "The program after it")->required();
  command.add_option("ARGS", options.arguments, "Their arguments, after --");
  CLI::Option *load =
      command
          .add_option("--load", options.load, "Start each as a server, and time this shell command")
          ->type_name("COMMAND");
  command.add_option("--metric", options.metric, "Go by the rate that this finds in its output")
      ->type_name("REGEX")
      ->needs(load);
  const auto setMode = [&](const std::string &name) {
    options.mode = name == "together" ? RaceMode::Together
                   : name == "turns"  ? RaceMode::Turns
                                      : RaceMode::Auto;
  };
  command
      .add_option_function<std::string>("--mode", setMode,
                                        "Run both at once on one core, or in turn (auto)")
      ->check(CLI::IsMember({"auto", "together", "turns"}))
      ->excludes(load);
  command
      .add_option("--seconds", options.seconds,
                  "When to start no more rounds (30, or after six rounds)")
      ->check(CLI::Range(0.01, 1e6).description(""))
      ->type_name("N");
}

void addDiff(Parser &parser) {
  auto &options = parser.newOptions<Gate>();
  CLI::App &comparing =
      parser.add("diff", "Compare two profiles, by function and by line", diff, options);
  addBase(comparing, parser.settings());
  comparing
      .add_option("--fail-above", options.share,
                  "Exit with 1 if a function's share grew by more points")
      ->check(CLI::Range(0.0, 100.0).description(""))
      ->type_name("PERCENT");
  comparing
      .add_option("--fail-slower", options.time,
                  "Exit with 1 if the program or a hot function is surely slower by more")
      ->check(CLI::Range(0.0, 1e6).description(""))
      ->type_name("PERCENT");

  comparing
      .add_option("--fail-instructions", options.instructions,
                  "Exit with 1 if the executed instructions grew by more")
      ->check(CLI::Range(0.0, 1e6).description(""))
      ->type_name("PERCENT");

  comparing
      .add_option("--fail-allocations", options.allocations,
                  "Exit with 1 if the allocations or their bytes grew by more")
      ->check(CLI::Range(0.0, 1e6).description(""))
      ->type_name("PERCENT");
}

} // namespace

void addImproving(Parser &parser) {
  parser.startGroup("Record a program, and make it faster");
  addRecord(parser);
  addTry(parser);
  addRace(parser);
  addDiff(parser);
}

} // namespace heatlens
