#include "queries/trying/laboratory.h"

#include "indexer/jobs/store.h"
#include "indexer/support/shell.h"
#include "queries/record.h"
#include "runner/racing/layout_race.h"
#include "runner/run/interruptions.h"

#include <llvm/ADT/ScopeExit.h>
#include <nlohmann/json.hpp>

namespace heatlens {
namespace {

namespace fs = std::filesystem;

/// A relative path that leaves the project leads nowhere from the copy.
std::vector<std::string> inCopy(std::vector<std::string> command, const PrivateCopy &copy) {
  for (std::string &word : command) {
    const std::string path = canonicalPath(word);
    const bool isPath = llvm::StringRef(word).contains('/') && llvm::sys::fs::exists(path);
    word = isPath && (word.starts_with('/') ? copy.pathOf(path) != path : word.starts_with("../"))
               ? copy.pathOf(path)
               : copy.redirected(word);
  }
  return command;
}

std::string programIn(const std::string &folder, const std::string &word) {
  return word.find('/') == std::string::npos
             ? findProgram(word)
             : (fs::path(folder) / word).lexically_normal().string();
}

} // namespace

/// An idea's edits are in the copy for as long as this exists.
class Laboratory::EditedSource {
public:
  EditedSource(Laboratory &laboratory, const Idea &idea) {
    const std::map<std::string, std::string> texts = applied(idea.replacements);
    for (const auto &[path, text] : texts)
      keep(path, laboratory);
    for (const std::string &file : filesOfPatch(idea.patch))
      keep(canonicalPath(file, laboratory.root_), laboratory);
    if (!idea.patch.empty())
      laboratory.applyPatch(idea.patch, "--forward");
    for (const auto &[path, text] : texts)
      saveFile(path, text);
  }

private:
  void keep(const std::string &path, Laboratory &laboratory) {
    if (!isInside(path, laboratory.copy_.prefix()))
      fail("{0}: this file is outside the project", path);
    std::error_code mayBeNew;
    fs::copy_file(path, originals_.kept[path] = laboratory.newPath("original"), mayBeNew);
  }

  /// They come back also if the constructor throws.
  struct Originals {
    ~Originals() {
      std::error_code ignored;
      for (const auto &[path, copy] : kept) {
        fs::remove(path, ignored);
        fs::copy_file(copy, path, ignored);
      }
    }
    std::map<std::string, std::string> kept;
  } originals_;
};

Laboratory::Laboratory(const Setup &setup, Input &input, const Progress &progress)
    : check_(setup.check), input_(input), progress_(progress), copy_(setup.system, progress),
      root_(copy_.pathOf(setup.system.root)), folder_(copy_.pathOf(usersFolder_)),
      command_(inCopy(setup.command, copy_)),
      builder_(setup.system, copy_, programIn(folder_, command_.front())) {
  store::useDirectory(joinPath(copy_.scratch(), "store"));
  fs::current_path(folder_);
  ::setenv("PWD", folder_.c_str(), 1);
  if (!setup.undone.empty())
    applyPatch(setup.undone, "--reverse");
  progress.tell("Building the program as it is", 0);
  base_.recipe = recipeFor({});
  base_.built.products = builder_.build(base_.recipe);
  llvm::copy_if(builder_.steps(), std::back_inserter(compiles_),
                [](const BuildStep &step) { return !step.source.empty(); });
  if (compiles_.empty())
    throw Error("the build compiled no file of C or C++");
  if (!check_.empty())
    builder_.run("--check, before any change,", check_, folder_);
  runOnce({});
  profileBase();
}

Laboratory::~Laboratory() {
  std::error_code ignored;
  fs::current_path(usersFolder_, ignored);
  store::useDirectory("");
}

std::string Laboratory::newPath(llvm::StringRef name) {
  return joinPath(copy_.scratch(), text("{0}-{1}", name, ++paths_));
}

// An inquiry's project is the current folder.
Inquiry Laboratory::inquire(const Settings &settings) const {
  fs::current_path(root_);
  const llvm::scope_exit back([&] { fs::current_path(folder_); });
  return {settings, "", {}, [](const Problem &) {}};
}

// Debug information changes no code, and takes a third of a compile's time.
Recipe Laboratory::recipeFor(const Idea &idea) const {
  Recipe recipe = {idea.flags};
  const bool sharesBasesObjects =
      idea.flags.empty() && idea.training != Idea::Training::Instrumented;
  recipe.flags.emplace_back(sharesBasesObjects || idea.training == Idea::Training::Sampled ? "-g"
                                                                                           : "-g0");
  if (idea.usesBolt)
    recipe.flags.emplace_back("-Wl,--emit-relocs");
  return recipe;
}

void Laboratory::applyPatch(const std::string &patch, llvm::StringRef flags) {
  const std::string file = newPath("patch");
  saveFile(file, patch);
  builder_.run("patch",
               text("patch -p1 --force --no-backup-if-mismatch --reject-file=- {0} -i {1}", flags,
                    forShell(file)),
               root_);
}

std::string Laboratory::writeDatabase() const {
  nlohmann::json entries = nlohmann::json::array();
  for (const BuildStep &step : compiles_) {
    std::vector<std::string> words = step.words;
    llvm::append_range(words, base_.recipe.flags);
    entries.push_back({{"directory", step.folder}, {"file", step.source}, {"arguments", words}});
  }
  saveFile(joinPath(copy_.scratch(), "compile_commands.json"),
           entries.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  return copy_.scratch();
}

void Laboratory::profileBase() {
  // An edit is chosen by lines with a percent of the time.
  constexpr unsigned frequency = 4000;
  progress_.tell("Profiling it", 0);
  settings_ = {.compileCommandsDir = writeDatabase()};
  Inquiry inquiry = inquire(settings_);
  settings_.profile = newPath("recording");
  profile_ = recordSamples(inquiry, {.output = settings_.profile,
                                     .subject = {command_},
                                     .sampling = {.frequency = frequency},
                                     .sharedInput = &input_})
                 .snapshot;
  if (Interruptions::haveCome())
    throw Cancelled();
  std::set<std::string> used;
  for (const RecordedModule &module : profile_.index->recording().modules)
    if (base_.built.products.files.contains(module.path))
      used.insert(module.path);
  if (const std::string program = canonicalPath(findProgram(command_.front()));
      base_.built.products.files.contains(program))
    used.insert(program);
  if (used.empty())
    fail("{0}: it runs nothing that the build makes", copy_.asUsers(command_.front()));
  stage_.emplace(command_, base_.built.products, used, copy_.scratch());
}

void Laboratory::runOnce(std::vector<std::string> variables) {
  // An edit may make a loop endless. Counters make a run with threads this much slower at most.
  const std::chrono::duration<double> patience(10 + 50 * runSeconds_);
  if (Interruptions::haveCome())
    throw Cancelled();
  Run run(findProgram(command_.front()), command_,
          {.input = &input_, .output = Run::Output::Captured, .variables = std::move(variables)});
  const bool isStuck = runSeconds_ > 0 &&
                       !run.endsWithin(std::chrono::duration_cast<Run::Clock::duration>(patience));
  for (const pid_t process : isStuck ? run.processes() : std::vector<pid_t>())
    ::kill(process, SIGKILL);
  const Ending ending = run.wait();
  if (Interruptions::haveCome())
    throw Cancelled();
  if (isStuck)
    fail("the program was ended after {0:F0} s, since it seemed to be stuck", patience.count());
  if (ending.signal != 0)
    fail("the program {0}\n{1}", ending.description(), run.captured().lastErrors);
  if (const std::string obstacle = input_.obstacle(); !obstacle.empty())
    fail("the program is not run again, since {0}", obstacle);
  if (runSeconds_ == 0) {
    runSeconds_ = ending.wallSeconds;
    status_ = ending.status;
  }
}

Contender Laboratory::build(const Prepared &prepared, size_t layout) {
  Recipe recipe = prepared.recipe;
  recipe.padding = layout == 0 ? "" : paddingFor(layout);
  Contender contender = {builder_.build(recipe), prepared.idea.environment};
  if (!prepared.boltProfile.empty())
    runBolt(boltFlags(prepared.boltProfile), contender.products);
  return contender;
}

Prepared Laboratory::prepare(const Idea &idea) {
  Prepared prepared = {idea, recipeFor(idea)};
  const EditedSource edited(*this, idea);
  if (idea.training == Idea::Training::Instrumented)
    trainByCounters(prepared);
  else if (idea.training == Idea::Training::Sampled)
    trainBySamples(prepared);
  else if (idea.training == Idea::Training::Policy)
    tunePolicy(prepared);
  llvm::append_range(prepared.recipe.flags, prepared.profileFlags);
  if (idea.usesBolt)
    trainBolt(prepared);
  prepared.built =
      idea.changesBuild() ? build(prepared, 0) : Contender{base_.built.products, idea.environment};
  prepared.built.products.install();
  if (idea.editsSource() &&
      stage_->codeOf(prepared.built.products) != stage_->codeOf(base_.built.products))
    runOnce(idea.environment);
  if (!check_.empty())
    builder_.run("--check", check_, folder_, idea.environment);
  return prepared;
}

Contender Laboratory::inLayout(const Prepared &prepared, size_t layout) {
  const EditedSource edited(*this, prepared.idea);
  return build(prepared, layout);
}

} // namespace heatlens
