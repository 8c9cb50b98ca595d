/* One lap of a random cycle through SIZE nodes that are STRIDE bytes apart: each load waits for the
 * one before. An item is one node. STRIDE is a power of two, and at least 16. */
#include "kernel.h"

#ifndef SIZE
#define SIZE 512
#endif
#ifndef STRIDE
#define STRIDE 64
#endif

/* The alignment makes a node the same size whatever that of a pointer. */
typedef struct Node {
  const struct Node* next;
  uint32_t number;
} __attribute__((aligned(STRIDE))) Node;

Node nodes[SIZE];
const Node* last_node;

/* Returns the sum, modulo 2^32, of the numbers on the way. */
KERNEL uint32_t pointer_chase(void) {
  const Node* node = nodes;
  uint32_t sum = 0;
  for (uint32_t step = 0; step < SIZE; ++step) {
    sum += node->number;
    node = node->next;
  }
  last_node = node;
  return sum;
}

int main(void) {
  /* Each node goes in after a random earlier one, which leaves a single cycle. */
  uint32_t state = 1;
  nodes[0].next = nodes;
  for (uint32_t i = 1; i < SIZE; ++i) {
    Node* const earlier = &nodes[next_random(&state) % i];
    nodes[i].number = i;
    nodes[i].next = earlier->next;
    earlier->next = &nodes[i];
  }
  uint32_t wrong = 0;
  for (int round = 0; round < ROUNDS; ++round) {
    HARNESS_BEGIN_ITEMS("pointer_chase", SIZE);
    const uint32_t sum = pointer_chase();
    HARNESS_END("pointer_chase");
    wrong += sum != (uint32_t)sum_below(SIZE) || last_node != nodes;
  }
  return verdict("pointer_chase", SIZE, wrong);
}
