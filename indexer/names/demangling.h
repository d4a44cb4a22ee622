#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

/// LLVM's demanglers, with a bound. A mangled name can refer back to its own parts, so each few
/// bytes may double what it spells. Past limits::demangledBytes, template arguments are left out,
/// or else the name stays as it is.
namespace heatlens {

std::string demangled(const std::string &name);

/// Without return type and parameters. Nothing unless it is the name of a function of C++.
std::optional<std::string> qualifiedName(const std::string &name);

} // namespace heatlens
