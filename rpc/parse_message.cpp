#include "rpc/parse_message.h"

#include <llvm/Support/JSON.h>

namespace heatlens {
namespace {

/// The position of the quote that closes the string which opens at `start`, or the end.
size_t endOfString(llvm::StringRef json, size_t start) {
  for (size_t at = start; (at = json.find('"', at + 1)) != llvm::StringRef::npos;) {
    size_t backslashes = 0;
    while (json[at - backslashes - 1] == '\\')
      ++backslashes;
    if (backslashes % 2 == 0)
      return at;
  }
  return json.size();
}

/// Checked first, since a value is parsed, copied and printed by recursion.
bool nestsTooDeeply(llvm::StringRef json) {
  int depth = 0;
  for (size_t at = 0; at < json.size() && depth <= mostMessageNesting; ++at) {
    const char next = json[at];
    depth += (next == '[' || next == '{') - (next == ']' || next == '}');
    if (next == '"')
      at = endOfString(json, at);
  }
  return depth > mostMessageNesting;
}

Json convert(const llvm::json::Value &value) {
  if (const llvm::json::Object *members = value.getAsObject()) {
    Json object = Json::object();
    for (const auto &[key, member] : *members)
      object[key.str()] = convert(member);
    return object;
  }
  if (const llvm::json::Array *entries = value.getAsArray()) {
    Json array = Json::array();
    for (const llvm::json::Value &entry : *entries)
      array.push_back(convert(entry));
    return array;
  }
  if (const auto string = value.getAsString())
    return string->str();
  if (const auto flag = value.getAsBoolean())
    return *flag;
  if (const auto whole = value.getAsUINT64())
    return *whole;
  if (const auto negative = value.getAsInteger())
    return *negative;
  if (const auto number = value.getAsNumber())
    return *number;
  return nullptr;
}

} // namespace

// LLVM's parser reads the text of a large file three times as fast as nlohmann's. It also takes
// half a surrogate pair, which JavaScript sends as it is.
Json parseMessage(llvm::StringRef body) {
  if (nestsTooDeeply(body))
    fail("the message nests deeper than the limit of {0}", mostMessageNesting);
  // Dropping an edit for one bad byte would leave the document out of step.
  const auto parsed = llvm::expectedToOptional(llvm::json::isUTF8(body)
                                                   ? llvm::json::parse(body)
                                                   : llvm::json::parse(llvm::json::fixUTF8(body)));
  if (!parsed)
    throw Error("the message is not valid JSON");
  return convert(*parsed);
}

} // namespace heatlens
