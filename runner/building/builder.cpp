#include "runner/building/builder.h"

#include "indexer/binary/binary_file.h"
#include "indexer/support/files.h"
#include "preload/compiler_hook.h"
#include "runner/run/interruptions.h"
#include "runner/run/run.h"
#include "runner/run/write_guard.h"

namespace heatlens {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

bool isBinary(const std::string &path) {
  return fs::is_regular_file(path) && looksLikeProgram(InputFile(path).readUpTo(0, 64));
}

/// From its first error on, if it names one.
std::string gistOf(StringRef messages) {
  constexpr size_t mostLines = 8;
  const std::vector<StringRef> all = splitLines(messages.rtrim());
  const llvm::ArrayRef<StringRef> fromError = llvm::ArrayRef(all).drop_until(
      [](StringRef line) { return line.contains("error") && line.contains(": "); });
  return llvm::join(fromError.empty() ? llvm::ArrayRef(all).take_back(mostLines)
                                      : fromError.take_front(mostLines),
                    "\n");
}

} // namespace

std::string ownExecutable() { return canonicalPath("/proc/self/exe"); }

void Products::install() const {
  for (const auto &[path, kept] : files) {
    fs::remove(path);
    fs::copy_file(kept, path);
  }
}

Builder::Builder(const BuildSystem &system, const PrivateCopy &copy, std::string program)
    : copy_(copy), program_(std::move(program)), commandFolder_(copy.pathOf(system.commandFolder)),
      commands_(system.commands), hook_(compiler_hook::library),
      folder_{joinPath(copy.scratch(), "stand-in")},
      guard_(guardAgainstWriting(copy.originals(), copy.scratch())) {}

void Builder::run(StringRef what, const std::string &command, const std::string &folder,
                  std::vector<std::string> variables) const {
  if (llvm::none_of(variables, [](StringRef each) { return each.starts_with("LD_PRELOAD="); }))
    variables.push_back(hook_.variable());
  llvm::append_values(variables, text("{0}={1}", compiler_hook::standInVariable, ownExecutable()),
                      text("{0}={1}", StandInFolder::variable, folder_.path),
                      "TMPDIR=" + folder_.path, "PWD=" + folder, "CCACHE_DISABLE=1");
  if (Interruptions::haveCome())
    throw Cancelled();
  Run shell("/bin/sh", {"sh", "-c", "exec </dev/null 2>&1\n" + copy_.redirected(command)},
            {.output = Run::Output::Captured,
             .variables = std::move(variables),
             .guard = guard_.get(),
             .folder = folder});
  const Ending ending = shell.wait();
  if (Interruptions::haveCome())
    throw Cancelled();
  if (ending.status != 0)
    fail("{0} {1}:\n{2}", what, ending.description(),
         copy_.asUsers(gistOf(shell.captured().lastOutput)));
}

Products Builder::build(const Recipe &recipe) {
  folder_.begin(recipe, copy_.prefix());
  std::optional<Error> failure;
  for (const std::string &command : commands_) {
    try {
      const Products products = buildWith(command);
      commands_ = std::vector{command};
      return products;
    } catch (const Error &error) {
      failure = error;
    }
  }
  throw Error(*failure);
}

Products Builder::buildWith(const std::string &command) {
  const FileStamp before = FileStamp::of(program_);
  copy_.touchSources();
  run(text("the build, '{0}',", command), command, commandFolder_);
  steps_ = folder_.steps();
  std::set<std::string> made;
  for (const BuildStep &step : steps_)
    if (step.source.empty() && isInside(step.output, copy_.prefix()) && isBinary(step.output))
      made.insert(step.output);
  // It may be a copy of what was linked, or a link to that.
  const std::string program = canonicalPath(program_);
  const bool isBuilt =
      isInside(program, copy_.prefix()) && (!fs::exists(program) || isBinary(program));
  if (made.empty() || (isBuilt && FileStamp::of(program_) == before))
    fail("the build, '{0}', did not make {1} with GCC or Clang; give a command that does with "
         "--build",
         command, isBuilt ? copy_.asUsers(program_) : "any program");
  if (isBuilt)
    made.insert(program);

  Products products;
  const fs::path folder = joinPath(copy_.scratch(), text("products/{0}", ++builds_));
  fs::create_directories(folder);
  for (const std::string &path : made) {
    const std::string kept = folder / std::to_string(products.files.size());
    fs::copy_file(path, kept);
    products.files[path] = kept;
  }
  return products;
}

} // namespace heatlens
