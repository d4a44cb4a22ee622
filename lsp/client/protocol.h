#pragma once

#include "indexer/source/line_numbers.h"
#include "present/json.h"

namespace heatlens {

/// Positions, URIs and parameters are converted here, at the edge. Inside, lines start at 1.

/// The canonical path, or "" if the URI is not that of a local file.
std::string pathOfUri(const std::string &uri);
std::string uriOfPath(const std::string &path);

/// Names files as the client does, which may know a folder through a link.
struct FolderUris {
  std::string root;
  std::string uri;

  std::string of(const std::string &path) const;
};

/// Throws unless `value` is a whole number that is not negative.
uint64_t wholeNumber(const Json &value, llvm::StringRef what);
/// The same for a member that may be missing or null.
std::optional<uint64_t> optionalNumber(const Json &object, const char *key);

[[noreturn]] void rejectFraction(const char *key);

template <typename Value>
Value valueOr(const Json &object, const char *key, const Value &fallback) {
  if (!object.contains(key) || object[key].is_null())
    return fallback;
  // Converting one that is out of range would be undefined.
  if (std::is_integral_v<Value> && object[key].is_number_float())
    rejectFraction(key);
  return object[key].get<Value>();
}

/// The line of a Position, or of any object with a member `line`.
CurrentLine lineOf(const Json &position);
/// As the protocol counts, from 0.
inline uint32_t lineJson(CurrentLine line) { return std::max(uint32_t(line), 1U) - 1; }
Json positionJson(uint32_t line, uint32_t character = 0);
/// An empty range at the start of the line.
Json rangeJson(CurrentLine line);
Json commandJson(const std::string &title, const char *command, Json argument);

} // namespace heatlens
