// Loops that played no part in developing the breakdown.
#include "knobs.h"

KERNEL(sumOfThree) {
  long sum = 0, weights = 0;
  ROUNDS {
    const uint32_t at = ANY_CELL - cells;
    weights += cells[at].weight + cells[at * 5 & mask].weight + cells[~at & mask].weight;
    EITHER(COIN < 4, sum);
  }
  return sum + weights;
}
KERNEL(chaseWithTwoTests) {
  uint32_t at = (uint32_t)first & mask;
  long sum = 0;
  ROUNDS {
    at = cells[at].next;
    EITHER(COIN & 1, sum);
    EITHER(COIN > 6, sum);
  }
  return sum + at;
}
KERNEL(markNeighbour) {
  long sum = 0;
  ROUNDS {
    cells[ANY_CELL->next].padding[2] = (uint32_t)i;
    EITHER(COIN == 5, sum);
  }
  return sum;
}
KERNEL(hashOfWeights) {
  uint64_t hash = 1;
  long sum = 0;
  ROUNDS {
    hash = (hash ^ ANY_CELL->weight) * 0x100000001b3u;
    hash ^= hash >> 29;
    EITHER(COIN & 2, sum);
  }
  return sum + (long)hash;
}
KERNEL(strideOfThree) {
  long sum = 0, weights = 0;
  ROUNDS {
    weights += cells[3 * i & mask].weight;
    EITHER(COIN > 1, sum);
  }
  return sum + weights;
}
KERNEL(testsInCell) {
  long sum = 0, weights = 0;
  ROUNDS {
    const struct Cell *cell = ANY_CELL;
    SCALAR for (int column = 0; column < 3; ++column) {
      weights += cell->padding[column];
      EITHER(coins[(3 * i + column) & (coinCount - 1)] < 2, sum);
    }
  }
  return sum + weights;
}

int main(int count, char **arguments) {
  setUp(arguments);
  TIME(sumOfThree, 12);
  TIME(chaseWithTwoTests, 6);
  TIME(markNeighbour, 18);
  TIME(hashOfWeights, 18);
  TIME(strideOfThree, 30);
  TIME(testsInCell, 10);
}
