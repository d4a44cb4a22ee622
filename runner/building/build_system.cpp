#include "runner/building/build_system.h"

#include "indexer/jobs/process.h"
#include "indexer/support/error.h"
#include "indexer/support/files.h"
#include "indexer/support/parallel.h"
#include "indexer/support/shell.h"

#include <nlohmann/json.hpp>

namespace heatlens {
namespace {

using Kind = BuildSystem::Kind;
using llvm::StringRef;
using llvm::sys::path::filename;
using llvm::sys::path::parent_path;

bool has(StringRef folder, StringRef name) { return llvm::sys::fs::exists(joinPath(folder, name)); }

bool hasMakefile(StringRef folder) {
  return has(folder, "Makefile") || has(folder, "makefile") || has(folder, "GNUmakefile");
}

/// Nobody wants it copied.
bool holdsEverything(StringRef folder) {
  llvm::SmallString<128> home;
  llvm::sys::path::home_directory(home);
  return folder == "/" || folder == "/tmp" || isInside(canonicalPath(home), folder);
}

std::string cachedSetting(StringRef cache, StringRef name) {
  for (StringRef line : splitLines(cache))
    if (line.consume_front(name) && line.consume_front(":INTERNAL="))
      return line.str();
  return "";
}

/// Building only the program spares the tests and examples.
void addCommands(const std::string &all, StringRef flag, llvm::ArrayRef<std::string> targets,
                 BuildSystem &system) {
  for (const std::string &target : targets)
    system.commands.push_back(text("{0}{1} {2}", all, flag, forShell(target)));
  system.commands.push_back(all);
}

std::optional<BuildSystem> generatedIn(const std::string &folder, const std::string &program) {
  BuildSystem system = {.buildFolder = folder, .commandFolder = folder};
  std::vector<std::string> targets;
  if (isInside(program, folder))
    targets = {has(folder, "build.ninja") ? shortPath(program, folder) : filename(program).str()};
  if (has(folder, "CMakeCache.txt")) {
    const std::string cache = readFile(joinPath(folder, "CMakeCache.txt"));
    system.kind = Kind::CMake;
    system.spellings = {cachedSetting(cache, "CMAKE_HOME_DIRECTORY"),
                        cachedSetting(cache, "CMAKE_CACHEFILE_DIR")};
    addCommands(text("cmake --build . --parallel {0}", threadCount()), " --target", targets,
                system);
  } else if (const std::string info = joinPath(folder, "meson-info/meson-info.json");
             llvm::sys::fs::exists(info)) {
    const auto json = nlohmann::json::parse(readFile(info), nullptr, /*allow_exceptions=*/false);
    system.kind = Kind::Meson;
    for (const char *key : {"/directories/source", "/directories/build"})
      system.spellings.push_back(
          json.is_object() ? json.value(nlohmann::json::json_pointer(key), "") : "");
    addCommands("ninja", "", targets, system);
  } else {
    return std::nullopt;
  }
  if (canonicalPath(system.spellings[1]) != folder || !has(system.spellings[0], "."))
    fail("{0}: this build folder was configured in another place, {1}; configure it again", folder,
         system.spellings[1]);
  system.root = canonicalPath(system.spellings[0]);
  return system;
}

BuildSystem madeIn(const std::string &folder, const std::string &program) {
  BuildSystem system = {
      .kind = Kind::Make, .root = folder, .buildFolder = folder, .commandFolder = folder};
  // Its default target may be another program, and its rules may only work one at a time.
  const std::string parallel = text("make -j{0}", threadCount());
  system.commands = {parallel, "make"};
  if (isInside(program, folder))
    system.commands.insert(system.commands.begin() + 1,
                           parallel + " " + forShell(shortPath(program, folder)));
  while ((hasMakefile(parent_path(system.root)) || has(parent_path(system.root), "configure")) &&
         !holdsEverything(parent_path(system.root)))
    system.root = parent_path(system.root);
  return system;
}

std::optional<BuildSystem> search(const std::string &program, const std::string &current) {
  std::vector<std::string> folders;
  for (StringRef folder = parent_path(program); !folder.empty() && !holdsEverything(folder);
       folder = parent_path(folder))
    folders.push_back(folder.str());
  for (const std::string &folder : folders) {
    if (std::optional<BuildSystem> system = generatedIn(folder, program))
      return system;
    // A project with a Makefile of its own may lie within another's build folder.
    if (hasMakefile(folder) && !has(folder, "CMakeFiles"))
      break;
  }
  if (isInside(program, current) && hasMakefile(current))
    return madeIn(current, program);
  if (const auto nearest = llvm::find_if(folders, hasMakefile); nearest != folders.end())
    return madeIn(*nearest, program);
  // The program may be a script or an interpreter that runs what is built here.
  for (const std::string &folder : {current, canonicalPath(joinPath(current, "build"))})
    if (std::optional<BuildSystem> system = generatedIn(folder, program))
      return system;
  return hasMakefile(current) ? std::optional(madeIn(current, program)) : std::nullopt;
}

/// Empty unless git tracks files in the folder.
std::string checkoutOf(const std::string &folder) try {
  const Progress progress;
  if (runProgram({"git", "-C", folder, "ls-files"}, progress).empty())
    return "";
  return StringRef(runProgram({"git", "-C", folder, "rev-parse", "--show-toplevel"}, progress))
      .rtrim('\n')
      .str();
} catch (const Error &) {
  return "";
}

} // namespace

BuildSystem findBuildSystem(const std::string &program, const std::string &command) {
  const std::string current = canonicalPath(".");
  const std::optional<BuildSystem> found = search(program, current);
  if (!found && command.empty())
    fail("{0}: found no build of CMake, Meson or Make for it; give the command with --build",
         shortPath(program, current));
  BuildSystem system = found.value_or(BuildSystem{.root = current, .buildFolder = current});
  if (!command.empty()) {
    system.commands = {command};
    system.commandFolder = current;
  }
  for (const std::string &wider : {current, checkoutOf(system.root)})
    if (!wider.empty() && isInside(system.root, wider) && !holdsEverything(wider))
      system.root = wider;
  if (holdsEverything(system.root))
    fail("{0}: this folder would be copied whole; move the project to a folder of its own",
         system.root);
  if (!isInside(system.commandFolder, system.root) &&
      !isInside(system.commandFolder, system.buildFolder))
    fail("{0}: --build runs in a copy of the current folder, so that must be a part of the project",
         system.root);
  if (const char *spelled = std::getenv("PWD"))
    system.spellings.emplace_back(spelled);
  return system;
}

} // namespace heatlens
