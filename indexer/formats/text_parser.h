#pragma once

#include "indexer/index/record_batch.h"
#include "indexer/support/error.h"

namespace heatlens {

constexpr llvm::StringLiteral byteOrderMark = "\xef\xbb\xbf";

/// Whether a line that starts with this byte begins a top-level record.
inline bool startsRecord(char first) {
  return first != ' ' && first != '#' && first != '\n' && first != '\r' && first != '\t';
}

bool looksLikeTextProfile(llvm::StringRef start);

/// Parses the lines of LLVM's text format. One parser serves one thread.
class TextParser {
public:
  struct SyntaxError : Error {
    SyntaxError(const std::string &cause, const char *line) : Error(cause), line(line) {}
    const char *line; ///< In the chunk.
  };

  /// `chunk` holds whole records and ends with a newline.
  void parse(llvm::StringRef chunk, RecordBatch &batch);

private:
  /// Returns the first line that it did not take.
  const char *parsePlainSamples(const char *line, const char *end);
  void parseLine(llvm::StringRef line);
  void parseHeader(llvm::StringRef line);
  llvm::StringRef parseCallers(llvm::StringRef context);
  void parseMetadata(llvm::StringRef line);
  void parseEntry(llvm::StringRef line);
  void parseTargets(llvm::StringRef list, Location location, std::vector<Target> &targets);
  FunctionId function(llvm::StringRef name);
  void countEntry();
  void finishRecord();
  [[noreturn]] void expected(const char *form) const;
  [[noreturn]] void reject(const std::string &cause) const;

  RecordBatch *batch_ = nullptr;
  llvm::StringRef line_;
  Record record_;
  std::vector<Frame> callers_;
  /// The instances that the indentation has opened, outermost first.
  std::vector<uint32_t> open_;
  uint32_t entries_ = 0;
};

} // namespace heatlens
