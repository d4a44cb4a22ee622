#include "indexer/jobs/store.h"

#include "indexer/jobs/cache.h"
#include "tests/support/scratch.h"

#include <catch2/catch.hpp>

using namespace heatlens;
namespace fs = llvm::sys::fs;

TEST_CASE("what is kept outlives the cache") {
  const Scratch scratch;
  store::keep("key", "text");
  store::keepFile("file", scratch.write("large", "bytes"), {1, "app.prof"});
  REQUIRE(!fs::remove_directories(cache::directory()));
  REQUIRE(!fs::remove_directories(scratch.root()));
  CHECK(store::kept("key") == "text");
  CHECK(store::kept("other") == std::nullopt);
  CHECK(readFile(store::pathOfFile("file")) == "bytes");
}

TEST_CASE("the store takes over the texts that the cache of release ce687e4 holds") {
  const Scratch scratch;
  for (const char *key : {"asked", "unasked"})
    cache::save(cache::entryPath(key, "", ".source"), key);
  CHECK(store::kept("asked") == "asked");
  REQUIRE(!fs::remove_directories(cache::directory()));
  CHECK(store::kept("unasked") == "unasked");
}

TEST_CASE("a damaged entry reads as missing, and can be kept again") {
  const Scratch scratch;
  store::keep("key", "text");
  std::error_code error;
  const std::string entry = fs::directory_iterator(store::directory(), error)->path();
  saveFile(entry, readFile(entry) + "!");
  CHECK(store::kept("key") == std::nullopt);
  store::keep("key", "text");
  CHECK(store::kept("key") == "text");
}
