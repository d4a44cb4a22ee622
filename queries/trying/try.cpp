// The search has three stages. Each idea is first raced against the program as it is, briefly. The
// winners are then added to each other, the best first, for as long as each gains more. Ideas
// that had to wait are added in the same way, while there is time. A choice among many brief races
// is flattered by luck, and so is one layout of the code. So only a last, fresh race over several
// layouts may claim a gain.
#include "queries/trying/try.h"

#include "indexer/jobs/process.h"
#include "indexer/support/shell.h"
#include "queries/trying/hand_over.h"
#include "queries/trying/ideas.h"
#include "queries/trying/saved_trials.h"
#include "runner/racing/layout_race.h"
#include "runner/run/interruptions.h"

namespace heatlens {
namespace {

using Outcome = TrialResult::Outcome;
using Clock = std::chrono::steady_clock;

/// Less than 1.5% is mostly the luck of a layout.
constexpr double mostToWin = 0.985;
/// With fewer layouts, the interval is too wide for all but large gains.
constexpr size_t fewestLayouts = 5;
constexpr size_t mostLayouts = 8;

double secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

class TrialSearch {
public:
  TrialSearch(Laboratory &laboratory, const TryRequest &request, Clock::time_point start,
              Input &input, const Notify &notify, const Progress &progress)
      : laboratory_(laboratory), request_(request), start_(start), input_(input), notify_(notify),
        progress_(progress), buildSeconds_(secondsSince(start)) {}

  /// `onTrial` is called after each.
  std::optional<Prepared> run(std::vector<Idea> ideas, bool triesAll, TryAnswer &answer,
                              llvm::function_ref<void()> onTrial) {
    // The rest is for combining.
    constexpr double partForSingles = 0.6;
    ideaCount_ = std::max<size_t>(1, ideas.size());
    std::ranges::stable_sort(ideas, std::greater(),
                             [&](const Idea &idea) { return idea.promise / secondsToTry(idea); });
    announce(ideas);
    const auto attempt = [&](const Idea &idea, const std::optional<Winner> &rival) {
      std::optional<Winner> winner = test(idea, rival ? rival->prepared : laboratory_.base(),
                                          rival ? rival->ratio : 1, answer.trials.emplace_back());
      onTrial();
      return winner;
    };
    std::vector<Winner> winners;
    std::vector<Idea> waiting;
    for (const Idea &idea : ideas) {
      if (!triesAll && !answer.trials.empty() && !hasTimeFor(idea, partForSingles))
        waiting.push_back(idea);
      else if (std::optional<Winner> winner = attempt(idea, std::nullopt))
        winners.push_back(std::move(*winner));
    }
    std::ranges::stable_sort(winners, {}, &Winner::ratio);
    std::optional<Winner> best;
    // Returns false if there was no time.
    const auto addToBest = [&](const Idea &idea) {
      const std::optional<Idea> both = best ? best->prepared.idea.with(idea) : idea;
      if (both && !hasTimeFor(*both, 1))
        return false;
      if (std::optional<Winner> better = both ? attempt(*both, best) : std::nullopt)
        best = std::move(better);
      return true;
    };
    for (const Winner &next : winners)
      if (best)
        addToBest(next.prepared.idea);
      else
        best = next;
    for (const Idea &idea : waiting)
      if (!addToBest(idea))
        answer.untried.push_back(idea.name());
    if (!best)
      return std::nullopt;
    prove(best->prepared, answer);
    return answer.proof.high < 1 && isAcceptable(answer.proof) ? std::optional(best->prepared)
                                                               : std::nullopt;
  }

private:
  struct Winner {
    Prepared prepared;
    double ratio = 1;
  };

  /// As many as fit in this part of the whole time, within these bounds.
  size_t roundsIn(double part, size_t fewest, size_t most) const {
    return std::clamp(size_t(part * request_.seconds / (2 * laboratory_.runSeconds())), fewest,
                      most);
  }
  // With few ideas, as with one patch of the user's, each gets more of the time.
  bool hasFewIdeas() const { return ideaCount_ <= 3; }
  size_t roundsOfTrial() const {
    return hasFewIdeas() ? roundsIn(0.2 / double(ideaCount_), 3, 15) : roundsIn(0.02, 3, 10);
  }
  size_t roundsOfLayout() const { return roundsIn(hasFewIdeas() ? 0.05 : 0.015, 2, 6); }
  /// Each side also runs once to warm up.
  double secondsOfRace(size_t rounds) const {
    return 2 * double(rounds + 1) * laboratory_.runSeconds();
  }
  double secondsOfLayout() const {
    // Only the links are made again.
    constexpr double partOfBuild = 0.2;
    return secondsOfRace(roundsOfLayout()) + partOfBuild * buildSeconds_;
  }

  double secondsToTry(const Idea &idea) const {
    // An edit mostly changes one file of several.
    const double builds = idea.training != Idea::Training::None || idea.usesBolt ? 2
                          : !idea.flags.empty()                                  ? 1
                          : idea.editsSource()                                   ? 0.3
                                                                                 : 0;
    return builds * buildSeconds_ + secondsOfRace(roundsOfTrial());
  }
  bool hasTimeFor(const Idea &idea, double part) const {
    return secondsSince(start_) + secondsToTry(idea) <
           part * (request_.seconds - fewestLayouts * secondsOfLayout());
  }

  void announce(llvm::ArrayRef<Idea> ideas) const {
    std::vector<std::string> names;
    for (const Idea &idea : ideas)
      names.push_back(idea.name());
    const double runs =
        double(3 * ideas.size() * (roundsOfTrial() + 2) + 2 * mostLayouts * (roundsOfLayout() + 1));
    if (!ideas.empty())
      notify_(Problem::note(Problem::Code::TrialsPlanned, names,
                            std::min(runs, request_.seconds / laboratory_.runSeconds())));
  }

  /// Where the output varies by itself, only a check can vouch for an edit.
  bool isAcceptable(const TrialResult &trial) const {
    return trial.outcome == Outcome::Measured && (trial.kind != TrialResult::Kind::Edit ||
                                                  !trial.outputVaries || !request_.check.empty());
  }

  /// Its failure is the trial's result, unless the user has interrupted it.
  void guard(TrialResult &trial, llvm::function_ref<void()> work) const {
    try {
      work();
    } catch (const Error &error) {
      trial.outcome = Outcome::Failed;
      trial.failure = laboratory_.copy().asUsers(llvm::StringRef(error.what()).trim());
    }
    if (Interruptions::haveCome())
      throw Cancelled();
  }

  /// `rivalsRatio` is that of the rival to the program as it is.
  std::optional<Winner> test(const Idea &idea, const Prepared &rival, double rivalsRatio,
                             TrialResult &trial) {
    progress_.tell("Trying " + idea.name(), std::min(1.0, secondsSince(start_) / request_.seconds));
    TrialResult made = {idea.name(), idea.kind};
    std::optional<Prepared> prepared;
    guard(made, [&] {
      prepared = laboratory_.prepare(idea);
      compare(rival, *prepared, made);
    });
    const bool wins = isAcceptable(made) && made.ratio < mostToWin;
    for (double *figure : {&made.ratio, &made.low, &made.high})
      *figure *= rivalsRatio;
    trial = made;
    notify_(Problem::note(Problem::Code::TrialEnded, trial.name,
                          trial.outcome == Outcome::Measured ? trial.ratio : 0));
    return wins ? std::optional<Winner>({*prepared, trial.ratio}) : std::nullopt;
  }

  void compare(const Prepared &rival, const Prepared &prepared, TrialResult &trial) const {
    using enum OutputComparison::Verdict;
    const Stage &stage = laboratory_.stage();
    trial.outcome = Outcome::SameCode;
    if (rival.built.variables == prepared.built.variables &&
        stage.codeOf(rival.built.products) == stage.codeOf(prepared.built.products))
      return;
    RaceRequest request = stage.requestFor({rival.built, prepared.built});
    request.rounds = roundsOfTrial();
    const RaceResult result = race(request, input_, Progress());
    trial.outcome =
        result.outputs.partsThat(Differs).empty() ? Outcome::Measured : Outcome::OutputDiffers;
    trial.outputVaries = !result.outputs.partsThat(Varies).empty();
    std::tie(trial.ratio, trial.low, trial.high) =
        std::tuple(result.ratio, result.low, result.high);
  }

  void prove(const Prepared &winner, TryAnswer &answer) {
    const double left = std::max(0.0, request_.seconds - secondsSince(start_));
    const size_t layouts = std::clamp(size_t(left / secondsOfLayout()), fewestLayouts, mostLayouts);
    const auto prepare = [&](size_t layout) {
      const Contender base = laboratory_.inLayout(laboratory_.base(), layout + 1);
      RaceRequest request = laboratory_.stage().requestFor(
          {base, winner.idea.changesBuild() ? laboratory_.inLayout(winner, layout + 1)
                                            : Contender{base.products, winner.idea.environment}});
      request.rounds = roundsOfLayout();
      return request;
    };
    TrialResult proof = {winner.idea.name(), winner.idea.kind};
    guard(proof, [&] {
      const LayoutVerdict verdict = raceOverLayouts(layouts, prepare, input_, progress_);
      proof.outcome = verdict.hasSameOutput == false ? Outcome::OutputDiffers : Outcome::Measured;
      proof.outputVaries = !verdict.hasSameOutput.has_value();
      std::tie(proof.ratio, proof.low, proof.high) =
          std::tuple(verdict.ratio, verdict.low, verdict.high);
    });
    answer.proof = proof;
    answer.layouts = layouts;
  }

  Laboratory &laboratory_;
  const TryRequest &request_;
  const Clock::time_point start_;
  Input &input_;
  const Notify &notify_;
  const Progress &progress_;
  const double buildSeconds_;
  size_t ideaCount_ = 1;
};

/// It leaves git's index alone, which `git diff` would refresh.
std::string uncommittedChangesIn(const std::string &root, const Progress &progress) {
  const std::string patch = runProgram({"git", "-C", root, "-c", "core.quotePath=false",
                                        "diff-index", "--patch", "--relative", "HEAD"},
                                       progress);
  if (filesOfPatch(patch).empty())
    fail("{0}: no tracked file differs from the last commit", root);
  return patch;
}

std::vector<Idea> usersIdeas(const TryRequest &request, const std::string &uncommitted) {
  std::vector<Idea> ideas;
  if (!uncommitted.empty())
    ideas.push_back(
        {.names = {"your change"}, .kind = TrialResult::Kind::Edit, .patch = uncommitted});
  for (const auto &[name, patch] : request.patches) {
    if (filesOfPatch(patch).empty())
      fail("{0}: this is no patch; make one with 'git diff' or 'diff -u'", name);
    ideas.push_back({.names = {name},
                     .kind = TrialResult::Kind::Edit,
                     .patch = patch.ends_with('\n') ? patch : patch + '\n'});
  }
  return ideas;
}

std::optional<Focus> focusOf(llvm::StringRef given) {
  const auto [file, number] = given.rsplit(':');
  Focus focus = {canonicalPath(file)};
  if (!given.empty() && (number.getAsInteger(10, focus.line) || !llvm::sys::fs::exists(file)))
    fail("{0}: --at needs a file that is here and a line, as in main.cpp:12", given);
  return given.empty() ? std::nullopt : std::optional(focus);
}

} // namespace

TryAnswer askTry(const TryRequest &request, const Notify &notify, const Progress &progress) {
  const Clock::time_point start = Clock::now();
  const std::string &word = request.command.front();
  const BuildSystem system = findBuildSystem(
      canonicalPath(llvm::StringRef(word).contains('/') ? word : findProgram(word)), request.build);
  const std::string uncommitted =
      request.triesUncommitted ? uncommittedChangesIn(system.root, progress) : "";
  const std::vector<Idea> own = usersIdeas(request, uncommitted);
  std::optional<Focus> focus = focusOf(request.focus);
  const std::string folder = trialsFolderOf(system.root);
  Input input;
  notify(Problem::note(Problem::Code::TryPlan, system.commands.front(), word, request.seconds,
                       input.isTerminal()));

  TryAnswer answer = {system.root, system.kind};
  const Interruptions interruptions;
  try {
    Laboratory laboratory({system, request.command, request.check, uncommitted}, input, progress);
    if (laboratory.status() != 0)
      notify(Problem::warning(Problem::Code::RacerFailed, laboratory.status()));
    TrialSearch search(laboratory, request, start, input, notify, progress);
    if (focus)
      focus->path = laboratory.copy().pathOf(focus->path);
    answer.wasInterrupted = true;
    const std::optional<Prepared> winner =
        search.run(own.empty() ? ideasFor(laboratory, focus, progress) : own, !own.empty() || focus,
                   answer, [&] { saveTrials(folder, answer); });
    if (winner)
      answer.best = handOver(*winner, laboratory, folder);
    answer.wasInterrupted = false;
  } catch (const std::exception &) {
    if (!Interruptions::haveCome())
      throw;
    answer.wasInterrupted = true;
    std::erase_if(answer.trials, [](const TrialResult &trial) { return trial.name.empty(); });
  }
  if (!answer.wasInterrupted || !answer.trials.empty())
    saveTrials(folder, answer);
  Interruptions::endIfAsked();
  return answer;
}

} // namespace heatlens
