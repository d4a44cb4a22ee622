#include "indexer/names/rust_names.h"

#include <llvm/ADT/DenseMap.h>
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

/// Skips through the v0 grammar, and notes the expanded size of what starts at each offset.
class ExpandedSizes {
public:
  explicit ExpandedSizes(StringRef body) : body_(body), rest_(body) {}

  /// A path, a type or a generic argument.
  void skipItem() {
    if (rest_.empty())
      return;
    const size_t start = position();
    const double addedBefore = added_;
    const char tag = rest_.front();
    rest_ = rest_.drop_front();
    skipAfter(tag);
    sizes_[start] = double(position() - start) + added_ - addedBefore;
  }

  double total() const { return double(body_.size()) + added_; }

private:
  void skipAfter(char tag) {
    // Each letter is a step: item, list of items, name, disambiguator, lifetime, binder, number,
    // one byte, ABI, constant.
    for (const char step : llvm::StringSwitch<StringRef>(StringRef(&tag, 1))
                               .Case("C", "dn")
                               .Case("M", "dii")
                               .Case("X", "diii")
                               .Case("Y", "ii")
                               .Case("N", "1idn")
                               .Cases({"I", "T"}, "*")
                               .Case("A", "ic")
                               .Cases({"S", "P", "O"}, "i")
                               .Cases({"R", "Q"}, "li")
                               .Case("F", "ba*i")
                               .Case("D", "b*l")
                               .Case("K", "c")
                               .Case("L", "#")
                               .Default(""))
      skip(step);
    if (tag == 'B')
      added_ += sizes_.lookup(number() % body_.size());
    // A trait's associated type.
    if (tag == 'p' && !rest_.empty() && llvm::isDigit(rest_.front()))
      skip('n');
  }

  void skip(char step) {
    if (step == 'i') {
      skipItem();
    } else if (step == '*') {
      while (!rest_.empty() && !rest_.consume_front("E"))
        skipItem();
    } else if (step == 'n') {
      rest_.consume_front("u");
      size_t size = 0;
      if (!rest_.consume_front("0"))
        rest_.consumeInteger(10, size);
      rest_.consume_front("_");
      rest_ = rest_.substr(size);
    } else if (step == '1') {
      rest_ = rest_.substr(1);
    } else if (step == 'a') {
      rest_.consume_front("U");
      if (rest_.consume_front("K") && !rest_.consume_front("C"))
        skip('n');
    } else if (step == 'c') {
      if (!rest_.consume_front("p"))
        number();
    } else if (step == '#' || rest_.consume_front(step == 'd' ? "s" : step == 'l' ? "L" : "G")) {
      number();
    }
  }

  /// In base 62, less one, up to an underscore.
  size_t number() {
    constexpr StringRef alphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const auto [digits, after] = rest_.split('_');
    rest_ = after;
    size_t value = 0;
    for (const char digit : digits)
      value = value * alphabet.size() + alphabet.find(digit);
    return digits.empty() ? 0 : value + 1;
  }

  size_t position() const { return body_.size() - rest_.size(); }

  const StringRef body_;
  StringRef rest_;
  double added_ = 0;
  llvm::DenseMap<size_t, double> sizes_;
};

} // namespace

double expandedSizeOfRustName(StringRef name) {
  ExpandedSizes sizes(name.substr(2));
  sizes.skipItem();
  return sizes.total();
}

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
