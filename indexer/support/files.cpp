#include "indexer/support/files.h"

#include "indexer/support/error.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include <fcntl.h>
#include <filesystem>
#include <sys/stat.h>
#include <unistd.h>

namespace heatlens {
namespace {

FileStamp stampOf(const struct stat &status) {
  const auto nanoseconds = [](timespec time) {
    return uint64_t(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
  };
  return {uint64_t(status.st_size), status.st_ino, nanoseconds(status.st_mtim),
          nanoseconds(status.st_ctim)};
}

[[noreturn]] void failChanged(const std::string &name) {
  fail("{0}: the file changed while it was being read; try again once it is complete", name);
}

} // namespace

FileStamp FileStamp::of(const std::string &path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? stampOf(status) : FileStamp();
}

// O_NONBLOCK keeps a named pipe from blocking the open.
InputFile::InputFile(const std::string &path, std::string nameInMessages)
    : name_(std::move(nameInMessages)),
      descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0)
    fail("{0}: {1}", name_, llvm::sys::StrError());
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    ::close(descriptor_);
    fail("{0}: is {1}, not a file", name_,
         S_ISDIR(status.st_mode) ? "a directory" : "a pipe or device");
  }
  stamp_ = stampOf(status);
}

InputFile::InputFile(InputFile &&other) noexcept
    : name_(std::move(other.name_)), descriptor_(std::exchange(other.descriptor_, -1)),
      stamp_(other.stamp_) {}

InputFile::~InputFile() {
  if (descriptor_ >= 0)
    ::close(descriptor_);
}

std::string InputFile::pathForWorkers() const {
  return text("/proc/{0}/fd/{1}", ::getpid(), descriptor_);
}

void InputFile::read(uint64_t offset, size_t size, char *into) const {
  while (size > 0) {
    const ssize_t got = llvm::sys::RetryAfterSignal(-1, ::pread, descriptor_, into, size, offset);
    if (got < 0)
      fail("{0}: {1}", name_, llvm::sys::StrError());
    if (got == 0)
      failChanged(name_);
    offset += got;
    into += got;
    size -= got;
  }
}

std::string InputFile::readUpTo(uint64_t offset, size_t size) const {
  std::string bytes(std::min<uint64_t>(size, stamp_.size - std::min(offset, stamp_.size)), '\0');
  read(offset, bytes.size(), bytes.data());
  return bytes;
}

void InputFile::failIfChanged() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0 || stampOf(status).size != stamp_.size ||
      stampOf(status).modifiedNanoseconds != stamp_.modifiedNanoseconds)
    failChanged(name_);
}

uint64_t fingerprintOf(const InputFile &file) {
  constexpr uint64_t pieces = 16;
  constexpr uint64_t pieceBytes = 16 << 10;
  std::string sampled = std::to_string(file.size());
  const uint64_t lastStart = file.size() - std::min(file.size(), pieceBytes);
  for (uint64_t piece = 0; piece <= pieces; ++piece)
    sampled += file.readUpTo(lastStart * piece / pieces, pieceBytes);
  return llvm::xxh3_64bits(sampled);
}

std::string readKernelFile(const std::string &path) {
  const auto content = llvm::MemoryBuffer::getFileAsStream(path);
  return content ? (*content)->getBuffer().str() : "";
}

std::string readFile(const std::string &path) {
  const InputFile file(path);
  return file.readUpTo(0, file.size());
}

std::vector<llvm::StringRef> splitLines(llvm::StringRef content) {
  content.consume_front("\xef\xbb\xbf");
  std::vector<llvm::StringRef> lines;
  size_t start = 0;
  size_t feed = content.find('\n');
  size_t carriage = content.find('\r');
  while (std::min(feed, carriage) != llvm::StringRef::npos) {
    const size_t end = std::min(feed, carriage);
    lines.push_back(content.slice(start, end));
    start = end + (feed == end + 1 ? 2 : 1);
    feed = feed < start ? content.find('\n', start) : feed;
    carriage = carriage < start ? content.find('\r', start) : carriage;
  }
  lines.push_back(content.drop_front(start));
  return lines;
}

std::string canonicalPath(llvm::StringRef path, llvm::StringRef relativeTo) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path absolute = fs::absolute(fs::path(relativeTo.str()) / path.str(), error);
  const fs::path resolved = fs::weakly_canonical(absolute, error);
  std::string result = error ? absolute.lexically_normal() : resolved;
  if (result.size() > 1 && result.back() == '/')
    result.pop_back();
  return result;
}

std::string absolutePath(llvm::StringRef path) {
  std::error_code error;
  return std::filesystem::absolute(path.str(), error);
}

std::string joinPath(llvm::StringRef directory, llvm::StringRef name) {
  return std::filesystem::path(directory.str()) / name.str();
}

bool isInside(llvm::StringRef path, llvm::StringRef directory) {
  return !directory.empty() && path.consume_front(directory.rtrim('/')) &&
         (path.empty() || path.front() == '/');
}

std::string shortPath(llvm::StringRef path, llvm::StringRef directory) {
  if (!isInside(path, directory) || directory == "/")
    return path.str();
  const llvm::StringRef rest = path.drop_front(directory.size()).ltrim('/');
  return rest.empty() ? "." : rest.str();
}

} // namespace heatlens
