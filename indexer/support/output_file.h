#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/FileSystem.h>

#include <optional>
#include <string>

namespace heatlens {

/// A file that appears whole on commit(), or not at all. Until then it is a locked `*.partial`
/// file, so one that is not locked was left by a killed process.
class OutputFile {
public:
  /// What killed processes left of the same file. Finding it takes a listing of the folder.
  enum class Leftovers { Remove, Leave };

  /// `path` may also be a device, or "-" for standard output.
  explicit OutputFile(const std::string &path, Leftovers leftovers = Leftovers::Remove);
  /// A file that is never committed, for data that only this process needs.
  static OutputFile scratch() { return OutputFile("/dev/null"); }
  /// The same for little data, which a full disk then cannot stop.
  static OutputFile inMemory() { return {}; }
  OutputFile(const OutputFile &) = delete;
  OutputFile &operator=(const OutputFile &) = delete;
  ~OutputFile();

  void append(llvm::StringRef bytes);
  void overwrite(uint64_t offset, llvm::StringRef bytes);
  uint64_t size() const { return size_; }
  int descriptor() const { return temporary_ ? temporary_->FD : memory_; }
  /// Other processes can open it too.
  const std::string &temporaryPath() const { return temporaryPath_; }

  /// Makes sure that a crash of the machine after commit() cannot lose the content.
  void sync();
  void commit();

  static bool isStandardOutput(llvm::StringRef path) {
    return path == "-" || path == "/dev/stdout";
  }
  /// Call it once, before the process sets signal handlers of its own. Afterwards an interrupt
  /// removes partial files, and a limit on file sizes is an error and not a crash.
  static void prepareProcess();

  static void removeIfAbandoned(const std::string &partialFile);
  /// These are for the file at `path`.
  static std::vector<std::string> partialFilesOf(const std::string &path);
  static void removeLeftovers(const std::string &path);

  static constexpr llvm::StringLiteral partialSuffix = ".partial";

private:
  OutputFile();
  [[noreturn]] void failToWrite(const std::string &cause) const;

  std::string path_;
  bool isStream_;
  int folder_ = -1;
  int memory_ = -1;
  std::optional<llvm::sys::fs::TempFile> temporary_;
  std::string temporaryPath_;
  uint64_t size_ = 0;
};

/// Writes a whole file, or nothing.
void saveFile(const std::string &path, llvm::StringRef content);

} // namespace heatlens
