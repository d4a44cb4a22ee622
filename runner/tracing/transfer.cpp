#include "runner/tracing/transfer.h"

#include "indexer/support/error.h"
#include "runner/tracing/memory_copy.h"
#include "runner/tracing/traced_program.h"

#include <linux/major.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>

namespace heatlens {
namespace {

using Steps = std::deque<Transfer::Step>;

/// Linux moves no more in one call.
constexpr uint64_t mostBytes = 0x7fff'f000;

/// What matters of a file here. A signal does not cut short the transfers of a regular one.
enum class Channel { Other, PipeOrTerminal, StreamSocket, Generator };

Channel channelOf(pid_t thread, uint64_t file) {
  const std::string link = text("/proc/{0}/fd/{1}", thread, int(file));
  struct stat status = {};
  if (::stat(link.c_str(), &status) != 0)
    return Channel::Other;
  if (S_ISCHR(status.st_mode) && major(status.st_rdev) == MEM_MAJOR)
    return Channel::Generator; // Such as /dev/zero and /dev/urandom.
  if (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode))
    return Channel::PipeOrTerminal;
  std::array<char, 32> name = {};
  ::getxattr(link.c_str(), "system.sockprotoname", name.data(), name.size() - 1);
  const llvm::StringRef protocol = name.data();
  return protocol.contains("TCP") || protocol == "UNIX-STREAM" ? Channel::StreamSocket
                                                               : Channel::Other;
}

struct Piece {
  uint64_t address = 0;
  uint64_t bytes = 0;
};

/// Splits a call into steps for the bytes that it has not moved.
class Remainder {
public:
  Remainder(pid_t thread, const ThreadRegisters &registers)
      : call_(registers.systemCall), arguments_(registers.callArguments()),
        moved_(registers.callResult()), channel_(channelOf(thread, arguments_[0])) {
    memory_.startOver(thread);
  }

  Steps steps() {
    const auto [file, address, count, fourth, fifth, sixth] = arguments_;
    const bool isSocket = channel_ == Channel::StreamSocket;
    const bool isStream = isSocket || channel_ == Channel::PipeOrTerminal;
    if (call_ == SYS_write && isStream)
      return stepsOver({{address, count}}, SYS_write);
    if ((call_ == SYS_writev || (call_ == SYS_pwritev2 && sixth == 0)) && isStream)
      return stepsOver(piecesAt(address, count), SYS_write);
    if (call_ == SYS_sendto && isSocket)
      return stepsOver({{address, count}}, SYS_sendto, fourth);
    if (call_ == SYS_sendmsg && isSocket)
      return stepsOver(piecesOf(messageAt(address)), SYS_sendto, count);
    if (call_ == SYS_recvfrom && isSocket && takesAll(fourth))
      return stepsOver({{address, count}}, SYS_recvfrom, fourth);
    if (call_ == SYS_recvmsg && isSocket && takesAll(count) && !messageAt(address).msg_control)
      return stepsOver(piecesOf(messageAt(address)), SYS_recvfrom, count);
    if (call_ == SYS_read && channel_ == Channel::Generator)
      return stepsOver({{address, count}}, SYS_read);
    // The kernel has advanced sendfile's offset.
    if (const uint64_t rest = restOf(fourth); call_ == SYS_sendfile && isSocket && rest)
      return {{call_, {file, address, count, rest}, rest}};
    if (const uint64_t rest = restOf(arguments_[1]); call_ == SYS_getrandom && rest)
      return {{call_, {arguments_[0] + moved_, rest, arguments_[2]}, rest}};
    return {};
  }

private:
  static bool takesAll(uint64_t flags) { return flags & MSG_WAITALL && !(flags & MSG_PEEK); }

  uint64_t restOf(uint64_t bytes) const {
    return std::max(std::min(bytes, mostBytes), moved_) - moved_;
  }

  msghdr messageAt(uint64_t address) {
    msghdr message = {};
    memory_.read(address, &message, sizeof message);
    return message;
  }

  std::vector<Piece> piecesOf(const msghdr &message) {
    return piecesAt(std::bit_cast<uint64_t>(message.msg_iov), message.msg_iovlen);
  }

  std::vector<Piece> piecesAt(uint64_t address, uint64_t count) {
    std::vector<Piece> pieces(std::min<uint64_t>(count, IOV_MAX));
    memory_.read(address, pieces.data(), pieces.size() * sizeof(Piece));
    return pieces;
  }

  Steps stepsOver(const std::vector<Piece> &pieces, long call, uint64_t flags = 0) const {
    Steps steps;
    uint64_t end = 0;
    for (const Piece &piece : pieces) {
      const uint64_t start = end;
      end = std::min(start + piece.bytes, mostBytes);
      if (const uint64_t from = std::max(start, moved_); from < end)
        steps.push_back(
            {call, {arguments_[0], piece.address + (from - start), end - from, flags}, end - from});
    }
    return steps;
  }

  const long call_;
  const std::array<uint64_t, 6> arguments_;
  const uint64_t moved_;
  const Channel channel_;
  MemoryCopy memory_;
};

uint64_t callInstructionOf(const ThreadRegisters &registers) {
  return registers.programCounter() - Architecture::host().systemCallCode.size();
}

} // namespace

std::optional<Transfer> Transfer::ifCutShort(pid_t thread, const ThreadRegisters &registers) {
  const llvm::StringRef callCode = Architecture::host().systemCallCode;
  MemoryCopy memory;
  memory.startOver(thread);
  // Another instruction numbers the calls in another way.
  if (registers.callResult() <= 0 ||
      memory.bytesAt(callInstructionOf(registers), callCode.size()) != callCode)
    return std::nullopt;
  Steps steps = Remainder(thread, registers).steps();
  if (steps.empty() || (steps.front().call != registers.systemCall && isInOwnSandbox(thread)))
    return std::nullopt;
  return Transfer(registers, std::move(steps));
}

ThreadRegisters Transfer::nextStep() const {
  assert(!steps_.empty());
  ThreadRegisters registers = outcome_;
  registers.prepareCall(callInstructionOf(outcome_), steps_.front().call, steps_.front().arguments);
  return registers;
}

bool Transfer::goesOnAfter(int64_t result) {
  // An error after some bytes is not reported, as in the kernel.
  outcome_.setCallResult(outcome_.callResult() + std::max<int64_t>(result, 0));
  const bool isWhole = result == int64_t(steps_.front().bytes);
  steps_.pop_front();
  return isWhole && !steps_.empty();
}

} // namespace heatlens
