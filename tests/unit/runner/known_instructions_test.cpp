#include "runner/lookahead/operation.h"

#include <catch2/catch.hpp>

using namespace heatlens;

namespace {

Operation::Kind kindOfBytes(llvm::StringRef digits) {
  NativeCpu cpu;
  const std::string bytes = llvm::fromHex(digits);
  return OperationDecoder(cpu).decode(0x1000, llvm::arrayRefFromStringRef(bytes)).kind;
}

} // namespace

TEST_CASE("instructions that could harm heatlens are not run") {
  const auto [name, digits] =
      GENERATE(table<const char *, const char *>({{"syscall", "0f05"},
                                                  {"int 0x80", "cd80"},
                                                  {"wrfsbase", "f3480faed0"},
                                                  {"wrpkru", "0f01ef"},
                                                  {"mov to fs", "8ee0"},
                                                  {"xsave", "0fae20"},
                                                  {"fxsave", "0fae00"},
                                                  {"fnsave", "dd30"},
                                                  {"maskmovdqu", "660ff7c1"},
                                                  {"bts by register", "480fab08"},
                                                  {"movabs", "48a30010000000000000"},
                                                  {"popf", "9d"},
                                                  {"xbegin", "c7f800000000"},
                                                  {"clzero", "0f01fc"},
                                                  {"senduipi", "f30fc7f0"},
                                                  {"ldtilecfg", "c4e2784900"},
                                                  {"enclu", "0f01d7"},
                                                  {"vmfunc", "0f01d4"},
                                                  {"xstore", "0fa7c0"},
                                                  {"gather", "c4e26d900488"},
                                                  {"add to r16", "d51801c0"},
                                                  {"outsb", "6e"},
                                                  {"std", "fd"}}));
  INFO(name);
  CHECK(kindOfBytes(digits) == Operation::Kind::Unknown);
}

TEST_CASE("instructions that only compute are run") {
  const auto [name, digits] =
      GENERATE(table<const char *, const char *>({{"add", "4801c8"},
                                                  {"lock xadd", "f0480fc108"},
                                                  {"div", "48f7f1"},
                                                  {"cmov", "480f44c1"},
                                                  {"setne", "0f95c0"},
                                                  {"movzx", "0fb600"},
                                                  {"movsxd", "4863c1"},
                                                  {"shlx", "c4e2f1f7c0"},
                                                  {"crc32", "f2480f38f1c1"},
                                                  {"mulsd", "f20f5900"},
                                                  {"vpcmpeqb", "c5fd7407"},
                                                  {"kmov", "c5fb93c0"},
                                                  {"pcmpistri", "660f3a63c11a"},
                                                  {"fld", "db28"},
                                                  {"faddp", "dec1"},
                                                  {"fucomip", "dfe9"},
                                                  {"vzeroupper", "c5f877"},
                                                  {"cvtsi2sd", "f2480f2ac0"}}));
  INFO(name);
  CHECK(kindOfBytes(digits) == Operation::Kind::Native);
}
