/* The bytes that an allocator was asked for. Sizes are kept in a table of the runtime's own, so the
 * heap is laid out as it would be without it. */
#ifndef HARNESS_RUNTIME_BARE_HEAP_H
#define HARNESS_RUNTIME_BARE_HEAP_H

#include "interrupts.h"
#include "state.h"

/* Blocks that are live at once. */
#ifndef HARNESS_MAX_BLOCKS
#define HARNESS_MAX_BLOCKS (HARNESS_ON_CORTEX_M ? 64 : 1024)
#endif
#if HARNESS_MAX_BLOCKS < 1 || HARNESS_MAX_BLOCKS > 65536 || \
    (HARNESS_MAX_BLOCKS & (HARNESS_MAX_BLOCKS - 1)) != 0
#error "HARNESS_MAX_BLOCKS must be a power of two, up to 65536"
#endif

typedef struct HarnessBlock {
  uintptr_t address; /* or 0 if the place is free */
  size_t size;
} HarnessBlock;

typedef struct HarnessHeapUse {
  uint64_t allocations;
  size_t live;
  size_t peak;
  size_t failed;     /* requests that got no block */
  size_t untracked;  /* blocks that the table had no room for */
  uintptr_t lowest;  /* of the C library's blocks */
  uintptr_t highest; /* the end of one */
} HarnessHeapUse;

static HarnessHeapUse harness_heap;
/* A hash table with linear probing. */
static HarnessBlock harness_blocks[HARNESS_MAX_BLOCKS];

HARNESS_INLINE uint32_t harness_wrapped(uint32_t place) { return place & (HARNESS_MAX_BLOCKS - 1); }

HARNESS_INLINE uint32_t harness_home_of(uintptr_t address) {
  return harness_wrapped((uint32_t)(address >> 3) * 0x9e3779b1U >> 16);
}

/* The place of the block, or else a free one for it, or HARNESS_MAX_BLOCKS. */
HARNESS_LOCAL uint32_t harness_place_of(uintptr_t address) {
  const uint32_t home = harness_home_of(address);
  for (uint32_t step = 0; step < HARNESS_MAX_BLOCKS; ++step) {
    const uintptr_t held = harness_blocks[harness_wrapped(home + step)].address;
    if (held == address || held == 0) return harness_wrapped(home + step);
  }
  return HARNESS_MAX_BLOCKS;
}

/* Moves later blocks up, since a search stops at a free place. */
HARNESS_LOCAL void harness_vacate(uint32_t hole) {
  harness_blocks[hole].address = 0;
  for (uint32_t next = harness_wrapped(hole + 1); harness_blocks[next].address != 0;
       next = harness_wrapped(next + 1)) {
    const uint32_t home = harness_home_of(harness_blocks[next].address);
    if (harness_wrapped(next - home) < harness_wrapped(next - hole)) continue;
    harness_blocks[hole].address = harness_blocks[next].address;
    HARNESS_PLAIN_LOOP();
    harness_blocks[hole].size = harness_blocks[next].size;
    harness_blocks[next].address = 0;
    hole = next;
  }
}

HARNESS_LOCAL void harness_add_block(uintptr_t address, size_t size) {
  const uint32_t place = harness_place_of(address);
  ++harness_heap.allocations;
  if (place == HARNESS_MAX_BLOCKS) {
    ++harness_heap.untracked;
    return;
  }
  HarnessBlock* const block = &harness_blocks[place];
  harness_heap.live += size - (block->address != 0 ? block->size : 0);
  block->address = address;
  HARNESS_PLAIN_LOOP();
  block->size = size;
  if (harness_heap.live > harness_heap.peak) harness_heap.peak = harness_heap.live;
}

void harness_allocated(void* block, size_t size) {
  uintptr_t key;
  HARNESS_LOCK(key);
  if (block != NULL) {
    harness_add_block((uintptr_t)block, size);
  } else if (size != 0 && (sizeof size < 4 || size < (size_t)-1 / 4)) {
    ++harness_heap.failed; /* a request that no machine could grant only tests the error path */
  }
  HARNESS_UNLOCK(key);
}

void harness_freed(void* block) {
  uintptr_t key;
  if (block == NULL) return;
  HARNESS_LOCK(key);
  const uint32_t place = harness_place_of((uintptr_t)block);
  if (place != HARNESS_MAX_BLOCKS && harness_blocks[place].address != 0) {
    harness_heap.live -= harness_blocks[place].size;
    harness_vacate(place);
  }
  HARNESS_UNLOCK(key);
}

#endif
