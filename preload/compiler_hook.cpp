#include "preload/compiler_hook.h"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include <alloca.h>
#include <unistd.h>

namespace {

using namespace heatlens::compiler_hook;

/// As in /usr/bin/x86_64-linux-gnu-g++-12.
bool isCompiler(std::string_view path) {
  const size_t version = path.find_last_not_of("0123456789.");
  if (version != path.npos && path[version] == '-')
    path.remove_suffix(path.size() - version);
  path.remove_prefix(path.find_last_of("/-") + 1);
  constexpr std::array<std::string_view, 6> names = {"cc", "c++", "gcc", "g++", "clang", "clang++"};
  return std::ranges::find(names, path) != names.end();
}

// glibc gives a constructor the arguments of `main`.
[[gnu::constructor]] void becomeStandIn(int count, char **words) {
  char *standIn = std::getenv(standInVariable);
  std::array<char, PATH_MAX> program = {};
  if (!standIn || ::readlink("/proc/self/exe", program.data(), program.size() - 1) <= 0 ||
      !isCompiler(program.data()))
    return;
  const std::array start = {standIn, const_cast<char *>(flag), program.data()};
  auto **all = static_cast<char **>(alloca((start.size() + count + 1) * sizeof(char *)));
  std::copy_n(words, count + 1, std::ranges::copy(start, all).out);
  ::execv(standIn, all);
  std::perror(standIn);
  ::_exit(EXIT_FAILURE);
}

} // namespace
