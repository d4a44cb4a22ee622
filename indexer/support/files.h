#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <string>
#include <vector>

namespace heatlens {

/// Differs after a file was rewritten or replaced. All zero for a missing file.
struct FileStamp {
  uint64_t size = 0;
  uint64_t inode = 0;
  uint64_t modifiedNanoseconds = 0;
  /// Unlike the above, no program can set this back. A rename or a chmod moves it too.
  uint64_t changedNanoseconds = 0;

  static FileStamp of(const std::string &path);
  bool operator==(const FileStamp &) const = default;
  /// A new link or a chmod is no change to it.
  bool hasSameContent(const FileStamp &other) const {
    return size == other.size && inode == other.inode &&
           modifiedNanoseconds == other.modifiedNanoseconds;
  }
};

/// An open regular file. It is read and not mapped, so truncating it cannot crash us.
class InputFile {
public:
  explicit InputFile(const std::string &path) : InputFile(path, path) {}
  InputFile(const std::string &path, std::string nameInMessages);
  InputFile(InputFile &&other) noexcept;
  InputFile &operator=(InputFile &&) = delete;
  ~InputFile();

  const std::string &name() const { return name_; }
  /// Names this very file for a child process, even after it was replaced or deleted.
  std::string pathForWorkers() const;
  int descriptor() const { return descriptor_; }
  uint64_t size() const { return stamp_.size; }
  const FileStamp &stamp() const { return stamp_; }

  /// Any thread may read. The range must lie within size().
  void read(uint64_t offset, size_t size, char *into) const;
  /// Stops at the end of the file.
  std::string readUpTo(uint64_t offset, size_t size) const;
  void failIfChanged() const;

private:
  std::string name_;
  int descriptor_;
  FileStamp stamp_;
};

/// A hash of its size and of pieces from end to end, which takes no longer for a large file.
uint64_t fingerprintOf(const InputFile &file);

std::string readFile(const std::string &path);
/// For /proc and /sys, whose files have no size. Empty if it cannot be read.
std::string readKernelFile(const std::string &path);
/// Without line endings or a byte order mark. Text that ends in a line break has an empty last
/// line.
std::vector<llvm::StringRef> splitLines(llvm::StringRef content);

/// An absolute path with symbolic links resolved as far as the file exists.
std::string canonicalPath(llvm::StringRef path, llvm::StringRef relativeTo = "");
/// Absolute, and otherwise as it was spelled.
std::string absolutePath(llvm::StringRef path);
std::string joinPath(llvm::StringRef directory, llvm::StringRef name);
bool isInside(llvm::StringRef path, llvm::StringRef directory);
/// For people: relative if `path` is inside `directory`.
std::string shortPath(llvm::StringRef path, llvm::StringRef directory);

} // namespace heatlens
