#include "indexer/recording/stacks.h"

#include <catch2/catch.hpp>

using heatlens::isSystemFile;

TEST_CASE("a project in a container's usual folders is not the system's") {
  for (const char *path : {"/usr/src/app/main.c", "/usr/local/bin/app", "/usrdata/app"})
    CHECK_FALSE(isSystemFile(path));
  for (const char *path : {"/usr/include/stdio.h", "/usr/src/debug/glibc/malloc.c", "[vdso]"})
    CHECK(isSystemFile(path));
}
