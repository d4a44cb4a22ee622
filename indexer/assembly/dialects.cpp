#include "indexer/assembly/dialects.h"

#include "indexer/support/error.h"

#include <llvm/Support/Regex.h>

namespace heatlens {
namespace {

using llvm::StringRef;

bool isNamePart(char next) { return llvm::isAlnum(next) || next == '_' || next == '.'; }

StringRef withoutComment(StringRef line) {
  return line.take_front(std::min({line.find(" # "), line.find("\t# "), line.find("//")})).rtrim();
}

/// Where the first thing is that only a demangled name can hold.
size_t findSignOfName(StringRef operands) {
  size_t first =
      std::min({operands.find("::"), operands.find('<'), operands.find(" for "),
                operands.find("operator"), operands.find("(anonymous"), operands.find("[abi:")});
  for (size_t at = 1; at + 1 < std::min(first, operands.size()); ++at)
    if (operands[at] == '(' && isNamePart(operands[at - 1]) && operands[at + 1] != '%' &&
        operands[at + 1] != ',')
      first = at;
  return first;
}

size_t startOfName(StringRef operands, size_t sign) {
  size_t start = sign;
  while (start > 0 && (isNamePart(operands[start - 1]) || operands[start - 1] == ' ' ||
                       (start > 1 && StringRef("*&").contains(operands[start - 1]) &&
                        isNamePart(operands[start - 2]))))
    --start;
  for (const char *keyword : {"PTR ", "ptr ", "OFFSET ", "offset "})
    if (const size_t at = operands.slice(start, sign).rfind(keyword); at != StringRef::npos)
      start += at + std::strlen(keyword);
  return operands.find_first_not_of(' ', start);
}

size_t endOfName(StringRef operands, size_t start) {
  int depth = 0;
  size_t at = start;
  for (; at < operands.size(); ++at) {
    const StringRef rest = operands.substr(at);
    if (operands.take_front(at).ends_with("operator") && !isNamePart(rest.front()) &&
        rest.front() != ' ') {
      at +=
          rest.starts_with("()")
              ? 1
              : std::max<size_t>(
                    1,
                    rest.take_until([](char next) { return next == '(' || next == ' '; }).size()) -
                    1;
    } else if (rest.starts_with("[abi:") || rest.starts_with("[clone") || rest.starts_with("[]") ||
               rest.starts_with("[complete") || rest.starts_with("[base") ||
               rest.starts_with("[deleting")) {
      at += std::min(rest.find(']'), rest.size() - 1);
    } else if (depth == 0 && (rest.starts_with("(%") || rest.starts_with("(,") ||
                              StringRef(",[]+-@").contains(rest.front()))) {
      break;
    } else {
      depth += StringRef("<({").contains(rest.front()) - StringRef(">)}").contains(rest.front());
    }
  }
  return start + operands.slice(start, at).rtrim().size();
}

std::string inQuotes(StringRef name) {
  std::string plain = name.str();
  std::erase_if(plain, [](char next) { return next == '"' || next == '\\'; });
  std::ranges::replace(plain, '@', '.');
  return '"' + plain + '"';
}

std::string withQuotedNames(StringRef operands) {
  std::string result;
  for (size_t sign = 0; (sign = findSignOfName(operands)) != StringRef::npos;) {
    const size_t start = startOfName(operands, sign);
    const size_t end = std::max(endOfName(operands, start), sign + 1);
    result += operands.take_front(start).str() + inQuotes(operands.slice(start, end));
    operands = operands.substr(end);
  }
  return result + operands.str();
}

/// An instruction's bytes end at a tab, or fill a line of their own.
StringRef withoutBytes(StringRef listed) {
  const auto [bytes, code] = listed.split('\t');
  const auto isBytes = [](StringRef word) {
    return word.size() % 2 == 0 && llvm::all_of(word, llvm::isHexDigit);
  };
  return llvm::all_of(llvm::split(bytes, ' '), isBytes) ? code : listed;
}

} // namespace

void quoteLabels(std::vector<std::string> &lines) {
  llvm::StringMap<unsigned> seen;
  for (std::string &line : lines) {
    StringRef name = withoutComment(line);
    if (!name.consume_back(":") || name.empty() ||
        !(isNamePart(name.front()) || name.front() == '(') || name.contains(';') ||
        findSignOfName(name) == StringRef::npos)
      continue;
    // The variants of a constructor read the same.
    const unsigned count = ++seen[name];
    line = inQuotes(count == 1 ? name.str() : text("{0} ({1})", name, count)) + ":";
  }
}

void dropBookkeeping(std::vector<std::string> &lines) {
  for (std::string &line : lines) {
    const StringRef directive = llvm::getToken(line).first;
    // What follows a semicolon may be an instruction.
    const bool isAlone = !StringRef(line).contains(';') || StringRef(line).contains('"');
    if (isAlone && !directive.ends_with(":") &&
        (directive.starts_with(".cfi_") || directive.starts_with(".seh_") ||
         llvm::is_contained({".loc",     ".file",        ".ident",      ".size",       ".section",
                             ".uleb128", ".sleb128",     ".string",     ".ascii",      ".asciz",
                             ".base64",  ".value",       ".byte",       ".short",      ".2byte",
                             ".long",    ".4byte",       ".quad",       ".8byte",      ".xword",
                             ".zero",    ".hidden",      ".symver",     ".previous",   ".comm",
                             ".local",   ".pushsection", ".popsection", ".addrsig_sym"},
                            directive)))
      line.clear();
  }
}

void convertDisassembly(std::vector<std::string> &lines) {
  const llvm::Regex symbol("^[0-9a-f]+ <(.*)>:$");
  const llvm::Regex instruction("^ *([0-9a-f]+):[ \t](.*)$");
  const llvm::Regex branch("^([^<]*[ \t,])(0x)?([0-9a-f]+) <.*>$");
  const auto isListing = [&](StringRef line) {
    return symbol.match(line) || line.starts_with("Disassembly of section ");
  };
  // A part that was cut out has no heading, and shows by its bytes.
  if (llvm::none_of(lines, isListing) &&
      !llvm::Regex("^ *[0-9a-f]+:[ \t]([0-9a-f][0-9a-f])+ .*\t").match(lines.front()))
    return;
  // In an object file, each section starts at 0.
  unsigned section = 0;
  llvm::StringMap<unsigned> seen;
  for (std::string &line : lines) {
    llvm::SmallVector<StringRef> parts;
    section += line.starts_with("Disassembly of section ");
    if (symbol.match(line, &parts)) {
      const unsigned count = ++seen[parts[1]];
      const std::string name = parts[1].str() + (count == 1 ? "" : text(" ({0})", count));
      line = text(".globl {0}; {0}:", inQuotes(name));
    } else if (instruction.match(line, &parts) && !parts.back().ltrim().starts_with("R_")) {
      const std::string label = text(".L{0}_{1}: ", section, parts[1]);
      StringRef code = withoutComment(withoutBytes(parts.back())).ltrim();
      // Padding, and a prefix that does nothing.
      while (code.consume_front("data16 ") || code.consume_front("cs ") ||
             code.consume_front("bnd "))
        continue;
      line = label + (branch.match(code, &parts) ? text("{0}.L{1}_{2}", parts[1], section, parts[3])
                                                 : code.str());
    } else {
      line.clear();
    }
  }
}

std::string respelled(StringRef line) {
  line = withoutComment(line);
  const auto [mnemonic, rest] = llvm::getToken(line);
  const bool isAlias = line.contains(" = ");
  if (isAlias || llvm::is_contained({".globl", ".weak", ".type", ".set"}, mnemonic))
    return "";
  std::string operands = rest.str();
  for (size_t at = 0; (at = operands.find("FLAT:", at)) != std::string::npos;)
    operands.erase(at, std::strlen("FLAT:"));
  // GCC puts the operand of an indirect jump in a second pair of brackets.
  if (StringRef inner = StringRef(operands).trim();
      inner.contains(" PTR ") && inner.consume_front("[") && inner.consume_back("]"))
    operands = " " + inner.str();
  static const llvm::Regex fromDword("DWORD PTR|, *(e[a-z][a-z]|r[0-9]+d) *$");
  const bool widensDword = mnemonic == "movsx" && fromDword.match(operands);
  return (widensDword ? "movsxd" : mnemonic.str()) + withQuotedNames(operands);
}

} // namespace heatlens
