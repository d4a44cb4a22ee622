#include <stdio.h>
volatile long limit = -1;
__attribute__((noinline)) static void complain(long i) { printf("odd %ld\n", i); }
__attribute__((noinline)) long mix(const long *in, long n) {
  long a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8;
  for (long i = 0; i < n; ++i) {
    const long x = in[i & 63];
    if (x > 100) complain(i);
    a += x; b ^= a; c += b; d ^= c;
    if (x & 256) complain(a);
    if (x & 512) complain(c);
    e += d; f ^= e; g += f; h ^= g;
    if (x & 1024) complain(e);
  }
  return a + b + c + d + e + f + g + h;
}
int main(int count, char **words) {
  static long in[64];
  for (int i = 0; i < 64; ++i) in[i] = i + limit + 1;
  printf("%ld\n", mix(in, 100000000 + limit));
  if (count > 1) *(volatile int *)0 = 1;
}
