// What the loops with knobs share. A program takes the kibibytes of its data, and 1 if its branches
// are to be random. Neither knob changes how many instructions run, so what turning one saves is
// the true cost of memory or of branches. For each loop it prints the name and the nanoseconds.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef __clang__
#define KERNEL __attribute__((noinline))
#define SCALAR _Pragma("clang loop vectorize(disable) interleave(disable) unroll(disable)")
#else
#define KERNEL __attribute__((noipa))
#define SCALAR _Pragma("GCC unroll 1")
#endif
// Both ways cost the same, and no compiler can select between them.
#define EITHER(condition, value)                                                                   \
  if (condition)                                                                                   \
    __asm__ volatile("add $3, %0" : "+r"(value));                                                  \
  else                                                                                             \
    __asm__ volatile("xor $5, %0" : "+r"(value))

enum { coinCount = 1 << 20 };
struct Cell {
  uint32_t next, coin, weight, padding[13];
};
// `next` leads through all cells in one random cycle.
static struct Cell *cells;
static uint32_t mask;
// From 0 to 7. All are 3 unless branches are random.
static uint8_t coins[coinCount];
static volatile long sink;

static inline uint32_t scrambled(uint64_t value) {
  return (uint32_t)(value * 0x9e3779b97f4a7c15u >> 36);
}

static void setUp(char **arguments) {
  const uint32_t count = (uint32_t)atoi(arguments[1]) * 1024 / sizeof *cells;
  const int isRandom = atoi(arguments[2]);
  mask = count - 1;
  cells = aligned_alloc(sizeof *cells, count * sizeof *cells);
  for (uint32_t at = 0; at < count; ++at)
    cells[at] = (struct Cell){at, 0, at};
  for (uint32_t at = count - 1; at > 0; --at) {
    const uint32_t other = rand() % at, next = cells[at].next;
    cells[at].next = cells[other].next;
    cells[other].next = next;
    cells[at].coin = isRandom ? rand() % 8 : 0;
  }
  for (int at = 0; at < coinCount; ++at)
    coins[at] = isRandom ? rand() % 8 : 3;
}

// Slow settings get fewer rounds, so the time is given for one.
static void timed(const char *name, long (*kernel)(long), long rounds) {
  rounds /= mask >= 1 << 19 ? 8 : mask >= 1 << 15 ? 3 : 1;
  struct timespec start, end;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
  sink = kernel(rounds);
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
  printf("%s %f\n", name,
         ((end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec)) / rounds);
}
#define TIME(kernel, millions) timed(#kernel, kernel, (millions) * 1000000L)
