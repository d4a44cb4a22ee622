#include "runner/sampling/recording_file.h"

#include "indexer/formats/readers.h"
#include "indexer/open/read_recording.h"

#include <sys/file.h>

namespace heatlens {

namespace fs = llvm::sys::fs;

RecordingFile::RecordingFile(const std::string &name, Kind kind)
    : name_(name), kind_(kind), path_(absolutePath(name)),
      partial_(text("{0}.{1}{2}", path_, ::getpid(), OutputFile::partialSuffix)) {
  checkReplaceable();
  OutputFile::removeLeftovers(path_);
  checkNotBeingRecorded();
  file_ = Descriptor::open(partial_, O_RDWR | O_CREAT | O_TRUNC | O_NOFOLLOW);
  if (!file_)
    fail("{0}: cannot write: {1}", name, llvm::sys::StrError());
  ::flock(file_.get(), LOCK_EX);
}

RecordingFile::~RecordingFile() {
  if (!isKept_)
    ::unlink(partial_.c_str());
}

void RecordingFile::checkReplaceable() const {
  const char *kind = kind_ == Kind::Recording ? "recording" : "sample profile";
  const auto isSomethingElse = [&](const std::string &path) {
    const auto looksAlike = kind_ == Kind::Recording ? looksLikeRecording : looksLikeProfile;
    if (!fs::is_regular_file(path))
      return fs::exists(path);
    const InputFile file(path);
    return file.size() > 0 && !looksAlike(file.readUpTo(0, recordingStartBytes));
  };
  if (isSomethingElse(path_))
    fail("{0}: this is not a {1}, so it is not replaced; name another file", name_, kind);
  if (fs::exists(path_) && isSomethingElse(path_ + ".old"))
    fail("{0}.old: this is not a {1}, and the earlier one would go there; move it, or name another "
         "file",
         name_, kind);
}

void RecordingFile::checkNotBeingRecorded() const {
  std::vector<std::string> paths = OutputFile::partialFilesOf(path_);
  paths.push_back(path_);
  for (const std::string &path : paths)
    if (const Descriptor other = Descriptor::open(path, O_RDONLY);
        other && ::flock(other.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK)
      fail("{0}: another heatlens is recording to this file; wait for it, or name another", name_);
}

std::string RecordingFile::putInPlace() {
  isKept_ = true;
  try {
    // The program may have made a file of that name meanwhile.
    checkReplaceable();
    const std::string previous = FileStamp::of(path_).size > 0 ? path_ + ".old" : "";
    std::error_code error = previous.empty() ? std::error_code() : fs::rename(path_, previous);
    if (!error)
      error = fs::rename(partial_, path_);
    if (error)
      fail("{0}: cannot put the recording in place: {1}", name_, error.message());
    return previous;
  } catch (const Error &error) {
    // The next run would take a partial file for a leftover.
    const std::string rescued = text("{0}.{1}", path_, ::getpid());
    fail("{0}. The new one is in {1}", error.what(),
         fs::rename(partial_, rescued) ? partial_ : rescued);
  }
}

bool RecordingFile::isInPlace() const { return fs::equivalent(path_, file_.path()); }

} // namespace heatlens
