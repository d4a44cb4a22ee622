#include "indexer/source/compile_commands.h"

#include "indexer/support/files.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <nlohmann/json.hpp>

#include <llvm/Support/MemoryBuffer.h>
#include <set>

namespace heatlens {

namespace tooling = clang::tooling;

namespace {

/// Launchers come first, with arguments of their own: "cmake -E env A=b ccache g++ -O2".
llvm::ArrayRef<std::string> withoutLaunchers(llvm::ArrayRef<std::string> words) {
  static const llvm::Regex compiler(
      "^([^=]*[-/"
      "])?(g?cc|[cg][+][+]|clang([+][+])?|icp?x|mpi(cc|cxx|c[+][+]))(-?[0-9.]+)?(-posix)?$");
  static const llvm::Regex compilerFlag("^-([cgx]$|[DIOWfm].|std=)");
  for (size_t at = 0; at < words.size() && !compilerFlag.match(words[at]); ++at)
    if (compiler.match(words[at]))
      return words.drop_front(at);
  return words;
}

/// A build keeps objects and programs in folders that are named after the configuration and the
/// target: CMakeFiles/app.dir/Release/a.o goes into Release/app.
std::tuple<size_t, bool, bool> fitOf(const tooling::CompileCommand &command,
                                     llvm::StringRef binary) {
  std::string output = command.Output;
  llvm::StringRef level = "-O0";
  bool hasLines = false;
  for (const auto &[before, word] :
       llvm::zip(command.CommandLine, llvm::drop_begin(command.CommandLine))) {
    output = before == "-o" ? word : output;
    level = word.starts_with("-O") ? word : level;
    hasLines |= word.starts_with("-g") && word != "-g0";
  }
  output = joinPath(command.Directory, output);
  const size_t shared = llvm::count_if(llvm::split(binary, '/'), [&](llvm::StringRef part) {
    return llvm::StringRef(output).contains(text("/{0}/", part)) ||
           llvm::StringRef(output).contains(text("/{0}.dir/", part));
  });
  return {shared, level != "-O0", hasLines};
}

} // namespace

bool isCSource(llvm::StringRef path) {
  return llvm::is_contained(
      {".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".m", ".mm", ".cppm", ".ixx"},
      llvm::sys::path::extension(path));
}

bool isCHeader(llvm::StringRef path) {
  return llvm::is_contained(
      {".h", ".hh", ".hpp", ".hxx", ".h++", ".H", ".inc", ".inl", ".ipp", ".tcc", ".tpp", ".def"},
      llvm::sys::path::extension(path));
}

bool mayNameProfile(const std::string &directory) {
  const auto content = llvm::MemoryBuffer::getFile(joinPath(directory, "compile_commands.json"));
  return content && ((*content)->getBuffer().contains("-fprofile-sample-use=") ||
                     (*content)->getBuffer().contains("-fauto-profile="));
}

CompileCommands::CompileCommands(const std::string &directory,
                                 std::vector<std::string> projectFiles, PathMap paths)
    : paths_(std::move(paths)), projectFiles_(std::move(projectFiles)) {
  if (!directory.empty()) {
    const std::string json = joinPath(directory, "compile_commands.json");
    const std::string flags = joinPath(directory, "compile_flags.txt");
    if (llvm::sys::fs::exists(json) || !llvm::sys::fs::exists(flags)) {
      readJson(json);
      if (sources_.empty())
        std::ranges::copy_if(projectFiles_, std::back_inserter(sources_), isCSource);
      return;
    }
    std::string error;
    database_ =
        tooling::FixedCompilationDatabase::loadFromBuffer(directory, readFile(flags), error);
  }
  std::ranges::copy_if(projectFiles_, std::back_inserter(sources_), isCSource);
}

CompileCommands::~CompileCommands() = default;

void CompileCommands::readJson(const std::string &path) {
  const std::string content = readFile(path);
  // Clang's parser prints its own message for a syntax error, and recurses without a limit.
  try {
    std::ignore = nlohmann::json::parse(content, [&](int depth, auto, auto &) {
      if (depth > 8)
        fail("{0}: not a compile database: it nests too deeply", path);
      return false; // Keeps nothing.
    });
  } catch (const nlohmann::json::exception &error) {
    fail("{0}: {1}", path, llvm::StringRef(error.what()).split("] ").second);
  }
  std::string error;
  auto parsed = tooling::JSONCompilationDatabase::loadFromBuffer(
      content, error, tooling::JSONCommandLineSyntax::Gnu);
  if (!parsed)
    fail("{0}: not a compile database: {1}", path, error);

  for (const tooling::CompileCommand &command : parsed->getAllCompileCommands()) {
    const std::string spelling = joinPath(command.Directory, command.Filename);
    // A database from another checkout shows by its sources where that was.
    if (const std::string built = paths_.normalize(spelling); !llvm::sys::fs::exists(built))
      if (const std::string local = paths_.localPathOf(built);
          !local.empty() && built.ends_with(local.substr(paths_.root().size())))
        paths_.addPrefix(built.substr(0, built.size() - (local.size() - paths_.root().size())),
                         paths_.root());
    if (const std::string source = paths_.normalize(spelling);
        spellings_.try_emplace(source, spelling).second && isCSource(source))
      sources_.push_back(source);
    for (llvm::StringRef argument : command.CommandLine)
      if (argument.consume_front("-fprofile-sample-use=") ||
          argument.consume_front("-fauto-profile="))
        if (std::string profile = paths_.normalize(joinPath(command.Directory, argument));
            !llvm::is_contained(profilesUsed_, profile))
          profilesUsed_.push_back(std::move(profile));
  }
  database_ = tooling::inferMissingCompileCommands(
      tooling::expandResponseFiles(std::move(parsed), llvm::vfs::getRealFileSystem()));
}

CompileCommand CompileCommands::commandFor(const std::string &path, llvm::StringRef binary) const {
  const auto spelling = spellings_.find(path);
  const auto commands =
      database_
          ? database_->getCompileCommands(spelling == spellings_.end() ? path : spelling->second)
          : std::vector<tooling::CompileCommand>();
  const auto best = std::ranges::max_element(
      commands, {}, [&](const tooling::CompileCommand &listed) { return fitOf(listed, binary); });
  if (commands.empty() || best->CommandLine.size() < 2)
    return guess(path);
  CompileCommand command = {paths_.normalize(best->Directory)};
  for (const llvm::StringRef argument : withoutLaunchers(best->CommandLine)) {
    // Covers "-I/build/include" too.
    const size_t start = std::min(argument.find('/'), argument.size());
    command.arguments.push_back(argument.take_front(start).str() +
                                paths_.remap(argument.drop_front(start)));
  }
  if (!llvm::sys::fs::is_directory(command.directory))
    return guess(path);
  return command;
}

CompileCommand CompileCommands::guess(const std::string &path) const {
  const bool projectIsC = !sources_.empty() && llvm::all_of(sources_, [](llvm::StringRef source) {
    return source.ends_with(".c");
  });
  const bool isC = path.ends_with(".c") || (path.ends_with(".h") && projectIsC);
  CompileCommand command = {
      paths_.root(),
      {"clang", "-O2", isC ? "-xc" : "-xc++", isC ? "-std=gnu17" : "-std=gnu++20", "-I."}};
  std::set<llvm::StringRef> headerFolders;
  for (const llvm::StringRef file : projectFiles_) {
    if (const size_t at = file.rfind("/include/"); at != llvm::StringRef::npos)
      headerFolders.insert(file.take_front(at + 8));
    if (isCHeader(file))
      headerFolders.insert(llvm::sys::path::parent_path(file));
  }
  // After the system's folders, so that a project's own time.h hides nothing.
  constexpr size_t mostFolders = 500;
  for (const llvm::StringRef folder : llvm::drop_end(
           headerFolders, headerFolders.size() - std::min(mostFolders, headerFolders.size())))
    command.arguments.push_back(("-idirafter" + folder).str());
  // Relative, as most builds spell it: the suffix of a static function is a hash of this.
  const std::string relative = shortPath(path, paths_.root());
  command.arguments.push_back(relative.starts_with("-") ? path : relative);
  return command;
}

} // namespace heatlens
