// What the loops with knobs share. Each loop has four copies: NAME_DB, where D is 1 if its data is
// large and B is 1 if its branches are random. Neither knob changes how many instructions run, so
// what turning one saves is the true cost of memory or of branches. A program takes the kibibytes
// of the large data, and prints each copy's name and the nanoseconds of one round.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef __clang__
#define APART __attribute__((noinline))
#define SCALAR _Pragma("clang loop vectorize(disable) interleave(disable) unroll(disable)")
#else
#define APART __attribute__((noipa))
#define SCALAR _Pragma("GCC unroll 1")
#endif
// Both ways cost the same, and no compiler can select between them.
#define EITHER(condition, value)                                                                   \
  if (condition)                                                                                   \
    __asm__ volatile("add $3, %0" : "+r"(value));                                                  \
  else                                                                                             \
    __asm__ volatile("xor $5, %0" : "+r"(value))

enum { coinCount = 1 << 20, cachedKibibytes = 16 };
struct Cell {
  // `next` leads through all cells in one random cycle.
  uint32_t next, weight, padding[14];
};
struct Data {
  struct Cell *cells;
  uint32_t mask;
};
static struct Data data[2];
// From 0 to 7. All of the first kind are 3.
static uint8_t allCoins[2][coinCount];
static volatile long sink;

// A loop's rounds go from `first` to `end`.
#define KNOBS struct Cell *cells, uint32_t mask, const uint8_t *coins, long first, long end
#define ROUNDS SCALAR for (long i = first; i < end; ++i)
#define COIN coins[i & (coinCount - 1)]
#define ANY_CELL (cells + ((uint32_t)((uint64_t)i * i * 0x9e3779b97f4a7c15u >> 36) & mask))
#define COPY(name, copy)                                                                           \
  APART long name##_##copy(KNOBS) { return name(cells, mask, coins, first, end); }
#define KERNEL(name)                                                                               \
  static inline __attribute__((always_inline)) long name(KNOBS);                                   \
  COPY(name, 00) COPY(name, 01) COPY(name, 10) COPY(name, 11) static inline long name(KNOBS)

static struct Data dataOf(uint32_t kibibytes) {
  const uint32_t count = kibibytes * 1024 / sizeof(struct Cell);
  struct Cell *cells = aligned_alloc(sizeof *cells, count * sizeof *cells);
  for (uint32_t at = 0; at < count; ++at)
    cells[at] = (struct Cell){at, at};
  for (uint32_t at = count - 1; at > 0; --at) {
    const uint32_t other = rand() % at, next = cells[at].next;
    cells[at].next = cells[other].next;
    cells[other].next = next;
  }
  return (struct Data){cells, count - 1};
}

static void setUp(char **arguments) {
  data[0] = dataOf(cachedKibibytes);
  data[1] = dataOf(atoi(arguments[1]));
  for (int at = 0; at < coinCount; ++at) {
    allCoins[0][at] = 3;
    allCoins[1][at] = rand() % 8;
  }
}

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

// The copies take turns, since other machines use this one's caches and cores too.
static void timed(const char *name, long (*const copies[4])(KNOBS), long rounds) {
  enum { turns = 10, warmedCells = 1 << 17 };
  double taken[4] = {0};
  for (int turn = 0; turn < turns; ++turn)
    for (int copy = 0; copy < 4; ++copy) {
      const struct Data own = data[copy / 2];
      const long count = rounds / turns / (copy < 2 ? 1 : 3);
      // Otherwise the first copy would fetch the data for the second.
      for (uint32_t at = 0; at <= own.mask && at < warmedCells; ++at)
        sink = own.cells[at].weight;
      const double start = nanoseconds();
      sink =
          copies[copy](own.cells, own.mask, allCoins[copy % 2], turn * count, (turn + 1) * count);
      taken[copy] += (nanoseconds() - start) / count / turns;
    }
  for (int copy = 0; copy < 4; ++copy)
    printf("%s_%d%d %f\n", name, copy / 2, copy % 2, taken[copy]);
}
#define TIME(name, millions)                                                                       \
  timed(#name, (long (*const[])(KNOBS)){name##_00, name##_01, name##_10, name##_11},               \
        (millions) * 1000000L)
