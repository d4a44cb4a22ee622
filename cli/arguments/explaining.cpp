// The subcommands about machine code: why it is slow, and how to tune it.
#include "cli/arguments/parser.h"

namespace heatlens {
namespace {

void addSubject(CLI::App &command, CodeName &code) {
  command.add_option("FUNCTION|FILE:LINE", code.subject, "The function, or a line in it");
  command.add_option("--asm", code.assembly, "Read assembly text")->type_name("FILE");
  command.parse_complete_callback([&code] {
    if (code.subject.empty() && code.assembly.empty())
      throw CLI::RequiredError("FUNCTION, FILE:LINE or --asm");
  });
}

void addLoops(Parser &parser) {
  auto &limit = parser.newOptions<std::optional<size_t>>();
  addNumber(parser.add("loops", "List the hottest loops, and why each is slow", showLoops, limit),
            "--limit", limit, "How many to list (20, or all in JSON; 0 for all)");
}

void addFields(Parser &parser) {
  auto &options = parser.newOptions<FieldsOptions>();
  CLI::App &naming =
      parser.add("fields", "Show the cost of each struct's fields", showFields, options);
  naming.add_option("TYPE", options.type, "Only the structs of this name");
  addNumber(naming, "--limit", options.limit, "How many of each to print (5; 0 for all)");
}

void addPorts(Parser &parser) {
  auto &options = parser.newOptions<PortsOptions>();
  CLI::App &command = parser.add(
      "ports", "Show what each instruction costs, and what limits each loop", showPorts, options);
  Settings &settings = parser.settings();
  addSubject(command, options);
  command.add_option("--cpu", settings.cpu, "The CPU (that of the compile flags, or this one)")
      ->type_name("CPU");
  command.add_option("--compare", options.compareWith, "Show a second CPU beside it")
      ->type_name("CPU");
  command.add_option("--triple", settings.triple, "The architecture of assembly text")
      ->type_name("TRIPLE");
  command.add_option("--syntax", settings.syntax, "The syntax of x86 (att)")
      ->check(CLI::IsMember({"att", "intel"}));
  command
      .add_option("--measurements", settings.measurements,
                  "Flag what this llvm-exegesis file contradicts")
      ->type_name("FILE");
  command.add_flag("--all", options.showsAll,
                   "Print every instruction and every port, however wide");
  command.add_flag("--spills", options.labelsSpills, "Compile too, to label a binary's spill code");
  parser.setFile([&options] { return options.fileAndLine().first; });
}

void addEvictions(Parser &parser) {
  auto &options = parser.newOptions<EvictionsOptions>();
  CLI::App &command =
      parser.add("evictions", "Show which variables lost their registers", showEvictions, options);
  command.add_option("FILE", options.file, "The source file")->required();
  command
      .add_option("--function", options.function, "Only this function, with its cold spills too")
      ->type_name("NAME");
  command.add_flag("--replay", options.replays,
                   "Try the profile and other choices on the costliest function");
  command.add_option("--emit-object", options.object, "Also write the object file")
      ->type_name("FILE");
  parser.setFile([&options] { return options.file; });
}

void addTune(Parser &parser) {
  auto &options = parser.newOptions<TuneOptions>();
  CLI::App &command = parser.add("tune", "Search for a better register allocation", tune, options);
  command.add_option("FILE", options.file, "The source file")->required();
  command.add_option("-o,--output", options.output, "The policy to write, or '-'")
      ->required()
      ->type_name("FILE");
  command.add_option("--function", options.function, "Only this function")->type_name("NAME");
  command.add_option("--seconds", options.search.seconds, "How long to search at most (60)")
      ->check(CLI::Range(0.01, 1e6).description(""))
      ->type_name("N");
  addNumber(command, "--seed", options.search.seed, "Which policies to try (1)");
  CLI::Option *link =
      command
          .add_option("--link", options.commands.link, "To time it: links {object} into {output}")
          ->type_name("COMMAND");
  link->needs(command.add_option("--run", options.commands.run, "To time it: runs {program}")
                  ->type_name("COMMAND")
                  ->needs(link));
  command.add_option("--emit-object", options.object, "Also write the tuned object file")
      ->type_name("FILE");
  parser.setFile([&options] { return options.file; });
}

void addCc(Parser &parser) {
  auto &options = parser.newOptions<CcOptions>();
  CLI::App &compiling = parser.add("cc", "Run Clang with a policy of 'tune'", compile, options);
  compiling.add_option("--policy", options.policy, "The policy")->required()->type_name("FILE");
  compiling.add_option("COMPILER", options.command, "Clang 22 and its arguments, after --")
      ->required();
}

void addMeasure(Parser &parser) {
  auto &output = parser.newOptions<OutputOptions>();
  auto &options = parser.newOptions<PortsOptions>();
  CLI::App &command = parser.add("measure", "Time the instructions of a hot loop on this CPU",
                                 measure, options, output);
  addSubject(command, options);
  command.add_option("-o,--output", output.path, "The llvm-exegesis YAML to write, or '-'")
      ->required()
      ->type_name("FILE");
  parser.setFile([&options] { return options.fileAndLine().first; });
}

void addAudit(Parser &parser) {
  auto &audit = parser.newOptions<AuditCommand>();
  CLI::App &command = parser.add(
      "audit-model", "Compare llvm-exegesis measurements with LLVM's model", showAudit, audit);
  AuditOptions &options = audit.options;
  command.add_option("FILE", audit.path, "The measurements")->required();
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
  command.add_option("--html", audit.html, "Also write the report as a page")->type_name("FILE");
}

} // namespace

void addExplaining(Parser &parser) {
  parser.startGroup("Learn why it is slow");
  addLoops(parser);
  addFields(parser);
  addPorts(parser);
  addEvictions(parser);
}

void addTuning(Parser &parser) {
  parser.startGroup("Tune registers, and check the model of the CPU");
  addTune(parser);
  addCc(parser);
  addMeasure(parser);
  addAudit(parser);
}

} // namespace heatlens
