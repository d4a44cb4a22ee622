#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>
#include <optional>
#include <string>

namespace heatlens {

constexpr size_t mostMessageBytes = 256 << 20;

/// Cuts a stream of bytes into LSP messages. After a broken header it goes on at the next good one.
class MessageSplitter {
public:
  using Receiver = llvm::function_ref<void(llvm::StringRef)>;
  void feed(llvm::StringRef bytes, Receiver onMessage, Receiver onError);

private:
  std::optional<size_t> readHeader(llvm::StringRef &rest, Receiver onError);

  std::string buffer_;
  std::optional<size_t> bodyBytes_;
  /// One error is enough for each stretch of broken input.
  bool isLost_ = false;
};

/// Cuts a stream of bytes into its lines, and leaves out the blank ones.
class LineSplitter {
public:
  void feed(llvm::StringRef bytes, MessageSplitter::Receiver onLine,
            MessageSplitter::Receiver onError);

private:
  std::string line_;
  bool isTooLong_ = false;
};

std::string headerFor(size_t bodyBytes);
std::string framed(llvm::StringRef body);

} // namespace heatlens
