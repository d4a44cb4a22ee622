#include "indexer/names/names.h"

#include <catch2/catch.hpp>

using namespace heatlens;

TEST_CASE("the suffixes of clones and parts are no part of a name") {
  for (const char *name : {"work", "work.cold", "work.part.3", "work.__uniq.12.llvm.7"})
    CHECK(stemOf(name) == "work");
  CHECK(uniqueSuffixOf("work.__uniq.12.llvm.7") == ".__uniq.12");
  CHECK(uniqueSuffixOf("work.llvm.7").empty());
}

TEST_CASE("a function is called by its linkage name, or by the end of its plain one") {
  const char *find = "_ZN2db5TableIiE4findEi";
  CHECK(displayNameOf(find) == "db::Table<…>::find");
  for (const char *wanted : {find, "find", "Table::find", "db::Table::find"})
    CHECK(isCalled(find, wanted));
  for (const char *wanted : {"ind", "db::find", "Table"})
    CHECK(!isCalled(find, wanted));
}

TEST_CASE("only digits spell a hash") {
  CHECK(guidOf(std::to_string(guidOf("work"))) == guidOf("work"));
  CHECK(!guidSpelledBy("12a"));
}

TEST_CASE("a folded name gives its functions back") {
  CHECK(foldedNames(foldedName("a", {"b", "c"})) ==
        llvm::SmallVector<llvm::StringRef>{"a", "b", "c"});
}

TEST_CASE("a name that doubles with each of its parts stays short") {
  std::string name = "_Z4work1PIiiE";
  for (const char last : llvm::StringRef("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
    name += text("S_IS{0}_S{0}_E", last);
  CHECK(signatureOf(name).size() < 100'000);
  CHECK(displayNameOf(name) == "work");
}
