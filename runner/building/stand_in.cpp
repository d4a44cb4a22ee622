#include "runner/building/stand_in.h"

#include "indexer/support/archive.h"
#include "indexer/support/error.h"
#include "indexer/support/files.h"
#include "indexer/support/output_file.h"
#include "preload/compiler_hook.h"
#include "runner/building/compiler_call.h"

#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/Program.h>

#include <unistd.h>

namespace heatlens {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;
using Words = std::vector<std::string>;

struct Orders {
  Recipe recipe;
  std::string projectPrefix;
};

std::string hashOf(StringRef bytes) {
  return llvm::toHex(llvm::BLAKE3::hash<16>(llvm::arrayRefFromStringRef(bytes)));
}

class StandIn {
public:
  StandIn(std::string compiler, std::string folder)
      : compiler_(std::move(compiler)), folder_(std::move(folder)),
        orders_(unpacked<Orders>(readFile(pathOf("orders")))) {}

  int run(llvm::ArrayRef<std::string> words) {
    CompilerCall call = CompilerCall::of(words);
    if (call.kind == CompilerCall::Kind::Other)
      return execute(compiler_, words);
    if (call.kind == CompilerCall::Kind::Compile && !call.output.empty())
      return compile(call);
    for (const CompilerCall &part : call.splitOffCompiles())
      if (const int status = compile(part))
        return status;
    return call.kind == CompilerCall::Kind::Link ? link(call) : 0;
  }

private:
  std::string pathOf(StringRef name) const { return joinPath(folder_, name); }
  std::string ownFile(const char *extension) const {
    return pathOf(text("{0}.{1}", ::getpid(), extension));
  }

  static int execute(const std::string &program, llvm::ArrayRef<std::string> words,
                     std::optional<StringRef> errors = std::nullopt) {
    const std::vector<StringRef> arguments(words.begin(), words.end());
    const std::array<std::optional<StringRef>, 3> files = {std::nullopt, std::nullopt, errors};
    const int status = llvm::sys::ExecuteAndWait(program, arguments, std::nullopt, files);
    return status < 0 ? EXIT_FAILURE : status;
  }

  Words withFlags(const CompilerCall &call) const {
    Words words = call.words;
    llvm::append_range(words, orders_.recipe.flags);
    if (isClang(compiler_))
      words.emplace_back("-Qunused-arguments");
    llvm::append_values(words, "-o", call.output);
    return words;
  }

  void note(const CompilerCall &call, const std::string &source = "", Words headers = {}) const {
    BuildStep step = {canonicalPath("."),         compiler_, call.words,
                      canonicalPath(call.output), source,    std::move(headers)};
    llvm::append_values(step.words, "-o", call.output);
    saveFile(pathOf("steps/" + hashOf(step.output)), packed(step));
  }

  int link(const CompilerCall &call) const {
    Words words = withFlags(call);
    if (!orders_.recipe.padding.empty()) {
      saveFile(ownFile("s"), orders_.recipe.padding);
      if (const int status =
              execute(compiler_, {words.front(), "-c", ownFile("s"), "-o", ownFile("o")}))
        return status;
      words.insert(words.begin() + 1, ownFile("o"));
    }
    const int status = execute(compiler_, words);
    if (status == 0)
      note(call);
    return status;
  }

  /// Takes the headers out of what -H has printed, and passes the rest on.
  Words takeHeaders(StringRef errors) const {
    std::set<std::string> headers;
    for (const StringRef line : splitLines(errors.split("Multiple include guards may be").first)) {
      if (!line.starts_with(".") || !line.ltrim('.').starts_with(" "))
        llvm::errs() << line << (line.empty() ? "" : "\n");
      else if (std::string path = canonicalPath(line.ltrim('.').drop_front());
               isInside(path, orders_.projectPrefix))
        headers.insert(std::move(path));
    }
    return {headers.begin(), headers.end()};
  }

  std::string entryFor(const Words &command, const std::string &source,
                       const Words &headers) const {
    std::string key = canonicalPath(".") + packed(command) + hashOf(readFile(source));
    for (const std::string &header : headers)
      key += header + (fs::exists(header) ? hashOf(readFile(header)) : "");
    return pathOf("cache/" + hashOf(key));
  }

  int compile(const CompilerCall &call) const {
    const std::string source = canonicalPath(call.words[call.sources.front()]);
    Words command = orders_.recipe.launcher;
    llvm::append_range(command, withFlags(call));
    const std::string list = pathOf("cache/" + hashOf(canonicalPath(".") + packed(call.words)));
    Words headers = fs::exists(list) ? unpacked<Words>(readFile(list)) : Words();
    const auto exchange = [&](bool isHit) {
      const std::string entry = entryFor(command, source, headers);
      for (const auto &[kept, made] :
           {std::pair(entry + ".d", call.dependencyFile), {entry, call.output}})
        if (!made.empty() && fs::is_regular_file(isHit ? kept : made))
          saveFile(isHit ? made : kept, readFile(isHit ? kept : made));
    };
    const bool isHit = fs::exists(source) && fs::exists(entryFor(command, source, headers));
    if (!isHit) {
      Words listing = command;
      listing.emplace_back("-H");
      const bool isLaunched = !orders_.recipe.launcher.empty();
      const int status =
          execute(isLaunched ? command.front() : compiler_, listing, ownFile("errors"));
      headers = takeHeaders(readFile(ownFile("errors")));
      fs::remove(ownFile("errors"));
      if (status != 0)
        return status;
      saveFile(list, packed(headers));
    }
    exchange(isHit);
    note(call, source, headers);
    return 0;
  }

  const std::string compiler_;
  const std::string folder_;
  const Orders orders_;
};

} // namespace

void StandInFolder::begin(const Recipe &recipe, const std::string &projectPrefix) const {
  fs::remove_all(joinPath(path, "steps"));
  for (const char *name : {"steps", "cache"})
    fs::create_directories(joinPath(path, name));
  saveFile(joinPath(path, "orders"), packed(Orders{recipe, projectPrefix}));
}

std::vector<BuildStep> StandInFolder::steps() const {
  std::vector<BuildStep> steps;
  for (const fs::directory_entry &entry : fs::directory_iterator(joinPath(path, "steps")))
    if (!entry.path().has_extension())
      steps.push_back(unpacked<BuildStep>(readFile(entry.path())));
  std::ranges::sort(steps, {}, &BuildStep::output);
  return steps;
}

int standInFor(const std::string &compiler, llvm::ArrayRef<std::string> words) try {
  // The compiler is now to be itself.
  ::unsetenv(compiler_hook::standInVariable);
  return StandIn(compiler, StringRef(std::getenv(StandInFolder::variable)).str()).run(words);
} catch (const std::exception &error) {
  llvm::errs() << "heatlens: error: " << error.what() << '\n';
  return EXIT_FAILURE;
}

bool isClang(StringRef compiler) { return llvm::sys::path::filename(compiler).contains("clang"); }

} // namespace heatlens
