#include "indexer/recording/perf/unwinder.h"

#include <catch2/catch.hpp>

using namespace heatlens;
using namespace heatlens::perf;
using Kind = UnwindPlace::Kind;
using Addresses = std::vector<uint64_t>;

namespace {

// DWARF's numbers on x86-64.
constexpr uint32_t framePointer = 6;
constexpr uint32_t stackPointer = 7;
constexpr uint32_t returnAddress = 16;

constexpr uint64_t stackTop = 0x7000;
// Each function is 0x100 bytes long.
constexpr uint64_t start = 0x100;
constexpr uint64_t framed = 0x200;
constexpr uint64_t leaf = 0x300;
constexpr uint64_t epilogue = 0x400;
constexpr uint64_t withoutTable = 0x500;

UnwindTable tableOfProgram() {
  const UnwindRule::Saved caller = {returnAddress, {Kind::FrameBase, 0, -8, true}};
  const UnwindRule::Saved pushed = {framePointer, {Kind::FrameBase, 0, -16, true}};
  return {.rows = {{start, 0}, {framed, 1}, {leaf, 2}, {epilogue, 3}, {withoutTable, none}},
          .rules = {{{Kind::Register, stackPointer, 8}, {{returnAddress, {}}}},
                    {{Kind::Register, framePointer, 16}, {pushed, caller}},
                    {{Kind::Register, stackPointer, 8}, {caller}},
                    {{Kind::Register, stackPointer, 8}, {pushed, caller}}}};
}

struct Unwound {
  Addresses frames;
  bool isWhole = false;
};

/// `stack` starts at the stack pointer, and the frame pointer is at its word `frameWord`.
Unwound unwound(uint64_t address, size_t frameWord, const Addresses &stack) {
  const UnwindTable table = tableOfProgram();
  AddressSpace space;
  space.map(start, {.end = withoutTable + 0x100, .module = 0});
  const auto load = [&](uint64_t place) {
    const uint64_t word = (place - stackTop) / 8;
    return word < stack.size() ? std::optional(stack[word]) : std::nullopt;
  };
  // perf's registers 6 to 8.
  const std::array<uint64_t, 3> values = {stackTop + 8 * frameWord, stackTop, address};
  Unwound result;
  result.isWhole =
      unwind({"x86_64", 0b111 << 6, values}, {load, space, [&](uint32_t) { return &table; }},
             [&](uint64_t frame, bool) { result.frames.push_back(frame); });
  return result;
}

} // namespace

TEST_CASE("callers are found through frames with and without a frame pointer") {
  const Unwound found = unwound(leaf + 1, 2, {framed + 5, 0xdead, 0, start + 5});
  CHECK(found.frames == Addresses{leaf + 1, framed + 5, start + 5});
  CHECK(found.isWhole);
}

TEST_CASE("in an epilogue, a register that was popped is taken as it is") {
  CHECK(unwound(epilogue + 1, 1, {framed + 5, 0, start + 5}).frames ==
        Addresses{epilogue + 1, framed + 5, start + 5});
}

TEST_CASE("a call that ends its function has that function's rule") {
  CHECK(unwound(leaf + 1, 2, {leaf, 0xdead, 0, start + 5}).frames ==
        Addresses{leaf + 1, leaf, start + 5});
}

TEST_CASE("code without a table is left by its frame pointer") {
  CHECK(unwound(withoutTable + 1, 1, {0xdead, 0, start + 5}).frames ==
        Addresses{withoutTable + 1, start + 5});
}

TEST_CASE("a stack that is cut short or leads in a circle is not whole") {
  const Unwound cut = unwound(leaf + 1, 2, {framed + 5});
  CHECK(cut.frames == Addresses{leaf + 1, framed + 5});
  CHECK(!cut.isWhole);
  const Unwound circle = unwound(framed + 1, 0, {stackTop, framed + 5});
  CHECK(circle.frames.size() <= 2);
  CHECK(!circle.isWhole);
}
