#include "rpc/framing.h"

#include "indexer/support/error.h"

namespace heatlens {

void MessageSplitter::feed(llvm::StringRef bytes, Receiver onMessage, Receiver onError) {
  buffer_ += bytes;
  llvm::StringRef rest = buffer_;
  while ((bodyBytes_ || (bodyBytes_ = readHeader(rest, onError))) && rest.size() >= *bodyBytes_) {
    onMessage(rest.take_front(*bodyBytes_));
    rest = rest.drop_front(*std::exchange(bodyBytes_, std::nullopt));
  }
  if (rest.size() < buffer_.size())
    std::string(rest).swap(buffer_);
  // A whole file may come in one message, and growing to its size would copy it twice over.
  if (bodyBytes_ > buffer_.capacity())
    buffer_.reserve(*bodyBytes_);
}

std::optional<size_t> MessageSplitter::readHeader(llvm::StringRef &rest, Receiver onError) {
  constexpr size_t mostHeaderBytes = 4096;
  constexpr llvm::StringLiteral field = "content-length:";
  const auto lose = [&](const std::string &cause) {
    if (!std::exchange(isLost_, true))
      onError(cause);
  };
  for (size_t end = 0; (end = rest.find('\n', end)) != llvm::StringRef::npos;) {
    llvm::StringRef body = rest.drop_front(++end);
    if (!body.consume_front("\r\n") && !body.consume_front("\n"))
      continue;
    const std::string header = rest.take_front(end).take_back(mostHeaderBytes).lower();
    rest = body;
    end = 0;
    const llvm::StringRef value = llvm::StringRef(header).rsplit(field).second.split('\n').first;
    if (size_t length = 0; value.trim().getAsInteger(10, length)) {
      lose("a message has no valid Content-Length header");
    } else if (length > mostMessageBytes) {
      lose(text("a message of {0:N} bytes is past the limit of {1:N}", length, mostMessageBytes));
    } else {
      isLost_ = false;
      return length;
    }
  }
  if (rest.size() > mostHeaderBytes) {
    lose(text("a header is longer than the limit of {0:N} bytes", mostHeaderBytes));
    rest = rest.take_back(mostHeaderBytes);
  }
  return std::nullopt;
}

void LineSplitter::feed(llvm::StringRef bytes, MessageSplitter::Receiver onLine,
                        MessageSplitter::Receiver onError) {
  while (!bytes.empty()) {
    const auto [piece, rest] = bytes.split('\n');
    const bool endsLine = piece.size() < bytes.size();
    bytes = rest;
    if (!isTooLong_ && line_.size() + piece.size() > mostMessageBytes) {
      onError(text("a message is past the limit of {0:N} bytes", mostMessageBytes));
      isTooLong_ = true;
    }
    if (!isTooLong_)
      line_ += piece;
    if (!endsLine)
      return;
    const std::string line = std::exchange(line_, {});
    if (!std::exchange(isTooLong_, false) && !llvm::StringRef(line).trim().empty())
      onLine(line);
  }
}

std::string headerFor(size_t bodyBytes) { return text("Content-Length: {0}\r\n\r\n", bodyBytes); }

std::string framed(llvm::StringRef body) { return headerFor(body.size()).append(body); }

} // namespace heatlens
