#pragma once

#include "indexer/binary/dwarf_route.h"
#include "indexer/codegen/compiled_unit.h"
#include "indexer/data/name_data.h"
#include "indexer/source/clang_route.h"
#include "providers/project/inputs.h"
#include "providers/project/sources.h"

namespace heatlens {

struct CodeOrigin {
  enum class Kind { Binary, Compiled, CompiledByGuess, Assembly, PreprocessedAssembly };

  Kind kind = Kind::Binary;
  /// The binary or the source, without its folders.
  std::string file;

  bool isCompiled() const { return kind == Kind::Compiled || kind == Kind::CompiledByGuess; }
};

/// The machine code of one unit.
struct LoadedCode {
  UnitCode code;
  CodeOrigin origin;
  /// Empty unless it comes from one.
  std::string binary;
  /// The binary's index among the modules of a recording, or none.
  uint32_t module = none;
  std::shared_ptr<const std::vector<FunctionSymbol>> symbols =
      std::make_shared<std::vector<FunctionSymbol>>();
  /// Those of `code.files`, normalized.
  std::vector<std::string> paths;
  /// The compile command, as far as it is known.
  std::vector<std::string> flags;
  /// If heatlens compiled it. Its `code` has moved here, and its `files` are normalized.
  std::optional<CompiledUnit> compiled;
};
using CodePointer = std::shared_ptr<const LoadedCode>;

/// Gets machine code from the profiled binaries, or by compiling. Any thread may use it.
class CodeLibrary {
public:
  /// A header's code is looked for in this many units of a binary, and of a compile database.
  static constexpr size_t mostBinaryUnits = 16;
  static constexpr size_t mostCompiledUnits = 3;

  struct ProfiledBuild {
    Build build;
    /// In a recording.
    uint32_t module = none;
  };

  CodeLibrary(std::shared_ptr<Inputs> inputs, IndexPointer index,
              llvm::ArrayRef<ProfiledBuild> builds);

  bool hasBinary() const { return !binaries_.empty(); }
  /// Tells builds apart. Empty without a binary.
  const std::string &buildName() const { return buildName_; }
  bool isOlderThan(const std::string &source) const;
  /// The units that have code of the file, in the hottest binaries first.
  std::vector<CodePointer> inBinary(const MappedFile &file, const Progress &progress);
  /// How many there are, beyond those that the above gives too.
  size_t unitsInBinary(const std::string &path, const Progress &progress);
  /// The unit with the function that has this linkage name or plain name, or null. Of several
  /// binaries that have it, the one in which it has the most samples counts.
  CodePointer inBinary(llvm::StringRef name, const Progress &progress);

  /// `job` needs no build. `module` is as in LoadedCode. Empty if that binary is not here.
  NamedData dataIn(uint32_t module, NameData job, const Progress &progress);

  /// The files to compile for a file's code. For a header, the hottest that include it.
  std::vector<std::string> sourcesFor(const MappedFile &file, const Progress &progress);
  std::vector<std::string> sourcesThatMayDefine(llvm::StringRef name, const Progress &progress);
  CodePointer compile(const std::string &source, const Progress &progress,
                      const Replay &replay = {});

private:
  struct Binary {
    std::string path;
    uint32_t module;
    Build build;
    DwarfRoute route;
    Lazy<std::shared_ptr<const std::vector<FunctionSymbol>>> symbols;
  };

  std::shared_ptr<const std::vector<FunctionSymbol>> symbolsOf(Binary &binary,
                                                               const Progress &progress);
  bool hasFramePointers(const std::string &source, const Progress &progress);
  CodePointer load(Binary &binary, UnitCode code, const Progress &progress);
  ClangRoute &clang(const Progress &progress);

  const std::shared_ptr<Inputs> inputs_;
  const IndexPointer index_;
  std::vector<std::unique_ptr<Binary>> binaries_;
  std::string buildName_;
  Lazy<std::unique_ptr<ClangRoute>> clang_;
};

CodePointer loadAssembly(const std::string &path, Inputs &inputs, const Progress &progress);

} // namespace heatlens
