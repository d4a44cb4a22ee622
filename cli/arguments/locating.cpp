// The subcommands that say where the time goes.
#include "cli/arguments/parser.h"

#include "present/analysis.h"

namespace heatlens {
namespace {

std::vector<std::string> analysisNames() {
  std::vector<std::string> names;
  for (const Analysis &analysis : analyses())
    names.emplace_back(analysis.name);
  return names;
}

void addFindings(Parser &parser) {
  auto &options = parser.newOptions<ListOptions>();
  addNumber(
      parser.add("findings", "Say what to do first, with the evidence", showFindings, options),
      "--limit", options.limit, "How many to list (10; 0 for all)");
}

void addTop(Parser &parser) {
  auto &options = parser.newOptions<TopOptions>();
  CLI::App &ranking = parser.add("top", "List the hottest functions", top, options);
  addNumber(ranking, "--limit", options.limit, "How many to list (20; 0 for all)");
  ranking.add_option("--sort", options.sort, "What to rank by (total)")
      ->check(CLI::IsMember({"self", "total", "inclusive"}));

  ranking.add_flag("--inlined", options.splitsInlined,
                   "List a recording's inlined functions apart");
  CLI::Option *lines = ranking.add_flag("--lines", options.listsLines, "List your costliest lines");
  ranking.add_flag("--libraries", options.hasLibraryLines, "List the lines of libraries too")
      ->needs(lines);
  ranking.add_option("--by", options.grouping, "Sum a recording's samples by this")
      ->check(CLI::IsMember({"library", "thread"}))
      ->excludes(lines);
}

void addAnnotate(Parser &parser) {
  auto &options = parser.newOptions<AnnotateOptions>();
  CLI::App &annotating =
      parser.add("annotate", "Print a source file with its counts", annotate, options);
  annotating.add_option("FILE", options.file, "The source file")->required();
  annotating.add_flag("--all", options.all, "Print every line, not only those near samples");
  addNumber(annotating, "--context", options.context, "Lines around each sampled line (2)");
  addNumber(annotating, "--functions", options.functions, "Print only the N hottest functions");
  annotating.add_option("--with", options.analyses, "Add what an editor shows of this analysis")
      ->check(CLI::IsMember(analysisNames()))
      ->allow_extra_args(false);
  parser.setFile([&options] { return options.file; });
}

void addFunction(Parser &parser) {
  auto &options = parser.newOptions<FunctionOptions>();
  CLI::App &showing = parser.add("function", "Show a function's counts and calling contexts",
                                 showFunction, options);
  showing.add_option("NAME", options.name, "Its linkage name, or its plain name or a part of that")
      ->required();
  addNumber(showing, "--limit", options.limit, "Contexts to list (10, or all in JSON; 0 for all)");
}

void addWaits(Parser &parser) {
  auto &options = parser.newOptions<ListOptions>();
  addNumber(parser.add("waits", "Show where threads waited, and for whom", showWaits, options),
            "--limit", options.limit, "How many of each to list (10; 0 for all)");
}

void addAllocations(Parser &parser) {
  auto &limit = parser.newOptions<std::optional<size_t>>();
  addNumber(
      parser.add("allocations", "Show which lines allocate, and how much", showAllocations, limit),
      "--limit", limit, "How many to list (10, or all in JSON; 0 for all)");
}

void addReport(Parser &parser) {
  auto &options = parser.newOptions<ReportOptions>();
  CLI::App &reporting = parser.add(
      "report", "Write the hot source, flame graph and tables as one page", report, options);
  reporting.add_option("-o,--output", options.output, "The HTML file, or '-'")
      ->required()
      ->type_name("FILE");
  addNumber(reporting, "--limit", options.limit, "Functions and lines to show (30)", 1);
  addBase(reporting, parser.settings());
}

} // namespace

void addLocating(Parser &parser) {
  parser.startGroup("See where the time goes");
  addFindings(parser);
  addTop(parser);
  addAnnotate(parser);
  addFunction(parser);
  addWaits(parser);
  addAllocations(parser);
  addReport(parser);
}

} // namespace heatlens
