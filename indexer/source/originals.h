#pragma once

#include <optional>
#include <string>

namespace heatlens {

/// The text with this MD5 from debug information: the file itself, or the store's copy, whose key
/// is the MD5. Without one, the file.
std::optional<std::string> originalText(const std::string &path, const std::string &md5);

} // namespace heatlens
