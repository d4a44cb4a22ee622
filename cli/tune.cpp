#include "cli/commands.h"
#include "cli/outputs.h"
#include "cli/running.h"
#include "indexer/codegen/policy_file.h"
#include "indexer/profile/names.h"
#include "indexer/support/parallel.h"
#include "indexer/support/units.h"
#include "providers/present/tuning_words.h"
#include "runner/run/shell.h"

namespace heatlens {
namespace {

std::vector<const FunctionEvictions *> choose(const FileEvictions &file, const std::string &name) {
  if (name.empty())
    return worthTuning(file);
  for (const FunctionEvictions &function : file.functions)
    if (isCalled(function.allocation->name, name)) {
      if (function.counts.empty())
        fail("{0}: the profile has no counts in '{1}', so there is nothing to tune for",
             file.code->path, name);
      return {&function};
    }
  fail("{0}: no function '{1}' is compiled here; it may be inlined everywhere", file.code->path,
       name);
}

std::string objectWith(const FileEvictions &file, std::vector<FunctionPolicy> policies,
                       const Progress &progress) {
  const CompiledUnit &unit = *file.code->units.front()->compiled;
  return file.code->snapshot.sources->code()
      .compile(unit.files.front(), progress, {.policies = std::move(policies)})
      ->compiled->object;
}

struct Timing {
  size_t rank = 0;
  LayoutVerdict verdict;
};

/// The best of several in one race is flattered by luck, so it runs a race of its own.
Timing timeFinalists(const FileEvictions &file, llvm::ArrayRef<TunedFunction> tuned,
                     LayoutRace &race, const Progress &progress) {
  constexpr size_t mostFinalists = 3;
  size_t finalists = 0;
  for (const TunedFunction &function : tuned)
    finalists = std::max(finalists, std::min(mostFinalists, function.best.size()));
  std::vector<std::string> objects(finalists);
  forEachInParallel(finalists, [&](size_t rank, unsigned) {
    objects[rank] = objectWith(file, policiesOf(tuned, rank), progress);
  });
  const auto time = [&](size_t rank, size_t layouts, size_t rounds, bool isFresh) {
    const LayoutVerdict verdict = race.against(objects[rank], layouts, rounds, isFresh);
    if (verdict.hasSameOutput == false)
      fail("{0}: with a policy, the program's output, files or exit status differ, so none is "
           "written. It "
           "may print its own path or addresses, or have undefined behaviour",
           file.code->path);
    return verdict;
  };
  std::vector<double> ratios;
  for (size_t rank = 0; rank < finalists; ++rank)
    ratios.push_back(finalists == 1 ? 1 : time(rank, 3, 2, false).ratio);
  const size_t rank = llvm::min_element(ratios) - ratios.begin();
  return {rank, time(rank, 8, 3, true)};
}

const char *wordFor(const LayoutVerdict &verdict) {
  return verdict.high < 1 ? "faster" : verdict.low > 1 ? "slower" : "no measurable gain";
}

std::string describe(const LayoutVerdict &verdict) {
  return text("{0}: {1:F3} times the time (95%: {2:F3} to {3:F3}, over {4} code layouts){5}",
              verdict.high < 1  ? "The program is " + speedChange(verdict.ratio)
              : verdict.low > 1 ? "fewer instructions, but " + speedChange(verdict.ratio) +
                                      "; do not use this policy"
                                : "fewer instructions, no measurable gain",
              verdict.ratio, verdict.low, verdict.high, verdict.layouts,
              verdict.hasSameOutput ? "" : ". Its output varies by itself, so it was not compared");
}

Json timingJson(const LayoutVerdict &verdict) {
  return {{"verdict", wordFor(verdict)},
          {"ratio", verdict.ratio},
          {"low", verdict.low},
          {"high", verdict.high},
          {"layouts", verdict.layouts},
          {"sameOutput", verdict.hasSameOutput ? Json(*verdict.hasSameOutput) : Json()}};
}

void checkOptions(Session &session, const TuneOptions &options) {
  checkOutput(session,
              {options.output, OutputKind::Policy, {options.file, session.profile().path}});
  checkOutput(session, {options.object, OutputKind::Object, {options.file}});
  if (!options.commands.link.empty())
    options.commands.check();
}

} // namespace

void tune(Session &session, const TuneOptions &options) {
  checkOptions(session, options);
  OutputFile output(options.output);
  const Progress &progress = session.progress;
  const FileEvictions file(session.heatOf(options.file), progress);
  session.out.warn(file.problems);
  Input input;
  std::optional<LayoutRace> race;
  if (!options.commands.link.empty()) {
    announceRuns(session, "the command of --run will run about a hundred times", input);
    race.emplace(options.commands, file.code->units.front()->compiled->object, input, progress);
    if (race->status() != 0)
      session.out.note("warning", text("the command of --run ended with status {0}, so it may not "
                                       "have done its work",
                                       race->status()));
  }

  const std::vector<TunedFunction> tuned =
      searchPolicies(file, choose(file, options.function), options.search, progress);
  std::optional<Timing> timing;
  if (race && !policiesOf(tuned, 0).empty())
    timing = timeFinalists(file, tuned, *race, progress);
  const size_t rank = timing ? timing->rank : 0;
  const std::vector<FunctionPolicy> policies = policiesOf(tuned, rank);
  output.append(policyFileText(policies));
  output.commit();
  if (!options.object.empty())
    saveFile(options.object, objectWith(file, policies, progress));
  if (OutputFile::isStandardOutput(options.output))
    return;

  TextPage page;
  Json json = {{"output", options.output},
               {"functions", Json::array()},
               {"timing", timing ? timingJson(timing->verdict) : Json()},
               {"problems", file.problems}};
  for (const TunedFunction &function : tuned) {
    const TuningOutcome outcome(function, rank, progress);
    outcome.addTo(page);
    json["functions"].push_back(outcome.json());
  }
  if (tuned.empty())
    page.add("No hot function of this file has both evictions and spill code, so there is nothing "
             "to tune.");
  else if (timing)
    page.add(describe(timing->verdict),
             timing->verdict.high < 1 ? TextPage::Tone::Good : TextPage::Tone::Heading);
  else if (!policies.empty())
    page.add(
        "Nothing was timed, and fewer instructions need not be faster; --link and --run tell.");
  page.add(policies.empty() ? text("The policy in {0} is empty.", options.output)
                            : text("To build with it: heatlens cc --policy {0} -- clang-22 …",
                                   forShell(options.output)));
  session.wantsJson ? session.out.json(json) : session.out.page(page);
}

} // namespace heatlens
