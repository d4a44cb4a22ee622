#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace heatlens {

/// The cache keeps the text of profiled source files, so that counts can follow later edits.

/// `key` is the MD5 from debug information, or else stands for a profile and a path.
void keepOriginal(const std::string &key, llvm::StringRef content);
std::optional<std::string> keptOriginal(const std::string &key);

/// The text with this MD5: the file itself, or a kept copy. Without an MD5, the file.
std::optional<std::string> originalText(const std::string &path, const std::string &md5);

} // namespace heatlens
