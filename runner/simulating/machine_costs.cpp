#include "runner/simulating/machine_costs.h"

#include "indexer/jobs/cache.h"
#include "indexer/measurements/clock_rate.h"
#include "indexer/support/archive.h"
#include "indexer/support/files.h"
#include "indexer/support/log.h"

#include <llvm/TargetParser/Host.h>

#include <numeric>
#include <random>

namespace heatlens {
namespace {

constexpr size_t lineBytes = 64;

/// As the kernel describes it, or else `usual`.
MachineCosts::Cache cacheAt(unsigned index, MachineCosts::Cache usual) {
  const auto number = [&](const char *name) {
    const std::string path = text("/sys/devices/system/cpu/cpu0/cache/index{0}/{1}", index, name);
    return std::strtoull(readKernelFile(path).c_str(), nullptr, 10);
  };
  const MachineCosts::Cache found = {number("size") << 10,
                                     uint32_t(number("ways_of_associativity"))};
  return found.ways > 0 && found.bytes >= found.ways * lineBytes ? found : usual;
}

#ifdef __x86_64__
class Meter {
public:
  /// `prepare` runs before each timing of `work`, which does something `times` times.
  double cyclesOf(
      size_t times, llvm::function_ref<void()> work,
      llvm::function_ref<void()> prepare = [] {}) const {
    constexpr int timings = 11;
    std::vector<double> taken;
    for (int timing = 0; timing < timings; ++timing) {
      prepare();
      const double start = cpuNanoseconds();
      work();
      taken.push_back(cpuNanoseconds() - start);
    }
    return undisturbedTime(std::move(taken)) * clock_.cyclesPerNanosecond / double(times);
  }

  /// Of a buffer that is cached as far as it fits, or else not at all.
  MachineCosts::Level levelOf(size_t bytes, bool isFlushed) {
    // Enough for a timing that is far longer than reading the clock.
    constexpr size_t loads = 32 << 10;
    struct alignas(lineBytes) Line {
      const Line *next;
    };
    std::vector<Line> lines(bytes / lineBytes);
    std::vector<uint32_t> order(lines.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random_);
    for (size_t at = 0; at < order.size(); ++at)
      lines[order[at]].next = &lines[order[(at + 1) % order.size()]];

    const auto load = [](const Line &line) {
      return *static_cast<const Line *const volatile *>(&line.next);
    };
    const auto readAll = [&] {
      for (const Line &line : lines)
        load(line);
    };
    const size_t rounds = llvm::divideCeil(loads, lines.size());
    const llvm::ArrayRef<uint32_t> visited = llvm::ArrayRef(order).take_front(loads);
    const auto prepare = [&] {
      readAll();
      if (isFlushed)
        for (const uint32_t at : visited)
          asm volatile("clflush %0" : : "m"(lines[at]));
    };
    const auto chase = [&] {
      const Line *line = &lines[order.front()];
      for (size_t left = loads; left > 0; --left)
        line = load(*line);
    };
    const auto scatter = [&] {
      for (size_t round = 0; round < rounds; ++round)
        for (const uint32_t at : visited)
          load(lines[at]);
    };
    MachineCosts::Level level = {.latency = cyclesOf(loads, chase, prepare),
                                 .scattered = cyclesOf(rounds * visited.size(), scatter, prepare)};
    const llvm::ArrayRef<Line> stream = llvm::ArrayRef(lines).take_front(loads);
    const auto readInOrder = [&] {
      for (size_t round = 0; round < rounds; ++round)
        for (const Line &line : stream)
          load(line);
    };
    level.streamed = cyclesOf(rounds * stream.size(), readInOrder, [&] {
      readAll();
      if (isFlushed)
        for (const Line &line : stream)
          asm volatile("clflush %0" : : "m"(line));
    });
    return level;
  }

  /// If a miss comes every so many instructions, their rate tells how many of them overlap.
  double instructionsPastMiss(size_t bytes, double latency) {
    constexpr double instructionsOfRound = 38;
    const std::vector<uint64_t> words(bytes / sizeof(uint64_t), 1);
    std::vector<uint32_t> order(128 << 10);
    std::ranges::generate(order, [&] { return random_() % words.size(); });
    const double cycles = cyclesOf(order.size(), [&] {
      uint64_t sum = 0;
#pragma GCC unroll 1
      for (const uint32_t at : order)
        asm volatile("add %1, %0; .rept 32; lea 1(%%rsp), %%r11; .endr"
                     : "+r"(sum)
                     : "m"(words[at])
                     : "r11", "cc");
    });
    return instructionsOfRound * latency / cycles;
  }

  /// With the load of its condition.
  double misprediction() {
    std::vector<uint8_t> ways(32 << 10);
    const auto branch = [&] {
      for (const uint8_t &way : ways)
        asm volatile("cmpb $0, %0; je 1f; nop; 1:" : : "m"(way) : "cc");
    };
    const double predicted = cyclesOf(ways.size(), branch);
    // Each timing gets new ways, since a predictor can learn thousands.
    const double random = cyclesOf(
        ways.size(), branch, [&] { std::ranges::generate(ways, [&] { return random_() % 2; }); });
    return 2 * (random - predicted);
  }

  /// `once` has 8 copies of what is timed.
  template <typename Once> double repeated(const Once &once) const {
    constexpr size_t rounds = 8 << 10;
    return cyclesOf(8 * rounds, [&] {
      for (size_t round = 0; round < rounds; ++round)
        once();
    });
  }

private:
  const ClockRate clock_ = ClockRate::of(sampleClockRate(50));
  std::mt19937 random_;
};

void measureStores(const Meter &meter, MachineCosts &costs) {
  alignas(lineBytes) std::array<uint64_t, 2> words = {};
  uint64_t value = 0;
  // The multiplication keeps the chain from being limited by anything else.
  constexpr double multiplication = 3;
  const auto throughVectors = [&] {
    double number = 0;
    asm volatile(".rept 8; movsd (%1), %0; movsd %0, (%1); .endr"
                 : "+x"(number)
                 : "r"(words.data())
                 : "memory");
  };
  const auto throughOneRegister = [&] {
    asm volatile(".rept 8; mov %0, (%1); mov (%1), %0; imul %0, %0; .endr"
                 : "+r"(value)
                 : "r"(words.data())
                 : "memory", "cc");
  };
  const auto widerThanStored = [&] {
    asm volatile(".rept 8; mov %k0, (%1); mov (%1), %0; .endr"
                 : "+r"(value)
                 : "r"(words.data())
                 : "memory");
  };
  // A vector's way to the load unit and back is that much longer than an integer's.
  constexpr double vectorDetour = 2;
  costs.forwarding = std::max(costs.firstLatency, meter.repeated(throughVectors) - vectorDetour);
  costs.renamedForwarding = std::max(0.0, meter.repeated(throughOneRegister) - multiplication);
  costs.blockedForwarding = meter.repeated(widerThanStored);
}

void measure(MachineCosts &costs) {
  // Beyond the reach of the TLB, as data in main memory mostly is.
  constexpr size_t memoryBytes = 64 << 20;
  Meter meter;
  costs.firstLatency = meter.levelOf(costs.firstCache.bytes / 4, false).latency;
  costs.second = meter.levelOf(costs.secondCache.bytes / 3, false);
  costs.last = meter.levelOf(4 * costs.secondCache.bytes, false);
  costs.instructionsPastMiss =
      meter.instructionsPastMiss(4 * costs.secondCache.bytes, costs.last.latency);
  costs.memory = meter.levelOf(memoryBytes, true);
  costs.misprediction = meter.misprediction() - costs.firstLatency;
  measureStores(meter, costs);
  constexpr double operations = 8;
  costs.integerOperation = meter.repeated([] {
    asm volatile(
        ".rept 8; .irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10; or %%r11, %%\\r; .endr; .endr"
        :
        :
        : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "cc");
  }) / operations;
}
#else
void measure(MachineCosts &) {}
#endif

} // namespace

MachineCosts MachineCosts::ofThisMachine() {
  // The kernel's index 1 is the cache of instructions.
  MachineCosts costs = {cacheAt(0, {32 << 10, 8}), cacheAt(2, {1 << 20, 16}),
                        cacheAt(3, {16 << 20, 16}).bytes};
  const std::string entry =
      cache::entryPath("machine costs " + llvm::sys::getHostCPUName().str(), packed(costs), "bin");
  if (const std::optional<std::string> kept = cache::load(entry))
    return unpacked<MachineCosts>(*kept);
  measure(costs);
  for (const Level &level : {costs.second, costs.last, costs.memory})
    logAt(LogLevel::Info, "a level of memory: latency {0:F1}, {1:F1} streamed, {2:F1} scattered",
          level.latency, level.streamed, level.scattered);
  logAt(LogLevel::Info,
        "load {0:F1}, misprediction {1:F1}, forwarding {2:F1}, {3:F1} and {4:F1}, integer {5:F2}, "
        "{6:F0} instructions past a miss",
        costs.firstLatency, costs.misprediction, costs.forwarding, costs.renamedForwarding,
        costs.blockedForwarding, costs.integerOperation, costs.instructionsPastMiss);
  cache::store(entry, packed(costs));
  return costs;
}

} // namespace heatlens
