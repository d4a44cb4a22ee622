#include "runner/racing/layout_race.h"

#include "indexer/support/error.h"
#include "indexer/support/files.h"
#include "indexer/support/shell.h"
#include "indexer/support/statistics.h"
#include "indexer/support/version.h"
#include "runner/racing/race.h"
#include "runner/run/interruptions.h"

namespace heatlens {
namespace {

std::string filled(llvm::StringRef command, llvm::StringRef placeholder, llvm::StringRef words) {
  return llvm::join(llvm::split(command, placeholder), words);
}

} // namespace

void BuildCommands::check() const {
  for (const auto &[flag, command, placeholder] : {std::tuple("--link", link, "{object}"),
                                                   {"--link", link, "{output}"},
                                                   {"--run", run, "{program}"}})
    if (!llvm::StringRef(command).contains(placeholder))
      fail("{0} needs {1} in its command, as in: --link '{2}' --run '{3}'", flag, placeholder,
           "clang-" HEATLENS_LLVM " {object} other.o -o {output}", "{program} input.txt");
}

LayoutRace::LayoutRace(BuildCommands commands, const std::string &defaultObject, Input &input,
                       const Progress &progress)
    : commands_(std::move(commands)), defaultObject_(defaultObject), input_(input),
      progress_(progress) {
  // A program's usual status need not be 0. From 126 on, the shell could not run it or it crashed.
  runInShell("--run", forShell(link(defaultObject_, "old", 0)),
             [](int status) { return status >= 126; });
  if (const std::string obstacle = input_.obstacle(); !obstacle.empty())
    fail("the command of --run is not run again, since {0}", obstacle);
}

void LayoutRace::runInShell(const char *what, const std::string &command, bool (*isFailure)(int)) {
  const Interruptions interruptions;
  Run run("/bin/sh", {"sh", "-c", command}, {.input = &input_, .output = Run::Output::Captured});
  const Ending ending = run.wait();
  if (Interruptions::haveCome())
    throw Cancelled();
  if (isFailure(ending.status))
    fail("the command of {0} {1}\n{2}", what, ending.description(), run.captured().lastErrors);
  status_ = ending.status;
}

std::string LayoutRace::link(const std::string &object, const char *side, size_t layout) {
  const auto pathOf = [&](const char *name) {
    return joinPath(folder_.path(), text("{0}-{1}", side, name));
  };
  saveFile(pathOf("padding.s"), paddingFor(layout));
  saveFile(pathOf("code.o"), object);
  const std::string program = forShell(pathOf("program"));
  runInShell("--link",
             filled(filled(commands_.link, "{output}", program), "{object}",
                    forShell(pathOf("padding.s")) + " " + forShell(pathOf("code.o"))),
             [](int status) { return status != 0; });
  const bool isSimple = commands_.run.find_first_of(";|&=(\n") == std::string::npos;
  const std::string script = pathOf("run");
  saveFile(script, text("#!/bin/sh\n{0}{1}\n", isSimple ? "exec " : "",
                        filled(commands_.run, "{program}", program)));
  std::ignore = llvm::sys::fs::setPermissions(script, llvm::sys::fs::owner_all);
  return script;
}

LayoutVerdict LayoutRace::against(const std::string &object, size_t layouts, size_t rounds,
                                  bool isFresh) {
  const size_t first = isFresh ? layoutsUsed_ : 0;
  layoutsUsed_ = std::max(layoutsUsed_, first + layouts);
  const auto prepare = [&](size_t layout) -> RaceRequest {
    return {.programs = {link(defaultObject_, "old", first + layout),
                         link(object, "new", first + layout)},
            .rounds = rounds};
  };
  return raceOverLayouts(layouts, prepare, input_, progress_);
}

// Each of the four places in a cache line comes in turn, each time in another line of a page. The
// flag R keeps it where the linker drops unused sections, and GNU's linker puts this name first.
std::string paddingFor(size_t layout) {
  return text(".section .text.unlikely.padding,\"axR\",%progbits\n.zero {0}\n"
              ".section .note.GNU-stack,\"\",%progbits\n",
              layout * 16 * 37 % 4096);
}

LayoutVerdict raceOverLayouts(size_t layouts, llvm::function_ref<RaceRequest(size_t)> prepare,
                              Input &input, const Progress &progress) {
  LayoutVerdict verdict = {.layouts = layouts};
  std::vector<double> ratios;
  for (size_t layout = 0; layout < layouts; ++layout) {
    progress.report("Racing over several layouts", double(layout), double(layouts));
    const RaceRequest request = prepare(layout);
    const RaceResult result = race(request, input, Progress());
    if (result.rounds < request.rounds)
      throw Cancelled();
    ratios.push_back(std::log(result.ratio));
    if (!result.outputs.partsThat(OutputComparison::Verdict::Differs).empty())
      verdict.hasSameOutput = false;
    else if (verdict.hasSameOutput == true &&
             !result.outputs.partsThat(OutputComparison::Verdict::Varies).empty())
      verdict.hasSameOutput.reset();
  }
  // As in a race, two copies of one file differ by this much.
  constexpr double bias = 0.004;
  const Mean mean = meanOf(ratios);
  const double margin =
      std::hypot(marginFactor(double(layouts - 1), 0.05) * std::sqrt(mean.variance), bias);
  verdict.ratio = std::exp(mean.value);
  verdict.low = std::exp(mean.value - margin);
  verdict.high = std::exp(mean.value + margin);
  return verdict;
}

} // namespace heatlens
