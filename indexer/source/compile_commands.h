#pragma once

#include "indexer/source/path_map.h"

#include <llvm/ADT/StringExtras.h>
#include <memory>

namespace clang::tooling {
class CompilationDatabase;
} // namespace clang::tooling

namespace heatlens {

struct CompileCommand {
  std::string directory;
  std::vector<std::string> arguments;

  /// What Clang takes for a large file of C++.
  static constexpr uint64_t usualBytes = 1 << 30;
  /// For the log.
  std::string shown() const { return "cd " + directory + " && " + llvm::join(arguments, " "); }
};

bool isCSource(llvm::StringRef path);
bool isCHeader(llvm::StringRef path);

/// A project's compile_commands.json or compile_flags.txt, or a guess where it has neither.
class CompileCommands {
public:
  /// `directory` holds the database, or is empty. `projectFiles` are its C and C++ files.
  CompileCommands(const std::string &directory, std::vector<std::string> projectFiles,
                  PathMap paths);
  ~CompileCommands();

  bool isGuessed() const { return !database_; }
  /// The files that are compiled, with canonical paths.
  const std::vector<std::string> &sources() const { return sources_; }
  const std::vector<std::string> &projectFiles() const { return projectFiles_; }
  /// A file that the database lacks borrows the command of one that is like it. Of several
  /// configurations, it takes the one that built `binary`, or else an optimised one.
  CompileCommand commandFor(const std::string &path, llvm::StringRef binary = "") const;
  /// The profiles that -fprofile-sample-use and its kin name.
  const std::vector<std::string> &profilesUsed() const { return profilesUsed_; }

private:
  void readJson(const std::string &path);
  CompileCommand guess(const std::string &path) const;

  PathMap paths_;
  std::vector<std::string> projectFiles_;
  std::unique_ptr<clang::tooling::CompilationDatabase> database_;
  std::vector<std::string> sources_;
  llvm::StringMap<std::string> spellings_;
  std::vector<std::string> profilesUsed_;
};

/// False if the database in `directory` surely names no profile. Far quicker than reading it.
bool mayNameProfile(const std::string &directory);

} // namespace heatlens
