// The loops that the breakdown was developed on.
#include "knobs.h"

KERNEL(chaseBesideCoin) {
  uint32_t at = (uint32_t)first & mask;
  long sum = 0;
  ROUNDS {
    at = cells[at].next;
    EITHER(COIN & 1, sum);
  }
  return sum + at;
}
KERNEL(gatherBesideCoin) {
  long sum = 0, weights = 0;
  ROUNDS {
    weights += ANY_CELL->weight;
    EITHER(COIN & 1, sum);
  }
  return sum + weights;
}
KERNEL(streamBesideCoin) {
  long sum = 0, weights = 0;
  ROUNDS {
    weights += cells[i & mask].weight;
    EITHER(COIN == 7, sum);
  }
  return sum + weights;
}
KERNEL(shortWalks) {
  long sum = 0;
  ROUNDS {
    const struct Cell *cell = ANY_CELL;
    const int steps = COIN == 3 ? 4 : COIN < 3 ? COIN + 1 : COIN;
    SCALAR for (int step = 0; step < steps; ++step) sum = sum * 3 + cell->padding[step];
  }
  return sum;
}
KERNEL(hashBesideRareCoin) {
  uint64_t hash = 1;
  long sum = 0;
  ROUNDS {
    hash = (hash ^ ANY_CELL->weight) * 0x100000001b3u;
    hash = (hash ^ hash >> 29) * 0x100000001b3u;
    EITHER(COIN == 0, sum);
  }
  return sum + (long)hash;
}
KERNEL(interpret) {
  long value = 1;
  ROUNDS {
    const long operand = ANY_CELL->weight;
#define CASE(number, operation)                                                                    \
  case number:                                                                                     \
    __asm__ volatile(operation " %1, %0 # " #number : "+r"(value) : "r"(operand));                 \
    break
    switch (COIN) {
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
APART long visit(const struct Cell *cell, int coin, long sum) {
  EITHER(coin & 2, sum);
  return sum + cell->weight;
}
KERNEL(callSmall) {
  long sum = 0;
  ROUNDS sum = visit(ANY_CELL, COIN, sum);
  return sum;
}

int main(int count, char **arguments) {
  setUp(arguments);
  TIME(chaseBesideCoin, 6);
  TIME(gatherBesideCoin, 24);
  TIME(streamBesideCoin, 40);
  TIME(shortWalks, 12);
  TIME(hashBesideRareCoin, 24);
  TIME(interpret, 18);
  TIME(callSmall, 24);
}
