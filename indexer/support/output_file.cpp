#include "indexer/support/output_file.h"

#include "indexer/support/error.h"
#include "indexer/support/files.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Signals.h>

#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <llvm/ADT/StringExtras.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

namespace heatlens {

namespace fs = llvm::sys::fs;

OutputFile::OutputFile()
    : path_("memory"), isStream_(true), memory_(::memfd_create("heatlens", MFD_CLOEXEC)),
      temporaryPath_(text("/proc/{0}/fd/{1}", ::getpid(), memory_)) {}

OutputFile::OutputFile(const std::string &path, Leftovers leftovers) : path_(path) {
  std::error_code missing;
  isStream_ = isStandardOutput(path) || std::filesystem::is_other(path, missing);
  llvm::SmallString<128> model;
  if (isStream_) {
    llvm::sys::path::system_temp_directory(true, model);
    model += "/heatlens";
  } else {
    path_ = canonicalPath(path);
    model = path_;
    if (fs::is_directory(path_))
      failToWrite("it is a directory");
    if (leftovers == Leftovers::Remove)
      removeLeftovers(path_);
  }
  // A % in the model would become a random digit, in a folder's name too.
  if (model.str().contains('%')) {
    const std::string folder = llvm::sys::path::parent_path(model).str();
    folder_ = ::open(folder.c_str(), O_PATH | O_CLOEXEC);
    model = text("/proc/{0}/fd/{1}/heatlens", ::getpid(), folder_);
  }
  auto created = fs::TempFile::create(model + ".%%%%%%%%" + partialSuffix);
  if (!created)
    failToWrite(llvm::toString(created.takeError()));
  temporary_.emplace(std::move(*created));
  ::flock(descriptor(), LOCK_EX);
  temporaryPath_ = temporary_->TmpName;
  // Nothing cleans the temporary folder, so a killed process must leave no name there.
  if (isStream_ && ::unlink(temporaryPath_.c_str()) == 0)
    temporaryPath_ = text("/proc/{0}/fd/{1}", ::getpid(), descriptor());
}

OutputFile::~OutputFile() {
  if (temporary_)
    llvm::consumeError(temporary_->discard());
  for (const int descriptor : {folder_, memory_})
    if (descriptor >= 0)
      ::close(descriptor);
}

void OutputFile::append(llvm::StringRef bytes) {
  overwrite(size_, bytes);
  size_ += bytes.size();
}

void OutputFile::overwrite(uint64_t offset, llvm::StringRef bytes) {
  while (!bytes.empty()) {
    const ssize_t written =
        llvm::sys::RetryAfterSignal(-1, ::pwrite, descriptor(), bytes.data(), bytes.size(), offset);
    if (written < 0)
      failToWrite(llvm::sys::StrError());
    bytes = bytes.drop_front(written);
    offset += written;
  }
}

void OutputFile::sync() {
  if (!isStream_ && ::fdatasync(descriptor()) != 0)
    failToWrite(llvm::sys::StrError());
}

void OutputFile::commit() {
  if (isStream_) {
    if (const std::error_code error = isStandardOutput(path_)
                                          ? fs::copy_file(temporaryPath(), STDOUT_FILENO)
                                          : fs::copy_file(temporaryPath(), path_))
      failToWrite(error.message());
    return;
  }
  llvm::Error error = temporary_->keep(path_);
  temporary_.reset();
  if (error)
    failToWrite(llvm::toString(std::move(error)));
}

void OutputFile::removeIfAbandoned(const std::string &partialFile) {
  const int descriptor =
      ::open(partialFile.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (descriptor < 0)
    return;
  // Its writer takes the lock just after making it, and before the first byte.
  const FileStamp stamp = FileStamp::of(partialFile);
  const bool isNew =
      stamp.size == 0 && ::time(nullptr) - int64_t(stamp.changedNanoseconds / 1'000'000'000) < 10;
  if (!isNew && ::flock(descriptor, LOCK_SH | LOCK_NB) == 0)
    ::unlink(partialFile.c_str());
  ::close(descriptor);
}

std::vector<std::string> OutputFile::partialFilesOf(const std::string &path) {
  std::vector<std::string> found;
  std::error_code error;
  for (fs::directory_iterator file(llvm::sys::path::parent_path(path), error), end;
       !error && file != end; file.increment(error))
    if (llvm::StringRef serial = file->path(); serial.consume_front(path + ".") &&
                                               serial.consume_back(partialSuffix) &&
                                               llvm::all_of(serial, llvm::isHexDigit))
      found.push_back(file->path());
  return found;
}

void OutputFile::removeLeftovers(const std::string &path) {
  llvm::for_each(partialFilesOf(path), removeIfAbandoned);
}

void OutputFile::prepareProcess() {
  // LLVM would install its handlers with the first temporary file, over ours.
  llvm::sys::SetInterruptFunction(nullptr);
  std::signal(SIGXFSZ, SIG_IGN);
}

void OutputFile::failToWrite(const std::string &cause) const {
  fail("{0}: cannot write: {1}", isStream_ && temporary_ ? temporary_->TmpName : path_, cause);
}

void saveFile(const std::string &path, llvm::StringRef content) {
  OutputFile file(path);
  file.append(content);
  file.commit();
}

} // namespace heatlens
