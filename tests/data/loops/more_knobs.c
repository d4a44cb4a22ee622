// More of the loops that the breakdown was developed on.
#include "knobs.h"

KERNEL(twoChases) {
  uint32_t one = (uint32_t)first & mask, other = (uint32_t)(first * 7 + 1) & mask;
  long sum = 0;
  ROUNDS {
    one = cells[one].next;
    other = cells[other].next;
    EITHER(COIN > 5, sum);
  }
  return sum + one + other;
}
KERNEL(histogram) {
  long sum = 0;
  ROUNDS {
    ++ANY_CELL->padding[0];
    EITHER(COIN & 4, sum);
  }
  return sum;
}
KERNEL(lookUpTwice) {
  long sum = 0, weights = 0;
  ROUNDS {
    weights += cells[ANY_CELL->next].weight;
    EITHER(COIN < 3, sum);
  }
  return sum + weights;
}
KERNEL(threeTests) {
  long sum = 0, weights = 0;
  ROUNDS {
    weights ^= ANY_CELL->weight;
    EITHER(COIN & 1, sum);
    EITHER(COIN & 2, sum);
    EITHER(COIN & 4, sum);
  }
  return sum + weights;
}
KERNEL(divideBesideCoin) {
  double value = 1;
  long sum = 0;
  ROUNDS {
    value = 3 / (value + ANY_CELL->weight);
    EITHER(COIN == 1, sum);
  }
  return sum + (long)value;
}
KERNEL(rowsOfCells) {
  long sum = 0, weights = 0;
  ROUNDS {
    const struct Cell *row = cells + ((ANY_CELL - cells) & ~3);
    SCALAR for (int column = 0; column < 4; ++column) {
      weights += row[column].weight;
      EITHER(coins[(4 * i + column) & (coinCount - 1)] == 6, sum);
    }
  }
  return sum + weights;
}
KERNEL(copyBackwards) {
  long sum = 0;
  ROUNDS {
    cells[~i & mask].padding[1] = cells[i & mask].weight;
    EITHER(COIN % 4 == 0, sum);
  }
  return sum;
}

int main(int count, char **arguments) {
  setUp(arguments);
  TIME(twoChases, 6);
  TIME(histogram, 24);
  TIME(lookUpTwice, 18);
  TIME(threeTests, 12);
  TIME(divideBesideCoin, 12);
  TIME(rowsOfCells, 8);
  TIME(copyBackwards, 32);
}
