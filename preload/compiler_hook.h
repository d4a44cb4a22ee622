// `heatlens try` loads a library into every process of a build. A process that turns out to be a
// compiler becomes `heatlens --stand-in COMPILER ARGV...`, by whichever path or wrapper it was
// called.
#pragma once

namespace heatlens::compiler_hook {

constexpr const char *library = "lib/heatlens/heatlens-compilers.so";
constexpr const char *flag = "--stand-in";
/// The path of heatlens. Without it the library does nothing.
constexpr const char *standInVariable = "HEATLENS_STAND_IN";

} // namespace heatlens::compiler_hook
