#pragma once

#include "indexer/source/source_map.h"
#include "providers/project/inputs.h"
#include <list>

namespace heatlens {

class CodeLibrary;
struct Build;

/// A source file with the functions of the profile that have code in it.
struct MappedFile : SourceMap::File {
  std::string path;
  /// As it was when it was profiled, if that is known, or else when it was mapped. Line numbers
  /// refer to this.
  std::string content;
  std::shared_ptr<SourceMap> map;
  enum class Origin {
    Binary,
    Compiler,
    Store, ///< An earlier mapping, of a text that the binary is not known to be built from.
    Guess  ///< The binary's, with a stand-in for the text.
  };
  Origin origin = Origin::Binary;
  /// It differs from what the binary was built from, and could not be mapped anew.
  bool isOutdated = false;
};

struct SourceLine {
  std::shared_ptr<const MappedFile> file;
  uint32_t line = 0;
};

/// Picks the route for each file: the binary if it knows the file as it is now, else Clang. Any
/// thread may use it.
class Sources {
public:
  /// `binary` is for a profile that names none.
  Sources(std::shared_ptr<Inputs> inputs, IndexPointer index, Choice binary,
          const Progress &progress);

  /// As it is on disk.
  const IndexPointer &index() const { return index_; }
  Inputs &inputs() const { return *inputs_; }
  CodeLibrary &code() const { return *code_; }
  const Choice &binary() const { return binary_; }
  const std::vector<Problem> &problems() const { return problems_; }

  /// `path` is canonical. The latest answers are kept, and any that is still held.
  std::shared_ptr<const MappedFile> open(const std::string &path, const Progress &progress);
  /// The binary's map if there is one, else Clang's.
  std::shared_ptr<SourceMap> mainMap(const Progress &progress);
  /// Where a function is defined, or where it has the given offset. Empty if that is not here.
  std::optional<SourceLine> locate(FunctionId function, std::optional<uint32_t> offset,
                                   const Progress &progress);

private:
  void useRecording(const Progress &progress);
  void useBinary(const Build &build);
  /// Starts afresh if `path` changed after the units were first read.
  std::shared_ptr<SourceMap> clangMap(const std::string &path, const Progress &progress);
  MappedFile map(const std::string &path, const Progress &progress);
  /// Through the binary or the compiler, as they are now.
  MappedFile mapAnew(const std::string &path, std::string content, const Progress &progress);
  std::optional<MappedFile> mapAsBefore(const std::string &path, llvm::StringRef content,
                                        const Progress &progress);
  void noteUse(const std::shared_ptr<const MappedFile> &file);

  const std::shared_ptr<Inputs> inputs_;
  const IndexPointer index_;
  Choice binary_;
  std::vector<Problem> problems_;
  std::shared_ptr<SourceMap> debugMap_;
  std::shared_ptr<CodeLibrary> code_;

  std::mutex mutex_;
  std::shared_ptr<SourceMap> clangMap_;
  std::chrono::nanoseconds clangMapStart_{};
  std::map<std::string, std::weak_ptr<const MappedFile>> files_;
  /// The last one used comes first.
  std::list<std::shared_ptr<const MappedFile>> recent_;
};

} // namespace heatlens
