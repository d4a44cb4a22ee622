// The steps of a Laboratory that learn from a run before they build.
#include "queries/trying/laboratory.h"

#include "indexer/jobs/process.h"
#include "indexer/support/shell.h"
#include "queries/record.h"
#include "runner/counting/engines.h"

namespace heatlens {

namespace fs = std::filesystem;

void Laboratory::trainByCounters(Prepared &prepared) {
  const std::string counts = newPath("counts");
  // These keep the paths of source files out of the profile, so that it fits the user's tree too.
  const std::vector<std::string> forAnyFolder =
      usesClang() ? std::vector<std::string>{"-mllvm=-static-func-full-module-prefix=false"}
                  : std::vector<std::string>{"--param=profile-func-internal-id=1"};
  Recipe counting = prepared.recipe;
  llvm::append_range(counting.flags, forAnyFolder);
  counting.flags.push_back("-fprofile-generate=" + counts);
  builder_.build(counting);
  runOnce({});
  if (!fs::exists(counts))
    throw Error("the program wrote no counts, as after _exit()");

  prepared.profileFlags = forAnyFolder;
  if (usesClang()) {
    const std::string merger =
        runProgram({compiles_.front().compiler, "-print-prog-name=llvm-profdata"}, progress_);
    prepared.learnt = newPath("profile") + ".profdata";
    runProgram({llvm::StringRef(merger).trim().str(), "merge", counts, "-o", prepared.learnt},
               progress_);
    llvm::append_values(prepared.profileFlags, "-Wno-profile-instr-unprofiled",
                        "-Wno-backend-plugin");
  } else {
    prepared.learnt = counts;
    // What this input never ran is still to be fast on others.
    llvm::append_values(prepared.profileFlags, "-fprofile-partial-training", "-fprofile-correction",
                        "-Wno-missing-profile", "-Wno-coverage-mismatch");
  }
  prepared.profileFlags.push_back("-fprofile-use=" + prepared.learnt);
}

void Laboratory::trainBySamples(Prepared &prepared) {
  Recipe described = prepared.recipe;
  if (usesClang())
    described.flags.emplace_back("-fdebug-info-for-profiling");
  builder_.build(described);
  Inquiry inquiry = inquire({});
  prepared.learnt = newPath("profile") + ".afdo";
  const BranchesAnswer answer = recordBranches(inquiry, {.output = prepared.learnt,
                                                         .subject = {command_},
                                                         .sampling = {.takesBranches = true},
                                                         .sharedInput = &input_});
  if (!answer.traced.index || (!usesClang() && answer.traced.gccVersion == 0))
    throw Error("no profile could be made for this compiler");
  prepared.profileFlags = {"-g", (usesClang() ? "-fprofile-sample-use=" : "-fauto-profile=") +
                                     prepared.learnt};
  if (usesClang())
    prepared.profileFlags.emplace_back("-fdebug-info-for-profiling");
}

void Laboratory::tunePolicy(Prepared &prepared) {
  prepared.learnt = newPath("policy") + ".json";
  base_.built.products.install();
  builder_.run("tuning",
               text("{0} tune {1} --seconds 20 -o {2} --profile {3} -p {4}",
                    forShell(ownExecutable()), forShell(prepared.idea.tunedFile),
                    forShell(prepared.learnt), forShell(settings_.profile),
                    forShell(settings_.compileCommandsDir)),
               root_, {"XDG_DATA_HOME=" + copy_.scratch()});
  if (!fs::exists(prepared.learnt))
    throw Error("no better policy was found");
  prepared.recipe.launcher = {ownExecutable(), "cc", "--policy", prepared.learnt, "--"};
}

void Laboratory::trainBolt(Prepared &prepared) {
  Products counting = builder_.build(prepared.recipe);
  const std::string profile = newPath("layout") + ".fdata";
  runBolt({"-instrument", "--instrumentation-file=" + profile}, counting);
  counting.install();
  runOnce({});
  if (!fs::exists(profile))
    throw Error("the program wrote no counts, as after _exit()");
  prepared.boltProfile = profile;
}

void Laboratory::runBolt(const std::vector<std::string> &flags, Products &products) {
  std::string &program = products.files.at(stage_->program());
  std::vector<std::string> command = {findBolt(), program, "-o", program + ".bolt"};
  llvm::append_range(command, flags);
  runProgram(command, progress_);
  program += ".bolt";
}

std::vector<std::string> boltFlags(const std::string &profile) {
  return {"-data=" + profile, "-reorder-blocks=ext-tsp", "-reorder-functions=cdsort",
          "-split-functions", "-split-all-cold"};
}

} // namespace heatlens
