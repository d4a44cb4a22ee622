#include "indexer/names/names.h"

#include "indexer/names/rust_names.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MD5.h>

#include "indexer/names/demangling.h"
#include <cstdlib>
#include <memory>

namespace heatlens {
namespace {

constexpr llvm::StringLiteral uniqueMarker = ".__uniq.";
constexpr llvm::StringLiteral foldMarker = ".__folded.";
// The demangler recurses as deep as a name nests.
constexpr size_t longestDemangled = 8192;

bool isNumber(llvm::StringRef word) { return !word.empty() && llvm::all_of(word, llvm::isDigit); }

bool isIdentifierPart(char next) { return llvm::isAlnum(next) || next == '_'; }

bool isCloneWord(llvm::StringRef word) {
  return llvm::is_contained({"__uniq", "llvm", "part", "cold", "isra", "constprop", "lto_priv",
                             "localalias", "__part", "specialized", "resume", "destroy", "cleanup",
                             "memprof", "cfi", "actor"},
                            word);
}

/// The length of the operator's symbol that `rest` starts with.
size_t operatorLength(llvm::StringRef rest) {
  for (const llvm::StringRef symbol :
       {"()", "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "<", ">"})
    if (rest.starts_with(symbol))
      return symbol.size();
  return 0;
}

std::string withoutArguments(llvm::StringRef name) {
  std::string result;
  int depth = 0;
  while (!name.empty()) {
    if (name.consume_front("(anonymous namespace)::"))
      continue;
    if (name.starts_with("[abi:")) {
      name = name.split(']').second;
      continue;
    }
    const size_t kept = name.starts_with("operator") ? 8 + operatorLength(name.drop_front(8)) : 1;
    const char first = name.front();
    if (first == '<' || first == '(') {
      if (depth++ == 0 && first == '<')
        result += "<…>";
    } else if (first == '>' || first == ')') {
      depth = std::max(depth - 1, 0);
    } else if (depth == 0) {
      result += name.take_front(kept);
    }
    name = name.drop_front(kept);
  }
  return result;
}

void replaceAll(std::string &string, llvm::StringRef from, llvm::StringRef to) {
  for (size_t at = 0; (at = string.find(from, at)) != std::string::npos; at += to.size())
    string.replace(at, from.size(), to);
}

/// Drops the scopes that only exist for the ABI, and calls lambdas by that name.
std::string withPlainScopes(llvm::StringRef name) {
  llvm::SmallVector<llvm::StringRef> scopes;
  for (llvm::StringRef scope : llvm::split(name, "::")) {
    if (scope == "__cxx11" || scope == "__1" ||
        (scope == "operator()" && !scopes.empty() && scopes.back() == "lambda"))
      continue;
    scope.consume_back(" const");
    scopes.push_back(scope.starts_with("$_") || scope.starts_with("'lambda") ? "lambda" : scope);
  }
  return llvm::join(scopes, "::");
}

/// Clang mangles a lambda that is passed itself in a way that LLVM cannot read back.
std::string nameOfUnreadable(const std::string &name) {
  if (const size_t end = name.find("ENK3$_"); name.starts_with("_ZZ") && end != std::string::npos)
    if (const std::string outer = "_Z" + name.substr(3, end - 3); demangled(outer) != outer)
      return displayNameOf(outer) + "::lambda";
  return demangled(name);
}

} // namespace

std::optional<uint64_t> guidSpelledBy(llvm::StringRef name) {
  uint64_t guid = 0;
  if (name.empty() || !llvm::isDigit(name.front()) || name.front() == '0' ||
      name.getAsInteger(10, guid))
    return std::nullopt;
  return guid;
}

uint64_t guidOf(llvm::StringRef name) {
  const auto spelled = guidSpelledBy(name);
  return spelled ? *spelled : llvm::MD5Hash(name);
}

llvm::StringRef stemOf(llvm::StringRef name) {
  for (size_t dot = name.find('.', 1); dot != llvm::StringRef::npos;
       dot = name.find('.', dot + 1)) {
    const llvm::StringRef suffix = name.substr(dot + 1);
    if (isCloneWord(suffix.split('.').first) &&
        llvm::all_of(llvm::split(suffix, '.'),
                     [](llvm::StringRef word) { return isCloneWord(word) || isNumber(word); }))
      return name.take_front(dot);
  }
  return name;
}

llvm::StringRef uniqueSuffixOf(llvm::StringRef name) {
  const llvm::StringRef rest = name.substr(name.find(uniqueMarker));
  return rest.take_front(rest.find('.', uniqueMarker.size()));
}

std::string foldedName(llvm::StringRef name, llvm::ArrayRef<std::string> twins) {
  constexpr size_t mostNamed = 3;
  std::vector<std::string> names = {stemOf(name).str()};
  llvm::append_range(names, twins.take_front(mostNamed));
  if (twins.size() > mostNamed)
    names.push_back(text("{0} more", twins.size() - mostNamed));
  return llvm::join(names, foldMarker);
}

llvm::SmallVector<llvm::StringRef> foldedNames(llvm::StringRef name) {
  return llvm::to_vector(llvm::split(name, foldMarker));
}

std::string displayNameOf(llvm::StringRef name) {
  const std::string stem = stemOf(name).str();
  if (const auto names = foldedNames(stem); names.size() > 1)
    return llvm::join(llvm::map_to_vector(names, displayNameOf), " = ") + " (folded)";
  if (llvm::StringRef target = stem; target.consume_back("@plt") && !target.contains('@'))
    return displayNameOf(target) + "@plt";
  if (stem.size() > longestDemangled)
    return stem.substr(0, 200) + "…";
  if (std::optional<std::string> rust = demangleLegacyRust(stem))
    return std::move(*rust);
  // Compilers name the body of an OpenMP region after its function.
  if (const size_t region = std::min(stem.find("._omp_fn"), stem.find(".omp_outlined"));
      region != std::string::npos && region > 0)
    return displayNameOf(stem.substr(0, region)) + stem.substr(region);
  // GCC gives some inlined functions no linkage name, and spells out their template arguments.
  if (const size_t arguments = stem.find('<');
      arguments > 0 && arguments != std::string::npos && stem.ends_with('>') &&
      llvm::all_of(stem.substr(0, arguments), isIdentifierPart) && !stem.starts_with("operator"))
    return stem.substr(0, arguments) + "<…>";
  const std::optional<std::string> qualified = qualifiedName(stem);
  return qualified ? withPlainScopes(withoutArguments(*qualified)) : nameOfUnreadable(stem);
}

std::string shortName(llvm::StringRef displayName, size_t width) {
  while (displayName.size() > width && displayName.contains("::") &&
         displayName.split("::").second != "lambda")
    displayName = displayName.split("::").second;
  if (displayName.size() <= width + 8)
    return displayName.str();
  size_t end = width;
  while (end > 0 && (uint8_t(displayName[end]) & 0xc0) == 0x80)
    --end;
  return displayName.take_front(end).str() + "…";
}

std::string signatureOf(llvm::StringRef name) {
  if (name.size() > longestDemangled)
    return name.str();
  const llvm::StringRef stem = stemOf(name);
  if (const auto names = foldedNames(stem); names.size() > 1)
    return llvm::join(llvm::map_to_vector(names, signatureOf), " = ") + " (folded)";
  return demangleLegacyRust(stem).value_or(demangled(stem.str()));
}

std::string lastWordOf(llvm::StringRef name) {
  std::string plain = withoutArguments(signatureOf(name.split('@').first.split(" [clone ").first));
  replaceAll(plain, "<…>", "");
  llvm::StringRef word = llvm::StringRef(plain).split('.').first.rtrim(": &");
  word.consume_back(" const");
  word = word.rtrim();
  return word.substr(word.find_last_of(": ") + 1).str();
}

bool isCalled(llvm::StringRef linkageName, llvm::StringRef wanted) {
  if (linkageName == wanted || stemOf(linkageName) == wanted)
    return true;
  if (const auto names = foldedNames(linkageName); names.size() > 1)
    return llvm::any_of(names, [&](llvm::StringRef name) { return isCalled(name, wanted); });
  // Demangling is slow, and a mangled name holds its last identifier as it is.
  const llvm::StringRef qualified = wanted.take_front(wanted.find_first_of("(<"));
  const llvm::StringRef identifier = qualified.substr(qualified.find_last_of(": ~") + 1);
  if (!linkageName.contains(identifier) && !qualified.contains("operator") &&
      identifier != "lambda")
    return false;
  std::string display = displayNameOf(linkageName);
  if (display == wanted || signatureOf(linkageName) == wanted)
    return true;
  // Assembly text and other tools' output have names that are demangled already.
  if (display == linkageName && (display.ends_with(')') || display.ends_with(") const")))
    display = withPlainScopes(withoutArguments(display));
  replaceAll(display, "<…>", "");
  return display == wanted || display.ends_with("::" + wanted.str());
}

std::vector<std::string> definingWordsOf(llvm::StringRef name) {
  const std::string display = displayNameOf(name);
  std::vector<std::string> words;
  for (llvm::StringRef scope : llvm::split(display, "::")) {
    scope = scope.ltrim('~').take_while(isIdentifierPart);
    if (scope == "lambda" || scope == "operator")
      break;
    words.push_back(scope.str());
  }
  // Outer namespaces are often opened by macros.
  return llvm::ArrayRef(words).take_back(2);
}

} // namespace heatlens
