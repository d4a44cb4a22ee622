// Usual data structures, each type in a region of memory of its own. So the address of an access
// tells its true field. The program prints the regions, and its argument is the amount of work.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <new>

#include <sys/mman.h>

#define APART __attribute__((noinline))

struct Vector {
  float x, y, z;
};
struct Particle {
  Vector position, speed;
  float mass;
  int bounces;
};
struct Link {
  Link *previous, *next;
};
struct Entry {
  uint64_t key;
  Entry *chain;
  Link recent;
  uint32_t hits;
  uint16_t length;
  uint8_t flags;
};
struct Node {
  Node *left, *right;
  long key;
  int height;
};
struct Edge {
  int target, weight;
};
struct Vertex {
  Edge *edges;
  int degree;
  long distance;
  bool isDone;
};
struct Timer {
  long due;
  Vertex *owner;
  int period;
};

namespace {

struct Field {
  const char *name;
  size_t offset;
};
#define FIELD(Type, path)                                                                          \
  Field { #Type "::" #path, offsetof(Type, path) }

template <typename Type> Type *regionOf(std::initializer_list<Field> fields) {
  constexpr size_t bytes = 64 << 20;
  void *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::printf("region %zu %zu %zu", uintptr_t(memory), bytes, sizeof(Type));
  for (const Field &field : fields)
    std::printf(" %s %zu", field.name, field.offset);
  std::printf("\n");
  return static_cast<Type *>(memory);
}

uint64_t state = 1;
uint64_t chance(uint64_t limit) {
  return ((state = state * 6364136223846793005 + 1) >> 33) % limit;
}

int heightOf(const Node *node) { return node ? node->height : 0; }

Node *measured(Node *node) {
  node->height = 1 + std::max(heightOf(node->left), heightOf(node->right));
  return node;
}

Node *rotated(Node *node, Node *Node::*from, Node *Node::*to) {
  Node *top = node->*from;
  node->*from = top->*to;
  top->*to = measured(node);
  return measured(top);
}

} // namespace

APART void moveParticles(Particle *particles, int count) {
  for (Particle *each = particles; each != particles + count; ++each) {
    each->speed.y -= each->mass + 1;
    each->position.x += each->speed.x;
    each->position.y += each->speed.y;
    if (each->position.y < 0) {
      each->speed.y = -each->speed.y / 2;
      particles[chance(count)].bounces++;
    }
  }
}

APART Node *insertNode(Node *node, Node *fresh) {
  if (!node)
    return measured(fresh);
  Node *&side = fresh->key < node->key ? node->left : node->right;
  side = insertNode(side, fresh);
  const int lean = heightOf(node->left) - heightOf(node->right);
  return lean > 1    ? rotated(node, &Node::left, &Node::right)
         : lean < -1 ? rotated(node, &Node::right, &Node::left)
                     : measured(node);
}

APART long touchEntries(Entry *entries, int count) {
  static Entry *buckets[256];
  std::fill(buckets, buckets + 256, nullptr);
  Link *head = &entries->recent;
  *head = {head, head};
  long found = 0;
  for (int round = 0, used = 1; round < count; ++round) {
    const uint64_t key = chance(count / 2);
    Entry *entry = buckets[key % 256];
    while (entry && (entry->key != key || entry->flags & 2))
      entry = entry->chain;
    if (entry) {
      found += entry->hits++ + entry->length;
      entry->recent.previous->next = entry->recent.next;
      entry->recent.next->previous = entry->recent.previous;
    } else {
      entry = new (&entries[used++]) Entry{key, buckets[key % 256], {}, 0, uint16_t(key), 1};
      buckets[key % 256] = entry;
    }
    entry->recent = {head, head->next};
    head->next->previous = &entry->recent;
    head->next = &entry->recent;
  }
  return found;
}

APART long shortestPaths(Vertex *vertices, Edge *edges, Timer *heap, int count) {
  for (int at = 0; at < count; ++at) {
    vertices[at] = {edges + 4 * at, 4, 1L << 40, false};
    for (int way = 0; way < 4; ++way)
      vertices[at].edges[way] = {int(chance(count)), int(chance(100))};
  }
  const auto isLater = [](const Timer &one, const Timer &other) { return one.due > other.due; };
  long sum = 0;
  int size = 0;
  heap[size++] = {0, vertices, 0};
  while (size > 0) {
    std::pop_heap(heap, heap + size--, isLater);
    const Timer next = heap[size];
    if (next.owner->isDone)
      continue;
    next.owner->isDone = true;
    sum += next.due + next.period;
    for (int way = 0; way < next.owner->degree; ++way) {
      const Edge &edge = next.owner->edges[way];
      if (Vertex &target = vertices[edge.target]; next.due + edge.weight < target.distance) {
        target.distance = next.due + edge.weight;
        heap[size++] = {target.distance, &target, way};
        std::push_heap(heap, heap + size, isLater);
      }
    }
  }
  return sum;
}

int main(int, char **words) {
  auto *particles = regionOf<Particle>({FIELD(Particle, position.x), FIELD(Particle, position.y),
                                        FIELD(Particle, position.z), FIELD(Particle, speed.x),
                                        FIELD(Particle, speed.y), FIELD(Particle, speed.z),
                                        FIELD(Particle, mass), FIELD(Particle, bounces)});
  auto *entries = regionOf<Entry>({FIELD(Entry, key), FIELD(Entry, chain),
                                   FIELD(Entry, recent.previous), FIELD(Entry, recent.next),
                                   FIELD(Entry, hits), FIELD(Entry, length), FIELD(Entry, flags)});
  auto *nodes = regionOf<Node>(
      {FIELD(Node, left), FIELD(Node, right), FIELD(Node, key), FIELD(Node, height)});
  auto *edges = regionOf<Edge>({FIELD(Edge, target), FIELD(Edge, weight)});
  auto *vertices = regionOf<Vertex>({FIELD(Vertex, edges), FIELD(Vertex, degree),
                                     FIELD(Vertex, distance), FIELD(Vertex, isDone)});
  auto *timers = regionOf<Timer>({FIELD(Timer, due), FIELD(Timer, owner), FIELD(Timer, period)});
  constexpr int count = 2000;
  long sum = 0;
  for (long round = std::strtol(words[1], nullptr, 10); round > 0; --round) {
    moveParticles(particles, 4 * count);
    Node *root = nullptr;
    for (int at = 0; at < count; ++at)
      root = insertNode(root, new (&nodes[at]) Node{nullptr, nullptr, long(chance(1 << 20)), 0});
    sum += root->key + touchEntries(entries, 2 * count) +
           shortestPaths(vertices, edges, timers, count);
  }
  std::printf("%ld\n", sum);
}
