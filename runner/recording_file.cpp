#include "runner/recording_file.h"

#include "indexer/open/read_recording.h"

#include <llvm/Support/Errno.h>

#include "indexer/profile/readers.h"
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace heatlens {

namespace fs = llvm::sys::fs;

RecordingFile::RecordingFile(const std::string &name, Kind kind)
    : name_(name), path_(absolutePath(name)),
      partial_(text("{0}.{1}{2}", path_, ::getpid(), OutputFile::partialSuffix)) {
  const auto looksAlike = kind == Kind::Recording ? looksLikeRecording : looksLikeProfile;
  if (fs::exists(path_) && (!fs::is_regular_file(path_) ||
                            !looksAlike(InputFile(path_).readUpTo(0, recordingStartBytes))))
    fail("{0}: this is not a {1}, so it is not replaced; name another file", name,
         kind == Kind::Recording ? "recording" : "sample profile");
  if (fs::is_directory(path_ + ".old"))
    fail("{0}.old: this is a folder, and the earlier recording would go there", name);
  OutputFile::removeLeftovers(path_);
  lock_ = ::open(partial_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  if (lock_ < 0)
    fail("{0}: cannot write: {1}", name, llvm::sys::StrError());
  ::flock(lock_, LOCK_EX);
}

RecordingFile::~RecordingFile() {
  if (!isKept_)
    ::unlink(partial_.c_str());
  ::close(lock_);
}

std::string RecordingFile::putInPlace() {
  isKept_ = true;
  const std::string previous = fs::exists(path_) ? path_ + ".old" : "";
  std::error_code error = previous.empty() ? std::error_code() : fs::rename(path_, previous);
  if (!error)
    error = fs::rename(partial_, path_);
  if (!error)
    return previous;
  // The next run would take a partial file for a leftover.
  const std::string rescued = text("{0}.{1}", path_, ::getpid());
  fail("{0}: cannot put the recording in place: {1}. It is in {2}", name_, error.message(),
       fs::rename(partial_, rescued) ? partial_ : rescued);
}

} // namespace heatlens
