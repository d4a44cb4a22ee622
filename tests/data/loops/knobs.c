// The loops that the breakdown was developed on.
#include "knobs.h"

#define COIN(i) coins[(i) & (coinCount - 1)]

KERNEL long chaseBesideCoin(long n) {
  uint32_t at = 0;
  long sum = 0;
  SCALAR for (long i = 0; i < n; ++i) {
    at = cells[at].next;
    EITHER(COIN(i) & 1, sum);
  }
  return sum + at;
}
KERNEL long gatherBesideCoin(long n) {
  long sum = 0, weights = 0;
  SCALAR for (long i = 0; i < n; ++i) {
    weights += cells[scrambled(i * i) & mask].weight;
    EITHER(COIN(i) & 1, sum);
  }
  return sum + weights;
}
KERNEL long streamBesideCoin(long n) {
  long sum = 0, weights = 0;
  SCALAR for (long i = 0; i < n; ++i) {
    weights += cells[i & mask].weight;
    EITHER(COIN(i) == 7, sum);
  }
  return sum + weights;
}
KERNEL long shortWalks(long n) {
  long sum = 0;
  SCALAR for (long i = 0; i < n; ++i) {
    const struct Cell *cell = cells + (scrambled(i * i) & mask);
    const int steps = COIN(i) == 3 ? 4 : COIN(i) < 3 ? COIN(i) + 1 : COIN(i);
    SCALAR for (int step = 0; step < steps; ++step) sum = sum * 3 + cell->padding[step];
  }
  return sum;
}
KERNEL long hashBesideRareCoin(long n) {
  uint64_t hash = 1;
  long sum = 0;
  SCALAR for (long i = 0; i < n; ++i) {
    hash = (hash ^ cells[scrambled(i * i) & mask].weight) * 0x100000001b3u;
    hash = (hash ^ hash >> 29) * 0x100000001b3u;
    EITHER(COIN(i) == 0, sum);
  }
  return sum + (long)hash;
}
KERNEL long interpret(long n) {
  long value = 1;
  SCALAR for (long i = 0; i < n; ++i) {
    const long operand = cells[scrambled(i * i) & mask].weight;
#define CASE(number, operation)                                                                    \
  case number:                                                                                     \
    __asm__ volatile(operation " %1, %0 # " #number : "+r"(value) : "r"(operand));                 \
    break
    switch (COIN(i)) {
      CASE(0, "add");
      CASE(1, "sub");
      CASE(2, "xor");
      CASE(3, "or");
      CASE(4, "and");
      CASE(5, "add");
      CASE(6, "sub");
      CASE(7, "xor");
    }
  }
  return value;
}
KERNEL long visit(const struct Cell *cell, int coin, long sum) {
  EITHER(coin & 2, sum);
  return sum + cell->weight;
}
KERNEL long callSmall(long n) {
  long sum = 0;
  SCALAR for (long i = 0; i < n; ++i) sum = visit(cells + (scrambled(i * i) & mask), COIN(i), sum);
  return sum;
}

int main(int count, char **arguments) {
  setUp(arguments);
  TIME(chaseBesideCoin, 12);
  TIME(gatherBesideCoin, 48);
  TIME(streamBesideCoin, 96);
  TIME(shortWalks, 24);
  TIME(hashBesideRareCoin, 40);
  TIME(interpret, 32);
  TIME(callSmall, 40);
}
