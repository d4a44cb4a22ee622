#include "present/try_page.h"

#include "indexer/support/shell.h"
#include "present/order_words.h"

namespace heatlens {
namespace {

using Outcome = TrialResult::Outcome;
using llvm::StringRef;

std::string shellWords(llvm::ArrayRef<std::string> words) {
  std::vector<std::string> quoted;
  for (const StringRef word : words) {
    // A flag or a variable reads best with only its value quoted.
    const auto [name, value] = word.split('=');
    quoted.push_back(word.starts_with("-Wl,") ? word.str()
                     : value.empty()          ? forShell(word)
                     : value.contains('=') && !value.contains(' ')
                         ? word.str()
                         : text("{0}={1}", name, forShell(value)));
  }
  return llvm::join(quoted, " ");
}

std::vector<std::string> linesForBuild(BuildSystem::Kind system,
                                       llvm::ArrayRef<std::string> flags) {
  std::vector<std::string> compiling;
  llvm::copy_if(flags, std::back_inserter(compiling), [](StringRef flag) {
    return !flag.starts_with("-Wl,") && !flag.starts_with("-fuse-ld=");
  });
  const auto listed = [&](llvm::ArrayRef<std::string> words, const char *pattern,
                          const char *separator) {
    return llvm::join(
        llvm::map_range(words, [&](const std::string &word) { return text(pattern, word); }),
        separator);
  };
  if (system == BuildSystem::Kind::CMake)
    return {text("add_compile_options({0})", listed(compiling, "\"{0}\"", " ")),
            text("add_link_options({0})", listed(flags, "\"{0}\"", " "))};
  if (system == BuildSystem::Kind::Meson)
    return {text("add_project_arguments([{0}], language: ['c', 'cpp'])",
                 listed(compiling, "'{0}'", ", ")),
            text("add_project_link_arguments([{0}], language: ['c', 'cpp'])",
                 listed(flags, "'{0}'", ", "))};
  return {"CFLAGS += " + shellWords(compiling), "CXXFLAGS += " + shellWords(compiling),
          "LDFLAGS += " + shellWords(flags)};
}

const char *placeOfFlags(BuildSystem::Kind system) {
  return system == BuildSystem::Kind::CMake ? "Add this after project() in CMakeLists.txt:"
         : system == BuildSystem::Kind::Meson
             ? "Add this after project() in meson.build:"
             : "Add these flags after your own, and build all again:";
}

void addSteps(const TryAnswer &answer, Page &page) {
  const Improvement &best = answer.best;
  const auto addStep = [&](StringRef what, llvm::ArrayRef<std::string> lines) {
    page.gap().paragraph(what);
    for (const std::string &line : lines)
      page.row("  " + printable(line));
  };
  if (!best.replacements.empty()) {
    addStep("Make this edit:",
            {text("patch -p1 -d {0} -i {1}", forShell(answer.root), forShell(best.patchFile))});
    page.gap().append(pageOfPatch(best.patch));
  }
  if (!best.flags.empty())
    addStep(placeOfFlags(answer.buildSystem), linesForBuild(answer.buildSystem, best.flags));
  if (!best.launcher.empty())
    addStep("Put this before the compiler:", {shellWords(best.launcher)});
  if (!best.afterBuild.empty())
    addStep("Run this after each build:", {best.afterBuild});
  if (!best.environment.empty())
    addStep("Run the program with:", {shellWords(best.environment)});
  if (!best.assumptions.empty())
    page.gap().heading("What it assumes");
  for (const auto &[trial, sentence] : best.assumptions)
    page.item(text("{0}: {1}", printable(trial), sentence));
}

Words resultOf(const TrialResult &trial) {
  switch (trial.outcome) {
  case Outcome::SameCode:
    return quiet("builds the same code");
  case Outcome::OutputDiffers:
    return {"refused: the output differs", Tone::Bad};
  case Outcome::Failed:
    return {"failed", Tone::Warning};
  case Outcome::Measured:
    break;
  }
  return {text("{0:F3} ({1:F2} to {2:F2})", trial.ratio, trial.low, std::min(trial.high, 9.99)),
          trial.high < 1  ? Tone::Better
          : trial.low > 1 ? Tone::Bad
                          : Tone::Plain};
}

void addTrials(const TryAnswer &answer, Page &page) {
  constexpr size_t resultColumns = 28;
  constexpr size_t mostFailureLines = 2;
  if (!answer.trials.empty())
    page.gap().heading("The trials, as times the time. Each is a brief race in one layout.");
  for (const TrialResult &trial : answer.trials) {
    const Words result = resultOf(trial);
    page.row("  " + result + std::string(resultColumns - result.str().size(), ' ') +
             printable(trial.name));
    const std::vector<StringRef> failure = splitLines(trial.failure);
    for (const StringRef line : llvm::ArrayRef(failure).take_front(mostFailureLines))
      if (!line.empty())
        page.row(quiet("      " + printable(line.take_front(200))));
  }
  if (!answer.untried.empty())
    page.gap().paragraph(text("With more --seconds it would also try: {0}.",
                              printable(llvm::join(answer.untried, ", "))));
  if (llvm::any_of(answer.trials, std::mem_fn(&TrialResult::outputVaries)))
    page.gap().paragraph({"The program's output differs from run to run, so not all of it was "
                          "compared. An edit then only counts if it passes --check.",
                          Tone::Warning});
}

Json figuresOf(const TrialResult &trial) {
  const auto known = [&](double figure) { return trial.ratio > 0 ? Json(figure) : Json(); };
  const Json isSame = trial.outcome == Outcome::OutputDiffers                  ? Json(false)
                      : trial.outcome == Outcome::Failed || trial.outputVaries ? Json()
                                                                               : Json(true);
  return {{"ratio", known(trial.ratio)},
          {"low", known(trial.low)},
          {"high", known(trial.high)},
          {"sameOutput", isSame}};
}

Json trialJson(const TrialResult &trial) {
  Json json = figuresOf(trial);
  json.update({{"name", trial.name},
               {"kind", std::array{"build", "run", "edit"}[size_t(trial.kind) % 3]},
               {"outcome", std::array{"measured", "same code", "output differs",
                                      "failed"}[size_t(trial.outcome) % 4]},
               {"failure", trial.failure.empty() ? Json() : Json(trial.failure)}});
  return json;
}

} // namespace

std::string summaryOf(const TryAnswer &answer) {
  const TrialResult &proof = answer.proof;
  if (answer.hasBest())
    return text("The program is {0} with {1}", speedChange(proof.ratio), printable(proof.name));
  if (answer.wasInterrupted)
    return "It was interrupted, so no gain is proven";
  if (answer.layouts == 0)
    return answer.trials.empty() ? "There was nothing to try" : "Nothing helped";
  return text("Nothing is proven to help: {0} {1}", printable(proof.name),
              proof.outcome == Outcome::Failed
                  ? "failed in the last race: " + printable(proof.failure)
              : proof.outcome == Outcome::OutputDiffers || proof.high < 1
                  ? "did not give the same output in the last race"
                  : text("took {0:F3} times the time in a fresh race, and with 95% between {1:F3} "
                         "and {2:F3}",
                         proof.ratio, proof.low, proof.high));
}

std::string offerOf(const TryAnswer &answer) {
  return text("Make the edit that heatlens tried (measured: {0}{1})",
              speedChange(answer.proof.ratio),
              answer.best.isOnlyEdits() ? "" : ", with the report's other steps");
}

Page pageOf(const TryAnswer &answer) {
  Page page;
  page.heading({summaryOf(answer), answer.hasBest() ? Tone::Better : Tone::Plain});
  if (const TrialResult &proof = answer.proof; answer.hasBest()) {
    page.paragraph(
        text("It takes {0:F3} times the time, and with 95% between {1:F3} and {2:F3}, in a "
             "fresh race over {3} layouts of the code.{4}",
             proof.ratio, proof.low, proof.high, answer.layouts,
             proof.outputVaries ? "" : " Its output and files were the same."));
    addSteps(answer, page);
  }
  addTrials(answer, page);
  return page;
}

Json jsonOf(const TryAnswer &answer) {
  Json json = {{"summary", summaryOf(answer)},
               {"root", answer.root},
               {"trials", Json::array()},
               {"untried", answer.untried},
               {"interrupted", answer.wasInterrupted},
               {"proof", answer.layouts ? trialJson(answer.proof) : Json()},
               {"best", nullptr}};
  for (const TrialResult &trial : answer.trials)
    json["trials"].push_back(trialJson(trial));
  if (!answer.hasBest())
    return json;
  const Improvement &best = answer.best;
  Json environment = Json::object();
  for (const StringRef variable : best.environment)
    environment[variable.split('=').first.str()] = variable.split('=').second.str();
  Json assumptions = Json::array();
  for (const auto &[trial, sentence] : best.assumptions)
    assumptions.push_back({{"name", trial}, {"text", sentence}});
  const auto orNull = [](const std::string &text) { return text.empty() ? Json() : Json(text); };
  json["best"] = figuresOf(answer.proof);
  json["best"].update(
      {{"names", best.names},
       {"layouts", answer.layouts},
       {"flags", shellWords(best.flags)},
       {"buildLines", best.flags.empty() ? std::vector<std::string>()
                                         : linesForBuild(answer.buildSystem, best.flags)},
       {"environment", environment},
       {"patch", orNull(best.patch)},
       {"launcher", orNull(shellWords(best.launcher))},
       {"afterBuild", orNull(best.afterBuild)},
       {"assumptions", assumptions}});
  return json;
}

} // namespace heatlens
