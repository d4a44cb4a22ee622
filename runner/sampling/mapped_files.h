// A path is not a file. While a program runs, it may be rebuilt, its libraries may be deleted, and
// its paths may be those of a container. So each mapped file is opened when it is first seen, and
// is only read through that handle.
//
// A file with samples is also copied into the store, unless it is the system's own. The recording
// then still has its code after the next build.
#pragma once

#include "indexer/binary/unwind_table.h"
#include "indexer/profile/recording.h"
#include "indexer/support/descriptor.h"
#include "indexer/support/files.h"

#include <deque>
#include <future>

namespace heatlens {

/// A mapping of code, as the kernel describes it.
struct MappingSeen {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t offset = 0;
  std::string path;
  /// The kernel gives one of these two.
  uint64_t inode = 0;
  std::string buildId;

  bool operator==(const MappingSeen &) const = default;
};

/// All that a thread has now. Empty if it is gone.
std::vector<MappingSeen> mappingsOf(pid_t thread);

/// For one thread at a time.
class MappedFiles {
public:
  struct File {
    /// As the recording names it. "//anon" and the like are no files.
    std::string path;
    std::string buildId;
  };

  MappedFiles() = default;
  MappedFiles(const MappedFiles &) = delete;
  MappedFiles &operator=(const MappedFiles &) = delete;
  ~MappedFiles() { progress_.cancel(); }

  /// Returns the file's index.
  uint32_t hold(pid_t thread, const MappingSeen &mapping);
  const File &operator[](uint32_t index) const { return files_[index]; }
  size_t size() const { return files_.size(); }
  /// Names that very file. Empty if it could not be opened.
  std::string heldPathOf(uint32_t index) const {
    return files_[index].handle ? files_[index].handle.path() : "";
  }

  /// Says that the file has samples.
  void use(uint32_t index);
  /// That too. Null while the table is being read, unless `waits`.
  const UnwindTable *tableOf(uint32_t index, bool waits = false);
  /// Reads the tables that the program will need first, before it starts.
  void expect(const std::string &program);

  struct Kept {
    /// For store::claim(). They stay locked in the store while this object exists.
    std::vector<std::string> builds;
    std::vector<KeptCopy> copies;
  };
  /// Waits until the copies are made.
  Kept finish();

private:
  struct HeldFile : File {
    Descriptor handle;
    FileStamp stamp;
    /// Its name in the store.
    std::string build;
    bool isUsed = false;
    std::shared_future<UnwindTable> table;
    /// The lock on the copy.
    std::shared_future<Descriptor> copy;

    bool isAtItsPath() const { return FileStamp::of(path).hasSameContent(stamp); }
  };

  static HeldFile open(pid_t thread, const MappingSeen &mapping);
  static void startCopy(HeldFile &file);

  Progress progress_;
  std::deque<HeldFile> files_;
  /// By path, and build id or inode.
  std::map<std::pair<std::string, std::string>, uint32_t> indexes_;
};

} // namespace heatlens
