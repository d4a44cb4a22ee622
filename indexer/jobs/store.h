#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

/// What cannot be made again, under $XDG_DATA_HOME/heatlens: the text that was profiled, and how it
/// was mapped. No budget applies. Keys and contents are a released format: docs/index-format.md.
namespace heatlens::store {

std::string directory();

/// Does nothing if the store cannot be written.
void keep(const std::string &key, llvm::StringRef content);
/// A damaged entry reads as missing.
std::optional<std::string> kept(const std::string &key);

/// For a large file, which is linked if it can be, and else copied.
void keepFile(const std::string &key, const std::string &path);
/// It need not exist.
std::string pathOfFile(const std::string &key);

} // namespace heatlens::store
