#pragma once

#include <llvm/ADT/StringMap.h>

#include <string>
#include <vector>

namespace heatlens {

/// What a quick look at a project's text suggests: which file includes which, and which may define
/// a name. It only picks the files that are worth giving to Clang, so a wrong guess costs time.
class SourceOutline {
public:
  /// A NUL follows `content`.
  void add(const std::string &path, llvm::StringRef content);

  /// The files that include `header`, nearest first. Headers are told apart by base name only.
  std::vector<std::string> includersOf(llvm::StringRef header) const;
  /// The files that seem to define all of `words`, as functions, classes or namespaces.
  std::vector<std::string> definersOf(llvm::ArrayRef<std::string> words) const;

private:
  using FileLists = llvm::StringMap<std::vector<uint32_t>>;

  void note(FileLists &lists, llvm::StringRef key);

  std::vector<std::string> paths_;
  FileLists includers_;
  FileLists definers_;
};

} // namespace heatlens
