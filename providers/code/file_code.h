#pragma once

#include "providers/hotness/file_heat.h"
#include "providers/project/code_library.h"

namespace heatlens {

/// The machine code that one file became, with the file's counts. Any thread may use it.
class FileCode {
public:
  enum class Origin { BinaryIfAny, Compiler };

  FileCode(std::shared_ptr<const FileHeat> heat, Origin origin, const Progress &progress);
  /// For code that was not found through a profiled file. `path` may be empty.
  FileCode(Snapshot snapshot, std::string path, CodePointer unit);

  /// Its index is null for assembly text.
  const Snapshot snapshot;
  const std::string path;
  /// The text that the code's line numbers refer to.
  std::string content;
  std::vector<CodePointer> units;
  /// Null without a profiled file.
  const std::shared_ptr<const FileHeat> heat;
  /// The code is of a later text than the profile, so offsets in the profile do not apply.
  bool isEdited = false;

  /// A function of the heat, on the lines of `content`.
  struct Function {
    const FunctionHeat *heat = nullptr;
    uint32_t line = 0;
    uint32_t endLine = 0;
  };
  /// Ordered by line.
  std::vector<Function> functions;
  /// The innermost, or null.
  const Function *functionAt(uint32_t line) const;

  bool isOwn(const std::string &unitPath) const { return ownPaths_.contains(unitPath); }
  /// The function with the lines that it had when it was profiled. Empty if any of them is new.
  std::optional<FunctionCode> asProfiled(const LoadedCode &unit,
                                         const FunctionCode &function) const;
  /// The heat of a line of `content`, or null.
  const LineHeat *heatAt(uint32_t line) const;
  /// The innermost frame of a row that is in this file, or 0.
  uint32_t ownLine(const LoadedCode &unit, const FunctionCode &function, const CodeRow &row) const;

  struct SourceText {
    std::string path; ///< Empty if the file is not here.
    std::string content;
    std::vector<llvm::StringRef> lines;

    llvm::StringRef line(uint32_t number) const {
      return number - 1 < lines.size() ? lines[number - 1] : "";
    }
  };
  /// Without lines if the file no longer has this checksum. `md5` may be empty.
  const SourceText &textOf(const std::string &unitPath, const std::string &md5 = "") const;

private:
  std::set<std::string> ownPaths_;
  /// For each line of `content` that the profiled text has too. Empty if the two are the same.
  std::map<uint32_t, uint32_t> profiledLines_;
  std::map<uint32_t, const LineHeat *> lines_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, SourceText> texts_;
};

/// Calls `visit` with the file and line of a row and of each call that it is inlined through, and
/// the scope that these are in, until it returns true.
template <typename Visit>
void forEachFrame(const FunctionCode &function, const CodeRow &row, const Visit &visit) {
  uint32_t scope = row.scope;
  for (bool isDone = visit(row.file, row.line, scope);
       !isDone && scope != none && function.scopes[scope].parent != none;) {
    const CodeScope &callee = function.scopes[scope];
    isDone = visit(callee.callFile, callee.callLine, scope = callee.parent);
  }
}

} // namespace heatlens
