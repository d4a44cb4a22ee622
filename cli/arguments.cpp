#include "cli/arguments.h"

#include "cli/version.h"
#include "present/analysis.h"
#include <CLI/CLI.hpp>

namespace heatlens {
namespace {

constexpr int usageError = 2;

/// CLI11 would take "-1" for the largest unsigned number, and "010" for 8.
CLI::Validator wholeNumber(uint64_t least = 0) {
  const auto check = [least](std::string &word) {
    uint64_t value = 0;
    if (llvm::StringRef(word).getAsInteger(10, value) || value < least)
      return text("'{0}' is not a whole number of at least {1}", word, least);
    word = std::to_string(value);
    return std::string();
  };
  return {check, ""};
}

std::vector<std::string> analysisNames() {
  std::vector<std::string> names;
  for (const Analysis &analysis : analyses())
    names.emplace_back(analysis.name);
  return names;
}

class Parser {
public:
  Parser() {
    app_.set_version_flag("--version", versionLine());
    app_.require_subcommand(0, 1);
    app_.footer("With no subcommand, heatlens is the language server.");
    addCommonOptions(app_);
    addServerOptions();
    addQueries();
    addWriters();
    addReaggregate();
    addPorts();
    addMeasure();
    addAudit();
    addEvictions();
    addTune();
    addTuningLoop();
    addRace();
    addTry();
  }

  std::variant<Arguments, int> parse(int count, char **words) {
    try {
      app_.parse(count, words);
    } catch (const CLI::ParseError &error) {
      return app_.exit(error) == 0 ? 0 : usageError;
    }
    arguments_.file = annotate_.file + evictions_.file + tune_.file + ports_.fileAndLine().first;
    return arguments_;
  }

private:
  void addCommonOptions(CLI::App &command) {
    CommonOptions &common = arguments_.common;
    command
        .add_option("--profile", common.settings.profile,
                    "A sample profile, a recording, or an index of one")
        ->type_name("FILE");
    command.add_option("--binary", common.settings.binary, "The profiled program, or 'none'")
        ->type_name("FILE");
    command
        .add_option("-p,--compile-commands-dir", common.settings.compileCommandsDir,
                    "The folder that holds compile_commands.json")
        ->type_name("DIR");
    command.add_option("--event", common.settings.event, "The event of a recording to show")
        ->type_name("NAME");
    command.add_option("--process", common.settings.process, "Only this process of a recording")
        ->type_name("PID|NAME");
    command.add_option("--thread", common.settings.thread, "Only this thread of a recording")
        ->type_name("TID|NAME");
    command.add_option("--from", common.settings.from, "Only a recording's part from this time")
        ->type_name("SECONDS");
    command.add_option("--to", common.settings.to, "Only a recording's part up to this time")
        ->type_name("SECONDS");
    command.add_flag("--json", common.json, "Print the result as JSON");
    command.add_option("--color", common.colour, "When to use colours")
        ->check(CLI::IsMember({"auto", "always", "never"}));
    const auto setLevel = [&common](const std::string &name) {
      common.logLevel = name == "debug"  ? LogLevel::Debug
                        : name == "info" ? LogLevel::Info
                                         : LogLevel::Off;
    };
    command
        .add_option_function<std::string>("--log-level", setLevel,
                                          "Log each job, its command and its time")
        ->check(CLI::IsMember({"off", "info", "debug"}));
  }

  void addServerOptions() {
    ServerOptions &endpoint = arguments_.server;
    CLI::Option *stdio =
        app_.add_flag("--stdio")->description("Serve on standard input and output (default)");
    CLI::Option *pipe = app_.add_option("--pipe", endpoint.pipe, "Connect to this Unix socket")
                            ->type_name("PATH")
                            ->excludes(stdio);
    app_.add_option("--socket,--port", endpoint.port, "Connect to this TCP port on the loopback")
        ->check(CLI::Range(1, 65535))
        ->excludes(stdio, pipe);
    app_.add_option("--clientProcessId", endpoint.clientProcess, "End when this process does");
  }

  /// `run` gets a copy of the options, since it outlives the parser.
  template <typename Run, typename... Options>
  CLI::App &add(const char *name, const char *description, Run run, const Options &...options) {
    CLI::App &command = *app_.add_subcommand(name, description);
    addCommonOptions(command);
    command.footer("");
    command.final_callback([this, run, &options...] {
      arguments_.command = [run, options...](Session &session) {
        if constexpr (std::is_void_v<decltype(run(session, options...))>)
          return run(session, options...), true;
        else
          return run(session, options...);
      };
    });
    return command;
  }

  template <typename Number>
  static CLI::Option *addNumber(CLI::App &command, const char *name, Number &value,
                                const char *description, uint64_t least = 0) {
    return command.add_option(name, value, description)
        ->transform(wholeNumber(least))
        ->type_name("N");
  }

  void addQueries() {
    CLI::App &annotating =
        add("annotate", "Print a source file with its counts", annotate, annotate_);
    annotating.add_option("FILE", annotate_.file, "The source file")->required();
    annotating.add_flag("--all", annotate_.all, "Print every line, not only those near samples");
    addNumber(annotating, "--context", annotate_.context, "Lines around each sampled line (2)");
    addNumber(annotating, "--functions", annotate_.functions, "Print only the N hottest functions");
    annotating
        .add_option("--with", annotate_.analyses, "Add what an editor shows of this analysis")
        ->check(CLI::IsMember(analysisNames()))
        ->allow_extra_args(false);

    CLI::App &ranking = add("top", "List the hottest functions", top, top_);
    addNumber(ranking, "--limit", top_.limit, "How many to list (20; 0 for all)");
    ranking.add_option("--sort", top_.sort, "What to rank by (total)")
        ->check(CLI::IsMember({"self", "total", "inclusive"}));

    ranking.add_flag("--inlined", top_.splitsInlined, "List a recording's inlined functions apart");
    CLI::Option *lines = ranking.add_flag("--lines", top_.listsLines, "List your costliest lines");
    ranking.add_flag("--libraries", top_.hasLibraryLines, "List the lines of libraries too")
        ->needs(lines);
    ranking.add_option("--by", top_.grouping, "Sum a recording's samples by this")
        ->check(CLI::IsMember({"library", "thread"}))
        ->excludes(lines);

    CLI::App &showing =
        add("function", "Show a function's counts and calling contexts", showFunction, function_);
    showing
        .add_option("NAME", function_.name, "Its linkage name, or its plain name or a part of that")
        ->required();
    addNumber(showing, "--limit", function_.limit,
              "Contexts to list (10, or all in JSON; 0 for all)");

    addNumber(add("waits", "Show where threads waited, and for whom", showWaits, list_), "--limit",
              list_.limit, "How many of each to list (10; 0 for all)");
    addNumber(add("findings", "Say what to do first, with the evidence", showFindings, list_),
              "--limit", list_.limit, "How many to list (10; 0 for all)");
    addNumber(
        add("loops", "List the hottest loops, and why each is slow", showLoops, optionalLimit_),
        "--limit", optionalLimit_, "How many to list (20, or all in JSON; 0 for all)");
    CLI::App &naming = add("fields", "Show the cost of each struct's fields", showFields, fields_);
    naming.add_option("TYPE", fields_.type, "Only the structs of this name");
    addNumber(naming, "--limit", fields_.limit, "How many of each to print (5; 0 for all)");

    addNumber(add("allocations", "Show which lines allocate, and how much", showAllocations,
                  optionalLimit_),
              "--limit", optionalLimit_, "How many to list (10, or all in JSON; 0 for all)");

    add("doctor", "Say what was found, where all counts went, and how to fix problems", doctor);
    add("clean", "Delete what the store keeps for recordings that are gone", clean, clean_)
        .add_flag("--all", clean_.all, "Empty the store");
  }

  CLI::Option *addOutput(CLI::App &command) {
    command.add_flag("--overwrite", output_.overwrite, "Let the output replace the input");
    return command.add_option("-o,--output", output_.path, "The file to write, or '-'")
        ->type_name("FILE");
  }

  CLI::Option *addFormat(CLI::App &command,
                         const std::vector<std::string> &names = {"text", "extbinary"}) {
    const auto set = [this](const std::string &name) {
      output_.isForGcc = name == "gcc";
      output_.format = name == "text" ? OutputFormat::Text : OutputFormat::ExtBinary;
    };
    return command.add_option_function<std::string>("--format", set, "The format to write")
        ->check(CLI::IsMember(names));
  }

  void addWriters() {
    addOutput(add("index", "Index a profile, into the cache or a file", buildIndex, output_));
    CLI::App &converting = add("convert", "Write a profile in another format", convert, output_);
    addOutput(converting)->required();
    addFormat(converting, {"text", "extbinary", "gcc"})->required();

    CLI::App &merging = add("merge", "Add up sample profiles", merge, merge_, output_);
    merging.add_option("PROFILE", merge_.profiles, "The profiles")->required();
    merging.add_option("--weights", merge_.weights, "What to multiply each one's counts by (1)")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->transform(wholeNumber(1))
        ->type_name("W,...");
    addOutput(merging)->required();
    addFormat(merging);
    merging.parse_complete_callback([this] {
      if (!merge_.weights.empty() && merge_.weights.size() != merge_.profiles.size())
        throw CLI::ValidationError("--weights", "there must be one for each profile");
    });
  }

  void addReaggregate() {
    CLI::App &command = add("reaggregate", "Merge cold calling contexts into their last frames",
                            reaggregateProfile, reaggregate_, output_);
    ReaggregationRequest &request = reaggregate_.request;
    CLI::Option *trim = command.add_flag("--trim", request.trim, "Drop what is still cold");
    const std::array byThreshold = {
        addNumber(command, "--depth", request.depth, "Frames that a cold context keeps (1)", 1),
        addNumber(command, "--threshold", request.threshold,
                  "A context with a smaller total is cold (the profile's cold threshold)"),
        trim,
        command.add_flag_callback(
                   "--no-merge", [&request] { request.merge = false; }, "Only trim")
            ->needs(trim)};
    for (CLI::Option *budget : {addNumber(command, "--max-contexts", request.maxContexts,
                                          "Merge until N contexts remain", 1),
                                addNumber(command, "--max-bytes", request.maxBytes,
                                          "Merge until the file fits N bytes", 1)})
      for (CLI::Option *other : byThreshold)
        budget->excludes(other);
    command.add_flag("--dry-run", reaggregate_.dryRun, "Compare depths, and write nothing");
    addOutput(command);
    addFormat(command);
    app_.final_callback([this, &command] {
      if (command.parsed() && !reaggregate_.dryRun && output_.path.empty())
        throw CLI::RequiredError("--output or --dry-run");
    });
  }

  void addPorts() {
    CLI::App &command = add("ports", "Show what each instruction costs, and what limits each loop",
                            showPorts, ports_);
    Settings &settings = arguments_.common.settings;
    addSubject(command);
    command.add_option("--cpu", settings.cpu, "The CPU (that of the compile flags, or this one)")
        ->type_name("CPU");
    command.add_option("--compare", ports_.compareWith, "Show a second CPU beside it")
        ->type_name("CPU");
    command.add_option("--triple", settings.triple, "The architecture of assembly text")
        ->type_name("TRIPLE");
    command.add_option("--syntax", settings.syntax, "The syntax of x86 (att)")
        ->check(CLI::IsMember({"att", "intel"}));
    command
        .add_option("--measurements", settings.measurements,
                    "Flag what this llvm-exegesis file contradicts")
        ->type_name("FILE");
    command.add_flag("--all", ports_.showsAll,
                     "Print every instruction and every port, however wide");
    command.add_flag("--spills", ports_.labelsSpills,
                     "Compile too, to label a binary's spill code");
  }

  void addSubject(CLI::App &command) {
    command.add_option("FUNCTION|FILE:LINE", ports_.subject, "The function, or a line in it");
    command.add_option("--asm", ports_.assembly, "Read assembly text")->type_name("FILE");
    command.parse_complete_callback([this] {
      if (ports_.subject.empty() && ports_.assembly.empty())
        throw CLI::RequiredError("FUNCTION, FILE:LINE or --asm");
    });
  }

  void addMeasure() {
    CLI::App &command =
        add("measure", "Time the instructions of a hot loop on this CPU", measure, ports_, output_);
    addSubject(command);
    command.add_option("-o,--output", output_.path, "The llvm-exegesis YAML to write, or '-'")
        ->required()
        ->type_name("FILE");
  }

  void addAudit() {
    CLI::App &command = add("audit-model", "Compare llvm-exegesis measurements with LLVM's model",
                            showAudit, audit_);
    AuditOptions &options = audit_.options;
    command.add_option("FILE", audit_.path, "The measurements")->required();
    addNumber(command, "--min-points", options.leastPoints,
              "Points that a cluster needs (3, or 1 if no opcode has 3)");
    const auto addDistance = [&](const char *name, const char *description,
                                 const std::vector<double *> &targets) {
      const auto set = [targets](double value) {
        llvm::for_each(targets, [&](double *target) { *target = value; });
      };
      command.add_option_function<double>(name, set, description)
          ->check(CLI::Range(0.0, 1e9).description(""))
          ->type_name("E");
    };
    addDistance("--epsilon", "Both of the next two (0.1)",
                {&options.clusteringEpsilon, &options.inconsistencyEpsilon});
    addDistance("--clustering-epsilon", "How near the points of a cluster are",
                {&options.clusteringEpsilon});
    addDistance("--inconsistency-epsilon", "How near the model must be",
                {&options.inconsistencyEpsilon});
    command
        .add_option_function<std::string>(
            "--clustering",
            [&options](const std::string &name) { options.isNaive = name == "naive"; },
            "By density, or one cluster for each opcode (dbscan)")
        ->check(CLI::IsMember({"dbscan", "naive"}));
    command.add_flag("--unstable", options.showsUnstable,
                     "Show the opcodes whose measurements disagree instead");
    command.add_option("--html", audit_.html, "Also write the report as a page")->type_name("FILE");
  }

  void addEvictions() {
    CLI::App &command =
        add("evictions", "Show which variables lost their registers", showEvictions, evictions_);
    command.add_option("FILE", evictions_.file, "The source file")->required();
    command
        .add_option("--function", evictions_.function,
                    "Only this function, with its cold spills too")
        ->type_name("NAME");
    command.add_flag("--replay", evictions_.replays,
                     "Try the profile and other choices on the costliest function");
    command.add_option("--emit-object", evictions_.object, "Also write the object file")
        ->type_name("FILE");
  }

  void addTune() {
    CLI::App &command = add("tune", "Search for a better register allocation", tune, tune_);
    command.add_option("FILE", tune_.file, "The source file")->required();
    command.add_option("-o,--output", tune_.output, "The policy to write, or '-'")
        ->required()
        ->type_name("FILE");
    command.add_option("--function", tune_.function, "Only this function")->type_name("NAME");
    command.add_option("--seconds", tune_.search.seconds, "How long to search at most (60)")
        ->check(CLI::Range(0.01, 1e6).description(""))
        ->type_name("N");
    addNumber(command, "--seed", tune_.search.seed, "Which policies to try (1)");
    CLI::Option *link =
        command
            .add_option("--link", tune_.commands.link, "To time it: links {object} into {output}")
            ->type_name("COMMAND");
    link->needs(command.add_option("--run", tune_.commands.run, "To time it: runs {program}")
                    ->type_name("COMMAND")
                    ->needs(link));
    command.add_option("--emit-object", tune_.object, "Also write the tuned object file")
        ->type_name("FILE");

    CLI::App &compiling = add("cc", "Run Clang with a policy of 'tune'", compile, cc_);
    compiling.add_option("--policy", cc_.policy, "The policy")->required()->type_name("FILE");
    compiling.add_option("COMPILER", cc_.command, "Clang 22 and its arguments, after --")
        ->required();
  }

  void addTuningLoop() {
    CLI::App &recording = add("record", "Profile a program", record, record_);
    Subject &subject = record_.subject;
    SamplingOptions &sampling = record_.sampling;
    CLI::Option *program =
        recording.add_option("PROGRAM", subject.command, "The program and its arguments, after --");
    recording
        .add_option("-o,--output", record_.output, "The recording (perf.data, or profile.afdo)")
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
    recording
        .add_option("--ending-file", record_.endingFile, "Write how the program ended, as JSON")
        ->type_name("FILE");
    recording.add_flag("--interrupt", sampling.mayInterrupt,
                       "Where there is no safe way to sample, risk cutting a write short");
    CLI::Option *branches = recording.add_flag("--branches", sampling.takesBranches,
                                               "Make a sample profile for the compiler");
    recording.add_option("--overhead", sampling.overhead, "Aim to slow the program by this much")
        ->check(CLI::Range(0.01, 1e4).description(""))
        ->type_name("PERCENT")
        ->needs(branches);
    CLI::Option *counts = recording
                              .add_flag("--counts", record_.counts,
                                        "Run it again to count, and say why loops are slow")
                              ->excludes(branches);
    recording
        .add_flag("--allocations", record_.countsAllocations, "Count what each line allocates")
        ->excludes(branches, counts, attach);
    const auto setEngine = [this](const std::string &name) {
      record_.countsExactly = name != "none";
      record_.engine = name == "heatlens" ? Engine::Builtin
                       : name == "bolt"   ? Engine::Bolt
                                          : Engine::Callgrind;
    };
    recording
        .add_option_function<std::string>("--engine", setEngine,
                                          "What counts (the fastest that can)")
        ->check(CLI::IsMember({"heatlens", "bolt", "callgrind", "none"}))
        ->needs(counts)
        ->excludes(attach);
    recording.parse_complete_callback([this, &subject] {
      if (subject.command.empty() && subject.process == 0)
        throw CLI::RequiredError("PROGRAM or --pid");
      if (subject.isAttached() && subject.repeat > 1 && subject.load.empty())
        throw CLI::ValidationError("--repeat", "with --pid it needs --load");
      if (subject.isAttached() && record_.counts && subject.seconds == 0 && subject.load.empty())
        throw CLI::ValidationError("--counts", "with --pid it needs --seconds or --load");
    });

    CLI::App &comparing = add("diff", "Compare two profiles, by function and by line", diff, diff_);
    addBase(comparing);
    comparing
        .add_option("--fail-above", diff_.share,
                    "Exit with 1 if a function's share grew by more points")
        ->check(CLI::Range(0.0, 100.0).description(""))
        ->type_name("PERCENT");
    comparing
        .add_option("--fail-slower", diff_.time,
                    "Exit with 1 if the program or a hot function is surely slower by more")
        ->check(CLI::Range(0.0, 1e6).description(""))
        ->type_name("PERCENT");

    comparing
        .add_option("--fail-instructions", diff_.instructions,
                    "Exit with 1 if the executed instructions grew by more")
        ->check(CLI::Range(0.0, 1e6).description(""))
        ->type_name("PERCENT");

    comparing
        .add_option("--fail-allocations", diff_.allocations,
                    "Exit with 1 if the allocations or their bytes grew by more")
        ->check(CLI::Range(0.0, 1e6).description(""))
        ->type_name("PERCENT");

    CLI::App &reporting =
        add("report", "Write the hot source, flame graph and tables as one page", report, report_);
    reporting.add_option("-o,--output", report_.output, "The HTML file, or '-'")
        ->required()
        ->type_name("FILE");
    addNumber(reporting, "--limit", report_.limit, "Functions and lines to show (30)", 1);
    addBase(reporting);
  }

  void addBase(CLI::App &command) {
    Settings &settings = arguments_.common.settings;
    command.add_option("--base", settings.base, "The earlier profile (the one that record kept)")
        ->type_name("FILE");
    command.add_option("--base-binary", settings.baseBinary, "The program that it is of")
        ->type_name("FILE");
  }

  void addRace() {
    CLI::App &command = add("race", "Say whether a build is faster than another", showRace, race_);
    command.add_option("OLD", race_.programs[0], "The program before the change")->required();
    command.add_option("NEW", race_.programs[1], "The program after it")->required();
    command.add_option("ARGS", race_.arguments, "Their arguments, after --");
    CLI::Option *load =
        command
            .add_option("--load", race_.load, "Start each as a server, and time this shell command")
            ->type_name("COMMAND");
    command.add_option("--metric", race_.metric, "Go by the rate that this finds in its output")
        ->type_name("REGEX")
        ->needs(load);
    const auto setMode = [this](const std::string &name) {
      race_.mode = name == "together" ? RaceMode::Together
                   : name == "turns"  ? RaceMode::Turns
                                      : RaceMode::Auto;
    };
    command
        .add_option_function<std::string>("--mode", setMode,
                                          "Run both at once on one core, or in turn (auto)")
        ->check(CLI::IsMember({"auto", "together", "turns"}))
        ->excludes(load);
    command
        .add_option("--seconds", race_.seconds,
                    "When to start no more rounds (30, or after six rounds)")
        ->check(CLI::Range(0.01, 1e6).description(""))
        ->type_name("N");
  }

  void addTry() {
    CLI::App &command = add("try", "Find a faster build or edit, and prove it", showTry, try_);
    command.add_option("PROGRAM", try_.command, "The program and its arguments, after --")
        ->required();
    command
        .add_option("--build", try_.build,
                    "The shell command that builds it (that of CMake, Meson or Make)")
        ->type_name("COMMAND");
    command.add_option("--check", try_.check, "A shell command that each build must pass")
        ->type_name("COMMAND");
    CLI::Option *patch =
        command.add_option("--patch", try_.patchFiles, "Try only this patch of yours")
            ->allow_extra_args(false)
            ->type_name("FILE");
    CLI::Option *uncommitted = command
                                   .add_flag("--uncommitted", try_.triesUncommitted,
                                             "Try only your changes since the last commit")
                                   ->excludes(patch);
    command.add_option("--at", try_.focus, "Try only what may help near this line")
        ->type_name("FILE:LINE")
        ->excludes(patch, uncommitted);
    command.add_option("--seconds", try_.seconds, "About how long it may take (300)")
        ->check(CLI::Range(1.0, 1e6).description(""))
        ->type_name("N");
  }

  CLI::App app_{"Shows on each source line how hot it is, who calls it, which CPU ports it loads, "
                "and which variable lost its register there.",
                "heatlens"};
  Arguments arguments_;
  AnnotateOptions annotate_;
  TopOptions top_;
  FunctionOptions function_;
  ListOptions list_;
  FieldsOptions fields_;
  std::optional<size_t> optionalLimit_;
  OutputOptions output_;
  ReaggregateOptions reaggregate_;
  PortsOptions ports_;
  AuditCommand audit_;
  EvictionsOptions evictions_;
  TuneOptions tune_;
  CcOptions cc_;
  RecordOptions record_;
  CleanOptions clean_;
  Gate diff_;
  ReportOptions report_;
  RaceRequest race_;
  TryRequest try_;
  MergeOptions merge_;
};

} // namespace

std::variant<Arguments, int> parseArguments(int count, char **words) {
  return Parser().parse(count, words);
}

} // namespace heatlens
