#pragma once

#include "providers/ports/make_table.h"

#include <deque>

namespace heatlens {

using TablePointer = std::shared_ptr<const InstructionTable>;

/// The instruction tables of one file. Any thread may use it.
class FilePorts {
public:
  /// A function that has code of the file.
  struct Copy {
    const LoadedCode *unit = nullptr;
    const FunctionCode *function = nullptr;
  };
  struct Line {
    TablePointer table;
    std::vector<uint32_t> rows;
    /// How many functions have sampled code of the line. `table` has the hottest.
    size_t copies = 0;
    uint64_t count = 0;
  };
  struct Loop {
    TablePointer table;
    /// Empty for the code outside its loops.
    std::optional<size_t> index;

    const LoopModel &model() const { return index ? table->loops[*index] : *table->outsideLoops; }
  };

  FilePorts(std::shared_ptr<const FileCode> code, TableOptions options);

  /// Fills in `lines` and `loops` from the functions that have samples, or all in assembly text.
  /// One setting serves all the files of a folder, so from here on it is passed over if its CPU is
  /// of another architecture. Only before other threads use it.
  void tabulateHotCode(const Progress &progress);
  /// The first and the last line of the source function that has code of this line, or 0 and 0.
  std::pair<uint32_t, uint32_t> functionAround(uint32_t line) const;
  /// The functions with code of the source function around this line, the hottest there first.
  /// Throws if there is none.
  std::vector<Copy> copiesAt(uint32_t line, const Progress &progress) const;
  /// With the options' CPU if `cpu` is empty.
  TablePointer tableOf(const Copy &copy, const std::string &cpu, const Progress &progress) const;

  const TableOptions &options() const { return options_; }

  const std::shared_ptr<const FileCode> code;
  std::map<uint32_t, Line> lines;
  /// The hottest loop that starts at each line.
  std::map<uint32_t, Loop> loops;

private:
  /// The lines of one source function that have code in `copy`.
  struct Extent {
    uint32_t line;
    uint32_t endLine;
    bool isInlined;
    Copy copy;
  };

  void addExtents(const Copy &copy);
  TablePointer makeTableOf(const Copy &copy, const std::string &cpu,
                           const Progress &progress) const;
  void addLines(const TablePointer &table);

  TableOptions options_;
  /// The CPU of the options, if it was passed over.
  std::string foreignCpu_;
  std::vector<Extent> extents_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<const FunctionCode *, std::string>, TablePointer> tables_;
  mutable std::deque<decltype(tables_)::key_type> askedFor_;
};

/// The code of the function with this linkage name or plain name, from the binary if it is there.
/// Null if it has no code of its own.
std::pair<std::shared_ptr<const FileCode>, const FunctionCode *>
codeNamed(const Snapshot &snapshot, llvm::StringRef name, const Progress &progress);

} // namespace heatlens
