#include "indexer/profile/rust_names.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/ConvertUTF.h>

namespace heatlens {
namespace {

using llvm::StringRef;

std::string characterOf(StringRef code) {
  std::string named = llvm::StringSwitch<const char *>(code)
                          .Case("SP", "@")
                          .Case("BP", "*")
                          .Case("RF", "&")
                          .Case("LT", "<")
                          .Case("GT", ">")
                          .Case("LP", "(")
                          .Case("RP", ")")
                          .Case("C", ",")
                          .Default("");
  if (llvm::UTF32 point = 0; code.consume_front("u") && !code.getAsInteger(16, point))
    llvm::convertUTF32ToUTF8String(llvm::ArrayRef(point), named);
  return named;
}

std::string unescaped(StringRef part) {
  std::string result;
  part = part.drop_front(part.starts_with("_$"));
  while (!part.empty()) {
    const auto [code, after] = part.drop_front().split('$');
    if (const std::string character = part.front() == '$' ? characterOf(code) : "";
        !character.empty()) {
      result += character;
      part = after;
    } else if (part.consume_front("..")) {
      result += "::";
    } else {
      result += part.front();
      part = part.drop_front();
    }
  }
  return result;
}

} // namespace

std::optional<std::string> demangleLegacyRust(StringRef name) {
  constexpr size_t hashDigits = 16;
  const bool isMangled = name.consume_front("_ZN") && name.consume_back("E");
  if (name.size() <= hashDigits || !llvm::all_of(name.take_back(hashDigits), llvm::isHexDigit))
    return std::nullopt;
  name = name.drop_back(hashDigits);
  if (!name.consume_back(isMangled ? "17h" : "::h"))
    return std::nullopt;
  llvm::SmallVector<StringRef> parts;
  if (!isMangled)
    name.split(parts, "::");
  for (size_t size = 0; isMangled && !name.empty(); name = name.drop_front(size)) {
    if (name.consumeInteger(10, size) || size > name.size())
      return std::nullopt;
    parts.push_back(name.take_front(size));
  }
  return llvm::join(llvm::map_to_vector(parts, unescaped), "::");
}

} // namespace heatlens
