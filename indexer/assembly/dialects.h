#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

/// Turns assembly as people have it into what LLVM's parser takes. Each line stays one line.
namespace heatlens {

/// Empties the directives for debuggers, linkers and data, many of which only GNU as knows.
void dropBookkeeping(std::vector<std::string> &lines);

/// Converts the output of `objdump -d` or llvm-objdump, and leaves other text alone.
void convertDisassembly(std::vector<std::string> &lines);

/// Quotes labels that are demangled C++ names, as Compiler Explorer shows them.
void quoteLabels(std::vector<std::string> &lines);

/// For a line that did not parse: quotes such names in its operands, and
/// respells what is particular to GCC's Intel syntax.
std::string respelled(llvm::StringRef line);

} // namespace heatlens
