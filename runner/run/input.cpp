#include "runner/run/input.h"

#include "indexer/jobs/cache.h"

#include <poll.h>
#include <sys/stat.h>

#include <csignal>

namespace heatlens {
namespace {

constexpr size_t pieceBytes = 64 << 10;
/// How soon a pump that waits notices that its run is over.
constexpr int patienceMilliseconds = 20;

Descriptor openInputAgain() { return Descriptor::open("/proc/self/fd/0", O_RDONLY); }

} // namespace

Input::Input() {
  struct stat status = {};
  ::fstat(STDIN_FILENO, &status);
  if (::isatty(STDIN_FILENO)) {
    terminal_.emplace(STDIN_FILENO, UseWatch::Use::Reading);
  } else if (S_ISREG(status.st_mode) && openInputAgain()) {
    kind_ = Kind::File;
    fileStart_ = ::lseek(STDIN_FILENO, 0, SEEK_CUR);
  } else if (S_ISREG(status.st_mode) || S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)) {
    kind_ = Kind::Stream;
  }
}

// Without a name, the copy goes with heatlens however that ends.
Input::Copy::Copy() : file(cache::scratchFile()) { ::unlink(file.temporaryPath().c_str()); }

std::string Input::obstacle() const {
  if (terminal_ && terminal_->wasUsed() == true)
    return "it read from the terminal, and what was typed cannot be given again. Give it its input "
           "from a file or a pipe";
  const std::lock_guard lock(mutex_);
  return failure_.empty() ? "" : "its standard input could not be kept: " + failure_;
}

Input::Feed Input::open() {
  Feed feed;
  if (kind_ == Kind::File) {
    feed.forProgram = openInputAgain();
    if (::lseek(feed.forProgram.get(), fileStart_, SEEK_SET) < 0)
      fail("cannot read standard input again: {0}", llvm::sys::StrError());
  } else if (kind_ == Kind::Stream) {
    Pipe pipe = Pipe::open();
    ::fcntl(pipe.writing.get(), F_SETFL, O_NONBLOCK);
    feed.forProgram = std::move(pipe.reading);
    feed.pump =
        std::jthread([this, end = std::move(pipe.writing)](const std::stop_token &stop) mutable {
          pump(end, stop);
          end.close();
        });
  }
  return feed;
}

void Input::pump(const Descriptor &pipe, const std::stop_token &stop) {
  // A program need not read all of its input.
  sigset_t brokenPipe;
  ::sigemptyset(&brokenPipe);
  ::sigaddset(&brokenPipe, SIGPIPE);
  ::pthread_sigmask(SIG_BLOCK, &brokenPipe, nullptr);

  uint64_t taken = 0;
  std::string unsent;
  while (!stop.stop_requested()) {
    if (unsent.empty()) {
      const std::optional<std::string> piece = pieceAt(taken);
      if (piece == "")
        return;
      unsent = piece.value_or("");
      taken += unsent.size();
    }
    std::array<pollfd, 2> ends = {{{pipe.get(), short(unsent.empty() ? 0 : POLLOUT)},
                                   {unsent.empty() ? STDIN_FILENO : -1, POLLIN}}};
    ::poll(ends.data(), ends.size(), patienceMilliseconds);
    if (ends[0].revents & POLLERR)
      return;
    unsent.erase(0, std::max<ssize_t>(0, ::write(pipe.get(), unsent.data(), unsent.size())));
  }
}

std::optional<std::string> Input::pieceAt(uint64_t offset) {
  const std::lock_guard lock(mutex_);
  std::string piece(pieceBytes, '\0');
  if (copy_ && offset < copy_->file.size()) {
    piece.resize(
        std::max<ssize_t>(0, ::pread(copy_->file.descriptor(), piece.data(), pieceBytes, offset)));
    return piece;
  }
  if (hasEnded_)
    return "";
  if (pollfd input = {STDIN_FILENO, POLLIN}; ::poll(&input, 1, 0) <= 0)
    return std::nullopt;
  piece.resize(std::max<ssize_t>(0, ::read(STDIN_FILENO, piece.data(), pieceBytes)));
  hasEnded_ = piece.empty();
  if (hasEnded_ || !failure_.empty())
    return piece;
  // The run under way still gets all of its input.
  try {
    if (!copy_)
      copy_.emplace();
    copy_->file.append(piece);
  } catch (const Error &error) {
    failure_ = error.what();
    copy_.reset();
  }
  return piece;
}

} // namespace heatlens
