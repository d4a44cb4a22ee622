#include "indexer/support/output_file.h"

#include "indexer/support/error.h"
#include "indexer/support/files.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Signals.h>

#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <sys/file.h>
#include <unistd.h>

namespace heatlens {

namespace fs = llvm::sys::fs;

OutputFile::OutputFile(const std::string &path) : path_(path) {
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
  if (folder_ >= 0)
    ::close(folder_);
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
