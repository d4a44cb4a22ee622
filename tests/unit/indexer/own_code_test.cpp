#include "indexer/support/own_code.h"

#include <catch2/catch.hpp>

using namespace heatlens;

TEST_CASE("a project in a container's usual folders is not the system's") {
  for (const char *path : {"/usr/src/app/main.c", "/usr/local/bin/app", "/usrdata/app"})
    CHECK_FALSE(isSystemFile(path));
  for (const char *path : {"/usr/include/stdio.h", "/usr/src/debug/glibc/malloc.c", "[vdso]"})
    CHECK(isSystemFile(path));
}

TEST_CASE("the project is the user's wherever it lies, less what was downloaded into it") {
  const OwnCode own = {.root = "/usr/share/app"};
  CHECK(own.contains("/usr/share/app/main.c"));
  CHECK(own.contains("/home/user/other/parser.c"));
  CHECK_FALSE(own.contains("/usr/share/app/build/_deps/fmt/format.h"));
  CHECK_FALSE(own.contains("/usr/include/c++/12/vector"));
}

TEST_CASE("of the folders that the user names, the deepest decides") {
  const OwnCode own = {"/app", {"/app", "/app/vendor/ours"}, {"/app/vendor"}};
  CHECK(own.contains("/app/vendor/ours/a.c"));
  CHECK_FALSE(own.contains("/app/vendor/zlib/a.c"));
  CHECK_FALSE(own.contains("/home/user/other/parser.c"));
}
