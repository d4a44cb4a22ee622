#include "runner/lookahead/look_ahead.h"

#include "runner/tracing/machine.h"

#include <catch2/catch.hpp>
#include <llvm/ADT/ScopeExit.h>

#include <csetjmp>
#include <regex>
#include <sys/ptrace.h>
#include <sys/wait.h>

using namespace heatlens;

namespace {

/// Integers, floats, x87, vectors, strings, indirect calls, the heap, exceptions and longjmp.
void workOnce(int round) {
  std::vector<double> values(24);
  for (auto [at, value] : llvm::enumerate(values))
    value = std::sin(double(at) * round) / (round + 1);
  std::ranges::sort(values);
  std::array<char, 3000> line = {};
  std::snprintf(line.data(), line.size(), "%g %Lf %d", values[3], 1.0L / round, round);
  const std::string copy(line.data(), line.size());
  try {
    if (std::strtod(copy.c_str(), nullptr) < 1 && std::regex_search("abbc", std::regex("b+")))
      throw std::runtime_error(copy);
  } catch (const std::runtime_error &error) {
    line[0] = *error.what();
  }
  static std::jmp_buf back;
  if (setjmp(back) == 0)
    std::longjmp(back, 1);
}

} // namespace

TEST_CASE("looking ahead gives the instructions and branches that single steps do") {
  const pid_t child = ::fork();
  if (child == 0) {
    workOnce(1);
    ::ptrace(PTRACE_TRACEME, 0, nullptr, nullptr);
    ::raise(SIGSTOP);
    for (int round = 2;; ++round)
      workOnce(round);
  }
  const llvm::scope_exit end([&] {
    ::kill(child, SIGKILL);
    ::waitpid(child, nullptr, 0);
  });
  REQUIRE(::waitpid(child, nullptr, 0) == child);
  const auto stepFrom = [&](uint64_t address) {
    // A repeated string instruction traps after each round.
    ThreadRegisters after = {.rip = address};
    while (after.rip == address) {
      ::ptrace(PTRACE_SINGLESTEP, child, nullptr, nullptr);
      ::waitpid(child, nullptr, 0);
      after = ThreadRegisters::of(child).value();
    }
    return after;
  };

  LookAhead ahead;
  size_t branches = 0;
  size_t unknown = 0;
  for (int trace = 0; trace < 20; ++trace) {
    REQUIRE(ahead.startAt(child));
    std::vector<std::vector<uint64_t>> foreseen;
    uint64_t address = ahead.programCounter();
    ahead.follow([&](const Step &step) {
      foreseen.push_back(ahead.sampledRegisters());
      branches += step.isTaken();
      return foreseen.size() < 3000;
    });
    for (const std::vector<uint64_t> &expected : foreseen) {
      const ThreadRegisters real = stepFrom(address);
      REQUIRE(expected == real.sampled());
      address = real.rip;
    }
    if (foreseen.size() < 3000) {
      ++unknown;
      stepFrom(address);
    }
  }
  CHECK(branches > 2000);
  CHECK(unknown < 5);
}
