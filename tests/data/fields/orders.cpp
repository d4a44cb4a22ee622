// Walks a list whose two used fields lie on different cache lines.
#include "order.h"

#include <vector>

__attribute__((noinline)) long total(const Order *order, long steps) {
  long sum = 0;
  for (; steps > 0; --steps) {
    sum += order->price;
    order = order->next;
  }
  return sum;
}

int main(int count, char **) {
  std::vector<Order> orders(1 << 14); // A longer list's speed would depend on other programs.
  for (unsigned at = 0; at < orders.size(); ++at)
    orders[at].next = &orders[(at * 1664525 + 1013904223) % orders.size()];
  return total(orders.data(), 20'000'000 + count) != 0;
}
