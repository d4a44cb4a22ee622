#pragma once

#include <string>

#include <boost/preprocessor/stringize.hpp>
#include <llvm/Config/llvm-config.h>

/// LLVM's major version, as a string literal.
#define HEATLENS_LLVM BOOST_PP_STRINGIZE(LLVM_VERSION_MAJOR)

namespace heatlens {

/// As "0.2.0".
std::string releaseVersion();

} // namespace heatlens
